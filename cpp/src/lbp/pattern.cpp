#include "lbpcore/pattern.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lbp/necklaces.hpp"
#include "lbp/sampling.hpp"
#include "support/check.hpp"

namespace lbpcore {
namespace {

struct Shown {
  Offset offset;

  friend std::ostream& operator<<(std::ostream& out, const Shown& shown) {
    out << "(";
    if (shown.offset.dz != 0) out << shown.offset.dz << ", ";
    return out << shown.offset.dy << ", " << shown.offset.dx << ")";
  }
};

template <typename Move>
Pattern moved(const Pattern& pattern, const Move& move) {
  std::vector<Offset> offsets = pattern.offsets();
  std::transform(offsets.begin(), offsets.end(), offsets.begin(), move);
  return Pattern::from_offsets(std::move(offsets), pattern.mapping());
}

}  // namespace

Pattern Pattern::square(int radius) {
  require(radius >= 1 && radius <= 3, "radius=", radius, " must be 1, 2 or 3: a larger square has more than ", max_bits,
          " neighbours");
  std::vector<Offset> offsets;
  for (int ring = 1; ring <= radius; ++ring) {
    Offset at{-1.0 * ring, -1.0 * ring};
    for (const Offset step : {Offset{1, 0}, Offset{0, 1}, Offset{-1, 0}, Offset{0, -1}}) {
      for (int i = 0; i < 2 * ring; ++i) {
        offsets.push_back(at);
        at = {at.dy + step.dy, at.dx + step.dx};
      }
    }
  }
  return from_offsets(std::move(offsets));
}

Pattern Pattern::circular(int points, double radius, Mapping mapping) {
  constexpr double min_radius = 0.01;
  require(points >= 1 && points <= max_bits, "points=", points, " must be from 1 to ", max_bits);
  require(radius >= min_radius && radius <= max_reach, "radius=", radius, " must be from ", min_radius, " to ",
          max_reach);
  // radius * cos(angle), for angles in steps of a turn / (8 * points). Folding them first makes mirror images exact.
  const auto length = [&](int angle) {
    const int half_turn = 4 * points;
    const int folded = std::abs((angle + 3 * half_turn) % (2 * half_turn) - half_turn);
    const int acute = std::min(folded, half_turn - folded);
    const double cosine = std::round(radius * std::cos(pi * acute / half_turn) * 1e12) / 1e12;
    return (acute == folded ? cosine : -cosine) + 0.0;
  };
  std::vector<Offset> offsets;
  for (int i = points - 1; i >= 0; --i) offsets.push_back({length(8 * i + 2 * points), length(8 * i)});
  return from_offsets(std::move(offsets), mapping);
}

Pattern Pattern::cube(int neighbours, Mapping mapping) {
  require(neighbours == 6 || neighbours == 18 || neighbours == 26, "neighbours=", neighbours, " must be 6, 18 or 26");
  require(mapping == Mapping::raw || mapping == Mapping::count,
          "a cube's neighbours form no ring, so its mapping must be raw or count");
  const int most_axes = neighbours == 6 ? 1 : neighbours == 18 ? 2 : 3;
  std::vector<Offset> offsets;
  for (const double dz : {-1, 0, 1}) {
    for (const double dy : {-1, 0, 1}) {
      for (const double dx : {-1, 0, 1}) {
        const double axes = dz * dz + dy * dy + dx * dx;
        if (axes >= 1 && axes <= most_axes) offsets.push_back({dy, dx, dz});
      }
    }
  }
  return from_offsets(std::move(offsets), mapping);
}

Pattern Pattern::from_offsets(std::vector<Offset> offsets, Mapping mapping) {
  require(!offsets.empty() && offsets.size() <= max_bits, "a pattern has 1 to ", max_bits, " offsets, not ",
          offsets.size());
  require(mapping != Mapping::rotation || offsets.size() <= max_rotation_bits, "the rotation mapping takes at most ",
          max_rotation_bits, " points, not ", offsets.size(), "; rotation_uniform takes any number");
  Pattern pattern;
  pattern.mapping_ = mapping;
  for (auto it = offsets.begin(); it != offsets.end(); ++it) {
    const auto is_same = [&](Offset other) { return other.dy == it->dy && other.dx == it->dx && other.dz == it->dz; };
    require(!is_same({}), "offset ", Shown{*it}, " is the centre, not a neighbour");
    require(std::abs(it->dy) <= max_reach && std::abs(it->dx) <= max_reach && std::abs(it->dz) <= max_reach, "offset ",
            Shown{*it}, " is more than ", max_reach, " pixels from the centre");
    require(std::none_of(offsets.begin(), it, is_same), "offset ", Shown{*it}, " occurs twice");
    pattern.is_for_volumes_ |= it->dz != 0;
    include(pattern.reach_, fixed_point_sample(*it));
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

Pattern Pattern::for_volumes() const {
  Pattern pattern = *this;
  pattern.is_for_volumes_ = true;
  return pattern;
}

Pattern Pattern::with_spacing(Offset spacing) const {
  if (!is_for_volumes_) spacing.dz = spacing.dx;
  for (const double side : {spacing.dz, spacing.dy, spacing.dx})
    require(side > 0 && std::isfinite(side), "each side in spacing must be above 0, not ", side);
  const double unit = std::min({spacing.dz, spacing.dy, spacing.dx});
  const Pattern pattern = moved(*this, [&](Offset at) {
    return Offset{at.dy * (unit / spacing.dy), at.dx * (unit / spacing.dx), at.dz * (unit / spacing.dz)};
  });
  return is_for_volumes_ ? pattern.for_volumes() : pattern;
}

std::vector<Pattern> Pattern::in_orthogonal_planes() const {
  require(!is_for_volumes_, "the three planes each take a pattern for images, and this one is for volumes");
  const auto in_xt = [](Offset at) { return Offset{0, at.dx, at.dy}; };
  const auto in_yt = [](Offset at) { return Offset{at.dx, 0, at.dy}; };
  return {for_volumes(), moved(*this, in_xt).for_volumes(), moved(*this, in_yt).for_volumes()};
}

std::uint64_t Pattern::max_code() const {
  if (mapping_ == Mapping::count) return bits();
  if (mapping_ == Mapping::uniform) return bits() * (bits() - 1) + 2;
  if (mapping_ == Mapping::rotation) return count_necklaces(bits()) - 1;
  if (mapping_ == Mapping::rotation_uniform) return bits() + 1;
  return ~std::uint64_t{0} >> (64 - bits());
}

int Pattern::code_bytes() const {
  const std::uint64_t largest = max_code();
  int bytes = 1;
  while (bytes < 8 && largest >> 8 * bytes != 0) bytes *= 2;
  return bytes;
}

}  // namespace lbpcore
