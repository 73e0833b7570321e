#include <algorithm>
#include <cmath>

#include "lbpcore/alignment.hpp"
#include "lbpcore/histogram.hpp"
#include "lbpcore/verdict.hpp"
#include "support/check.hpp"

namespace lbpcore {
namespace {

using Face = MatrixView<const std::uint8_t>;

constexpr Region features{36, 36, 56, 72};  // From the brows to the mouth.
constexpr Region whole_face{20, 20, 88, 100};

/// The measures at which a flaw begins, and at which nothing can be judged. About 1% of LFW's faces have any flaw.
struct Limits {
  double good;
  double useless;

  float amount(double measure) const {
    return static_cast<float>(std::clamp((measure - good) / (useless - good), 0.0, 1.0));
  }
};
constexpr Limits log2_brightness{6, 2.5};
constexpr Limits sharpness{0.22, 0.13};
constexpr Limits graininess{0.52, 0.95};
constexpr Limits share_cut_off{0.02, 0.6};

std::array<Index, 256> level_counts(Face face, Region region) {
  std::array<Index, 256> counts{};
  for (Index y = region.y; y < region.y + region.height; ++y) {
    for (Index x = region.x; x < region.x + region.width; ++x) ++counts[face.row(y)[x]];
  }
  return counts;
}

/// The level that a twentieth of the features' pixels reach.
int highlight(Face face) {
  const std::array<Index, 256> counts = level_counts(face, features);
  const Index inside = features.width * features.height - counts[0];
  int level = 255;
  for (Index reached = counts[level]; level > 1 && 20 * reached <= inside;) reached += counts[--level];
  return level;
}

/// The RMS of the features' second differences over `step` pixels, less what rounding to whole levels adds to it.
double curvature(Face face, Index step) {
  constexpr double rounding = 0.5;
  Index sum = 0;
  Index count = 1;
  for (const Index offset : {step, step * face.stride}) {
    for (Index y = features.y; y < features.y + features.height; ++y) {
      for (const std::uint8_t *at = face.row(y) + features.x, *end = at + features.width; at < end; ++at) {
        if (std::min({at[-offset], at[0], at[offset]}) == 0) continue;
        const Index difference = at[-offset] + at[offset] - 2 * at[0];
        sum += difference * difference;
        ++count;
      }
    }
  }
  return std::sqrt(std::max(static_cast<double>(sum) / static_cast<double>(count) - rounding, 0.0));
}

void measure_backdrop(Face face, Conditions& conditions) {
  constexpr Index side = 4;
  constexpr double black = 12;          // Added to each level, so that noise in the dark counts for little.
  constexpr double plain_ratio = 0.06;  // Of a patch's standard deviation to its level.
  for (Index patch = 0; patch < static_cast<Index>(conditions.backdrop.size()); ++patch) {
    double sum = 0;
    double squares = 0;
    for (Index pixel = 0; pixel < side * side; ++pixel) {
      const int level = face.row(patch / 2 * side + pixel / side)[patch % 2 * (face.cols - side) + pixel % side];
      sum += level + black;
      squares += (level + black) * (level + black);
    }
    const double squared_ratio = squares * side * side / (sum * sum) - 1;
    conditions.backdrop[patch] = static_cast<float>(std::log(sum / (side * side)));
    conditions.plainness[patch] = static_cast<float>(std::exp(-squared_ratio / (plain_ratio * plain_ratio)));
  }
}

}  // namespace

Conditions conditions_of(MatrixView<const std::uint8_t> aligned) {
  require(aligned.rows == aligned_side && aligned.cols == aligned_side, "an aligned face is ", aligned_side, "x",
          aligned_side, ", not of ", aligned);
  // Blur takes the finest detail first, and noise adds most to it. A face with no contrast at all counts as soft.
  const auto ratio = [&](Index fine, Index coarse) {
    return curvature(aligned, fine) / (curvature(aligned, coarse) + 0.01);
  };
  const auto beyond_edge = static_cast<double>(level_counts(aligned, whole_face)[0]);
  Conditions conditions;
  conditions.flaws = {log2_brightness.amount(std::log2(highlight(aligned))), sharpness.amount(ratio(2, 6)),
                      graininess.amount(ratio(1, 3)),
                      share_cut_off.amount(beyond_edge / (whole_face.width * whole_face.height))};
  measure_backdrop(aligned, conditions);
  return conditions;
}

}  // namespace lbpcore
