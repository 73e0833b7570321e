// Each link says that one pixel is at least another plus a gap of 0 or 1. Raising pixels until all of them hold gives
// the least valid image above the start, and lowering them gives the greatest below it. The mean of two valid images,
// rounded down, is valid too. Either takes one pass, if each pixel comes after those that push on it.
#include "inversion/envelope.hpp"

#include <utility>
#include <vector>

#include "inversion/neighbourhoods.hpp"

namespace lbpcore {
namespace {

using Place = std::int32_t;
using Levels = Buffer<std::int32_t>;
constexpr int white = 255;

/// The groups of pixels that ties join, each after every group that it must exceed.
class Plateaus {
 public:
  Plateaus(const Links& links, const Crew& crew) : linked_(links, crew), job_(crew.job) {
    const Canvas& canvas = links.canvas();
    const Index pixels = canvas.size.height * canvas.size.width;
    members_ = Buffer<Place>(pixels + 1);
    // Plateau 0 stands for the halo, and for pixels that no plateau has reached yet.
    Buffer<Place> plateau_of = canvas.plane<Place>(0);
    std::vector<Index> lower{1};
    starts_ = {0, 0};
    canvas.for_each_pixel([&](Index seed) {
      if (plateau_of[seed] == 0) lower.push_back(flood(seed, plateau_of));
    });

    // Kahn's algorithm. Taking the newest first keeps to one part of the image.
    std::vector<Place> ready(lower.size() + 1);
    order_.reserve(lower.size());
    for (Place seed = 1; seed < static_cast<Place>(lower.size()); ++seed) {
      ready[0] = seed;
      for (Index waiting = lower[seed] == 0 ? 1 : 0; waiting > 0;) {
        const Place plateau = ready[--waiting];
        order_.push_back(plateau);
        lower[plateau] = -1;
        for_each_member(plateau, [&](Index place) {
          linked_.for_each<true>(place, [&](Index other, int gap, bool tied) {
            const int pushed = (gap >= 0) & !tied;
            ready[waiting] = plateau_of[other];
            waiting += pushed & ((lower[plateau_of[other]] -= pushed) == 0);
          });
        });
      }
    }
  }

  /// False if the links run in a circle, as those of a damaged glyph do.
  bool ordered() const { return order_.size() + 2 == starts_.size(); }

  /// Raises pixels, or lowers them, by the least that makes every link hold.
  template <bool Upwards>
  void settle(Levels& levels) const {
    constexpr int sign = Upwards ? 1 : -1;
    for (size_t step = 0; step < order_.size(); ++step) {
      const Place plateau = order_[Upwards ? step : order_.size() - 1 - step];
      int level = Neighbourhoods::unbound;
      for_each_member(plateau, [&](Index place) {
        level = std::max(level, sign * levels[place]);
        linked_.for_each<!Upwards>(
            place, [&](Index other, int gap, bool /*tied*/) { level = std::max(level, sign * levels[other] + gap); });
      });
      for_each_member(plateau, [&](Index place) { levels[place] = sign * level; });
    }
  }

 private:
  template <typename Visit>
  void for_each_member(Place plateau, const Visit& visit) const {
    if (plateau % (1 << 14) == 0) job_.checkpoint();
    for (Place member = starts_[plateau]; member < starts_[plateau + 1]; ++member) visit(members_[member]);
  }

  /// Adds the plateau of `seed`, and returns the number of its links to lower pixels.
  Index flood(Index seed, Buffer<Place>& plateau_of) {
    const auto plateau = static_cast<Place>(starts_.size() - 1);
    Place end = starts_.back();
    const auto join = [&](Index place) {
      plateau_of[place] = plateau;
      members_[end++] = static_cast<Place>(place);
    };
    join(seed);
    Index lower = 0;
    for (Place member = starts_.back(); member < end; ++member) {
      linked_.for_each<false>(members_[member], [&](Index other, int gap, bool tied) {
        lower += (gap >= 0) & !tied;
        if (tied & (plateau_of[other] == 0)) join(other);
      });
    }
    starts_.push_back(end);
    return lower;
  }

  Neighbourhoods linked_;
  Job& job_;
  Buffer<Place> members_;
  std::vector<Place> starts_;
  std::vector<Place> order_;
};

/// Brings the pixels up to their least levels, or down to their greatest, and keeps every link.
template <bool Upwards>
void enforce(const Links& links, const Plateaus& plateaus, Levels& levels) {
  bool moved = false;
  const auto limit = [&](Index place, int bound) {
    const int level = Upwards ? std::max(levels[place], bound) : std::min(levels[place], bound);
    moved |= std::exchange(levels[place], level) != level;
  };
  links.canvas().for_each_pixel([&](Index place) { limit(place, Upwards ? 0 : white); });
  for (const auto& [place, black] : links.beside_zeros()) limit(place, black ? 0 : Upwards ? 1 : white);
  if (moved) plateaus.settle<Upwards>(levels);
}

}  // namespace

bool satisfy_exactly(const Links& links, Buffer<float>& levels, const Crew& crew) {
  const Canvas& canvas = links.canvas();
  const Plateaus plateaus(links, crew);
  if (!plateaus.ordered()) return false;
  Levels sides[2];
  const auto settle = [&](Index side, int /*worker*/) {
    sides[side] = canvas.plane(0);
    canvas.for_each_pixel([&](Index place) { sides[side][place] = nearest_level(levels[place]); });
    side == 0 ? plateaus.settle<true>(sides[side]) : plateaus.settle<false>(sides[side]);
  };
  crew.job.for_each(2, settle, crew.shared);
  Levels& mean = sides[0];
  canvas.for_each_pixel([&](Index place) { mean[place] = (sides[0][place] + sides[1][place]) >> 1; });

  // The mean may leave the range. Pushing it down from white, and then up from black, fits it in if anything can.
  enforce<false>(links, plateaus, mean);
  enforce<true>(links, plateaus, mean);
  if (*std::max_element(mean.begin(), mean.end()) > white) return false;
  std::copy(mean.begin(), mean.end(), levels.begin());
  return true;
}

}  // namespace lbpcore
