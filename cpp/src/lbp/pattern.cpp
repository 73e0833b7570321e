#include "lbpcore/pattern.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "support/check.hpp"

namespace lbpcore {

Pattern Pattern::square(int radius) {
  require(radius >= 1 && radius <= 3, "radius=", radius, " must be 1, 2 or 3: a larger square has more than ", max_bits,
          " neighbours");
  std::vector<Offset> offsets;
  for (int ring = 1; ring <= radius; ++ring) {
    Offset at{-ring, -ring};
    for (const Offset step : {Offset{1, 0}, Offset{0, 1}, Offset{-1, 0}, Offset{0, -1}}) {
      for (int i = 0; i < 2 * ring; ++i) {
        offsets.push_back(at);
        at = {at.dy + step.dy, at.dx + step.dx};
      }
    }
  }
  return from_offsets(std::move(offsets));
}

Pattern Pattern::from_offsets(std::vector<Offset> offsets) {
  require(!offsets.empty() && offsets.size() <= max_bits, "a pattern has 1 to ", max_bits, " offsets, not ",
          offsets.size());
  Pattern pattern;
  for (auto it = offsets.begin(); it != offsets.end(); ++it) {
    const int dy = it->dy;
    const int dx = it->dx;
    require(dy != 0 || dx != 0, "offset (0, 0) is the centre, not a neighbour");
    require(std::min(dy, dx) >= -max_reach && std::max(dy, dx) <= max_reach, "offset (", dy, ", ", dx,
            ") is more than ", max_reach, " pixels from the centre");
    require(std::none_of(offsets.begin(), it, [&](Offset other) { return other.dy == dy && other.dx == dx; }),
            "offset (", dy, ", ", dx, ") occurs twice");
    pattern.reach_ = {std::max(pattern.reach_.dy, std::abs(dy)), std::max(pattern.reach_.dx, std::abs(dx))};
  }
  pattern.offsets_ = std::move(offsets);
  return pattern;
}

Pattern Pattern::reordered(const std::vector<int>& ordering) const {
  require(ordering.size() == offsets_.size(), "ordering has ", ordering.size(), " entries, but the pattern has ",
          bits(), " bits");
  Pattern pattern = *this;
  for (int place = 0; place < bits(); ++place) {
    const auto found = std::find(ordering.begin(), ordering.end(), place);
    require(found != ordering.end(), "ordering must hold each of 0 to ", bits() - 1, " once, but ", place,
            " is missing");
    pattern.offsets_[found - ordering.begin()] = offsets_[place];
  }
  return pattern;
}

int Pattern::code_bytes() const {
  int bytes = 1;
  while (8 * bytes < bits()) bytes *= 2;
  return bytes;
}

}  // namespace lbpcore
