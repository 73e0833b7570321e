/// The kernels for direct inversion. Planes of one image share a layout, so one index names a pixel in each.
#pragma once

#include "kernels/arguments.hpp"

namespace lbpcore::kernels {

/// What the codes say of a neighbour, against the centre.
enum class Relation : std::int8_t { at_most = -2, below, equal, above, at_least, unknown };

/// Each pixel's comparison with its neighbour at one offset, which is a weighted sum of 1 or 4 pixels.
struct Link {
  int taps;
  Index offsets[4];
  float weights[4];
  const Relation* relations;
};

/// No force is more than this many margins, so that codes which contradict each other do limited harm.
constexpr float max_force = 16;

/// A link wants its difference to have the right sign, and a size of the sum of its two pixels' `margins`.
struct Pull {
  const Link* links;
  int link_count;
  const float* levels;
  const float* margins;
  float slack;        ///< The force, in margins, that holds back a difference which is larger than that.
  float loose_share;  ///< The part of the margin that `at_least` and `at_most` want.
  float* forces;      ///< Added to.
};

/// A plane, and one of half its size, rounded up, without padding.
struct Resampling {
  float* fine;
  Index height;
  Index width;
  Index stride;
  float* coarse;
  float* scratch;  ///< width + 3.
};

struct InversionKernels {
  /// Adds the forces of the links from the pixels in [begin, end).
  void (*pull_links)(const Pull& pull, Index begin, Index end);
  /// Fills coarse rows by the transpose of bilinear enlargement.
  void (*shrink_rows)(const Resampling& planes, Index begin, Index end);
  /// fine = weight * fine + the enlarged coarse plane, for these fine rows.
  void (*grow_rows)(const Resampling& planes, float weight, Index begin, Index end);
  /// Nesterov's step: levels = ahead + steps, and `ahead` overshoots that by `momentum`. It zeroes `steps`.
  void (*step_ahead)(float* steps, float momentum, float* levels, float* ahead, Index count);
  /// levels += rate * steps within 0 to 255, and `rounded` is their nearest whole numbers. It zeroes `steps`.
  void (*step_rounded)(float* steps, float rate, float* levels, float* rounded, Index count);
};

}  // namespace lbpcore::kernels
