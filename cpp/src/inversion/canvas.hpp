/// The layout that an inversion's planes share, and the threads that work on them.
#pragma once

#include <algorithm>

#include "kernels/arguments.hpp"
#include "lbpcore/containers.hpp"
#include "lbpcore/lbp.hpp"
#include "support/parallel.hpp"

namespace lbpcore {

/// For a level that is not negative.
inline int nearest_level(float level) { return static_cast<int>(2 * level + 1) / 2; }

/// An image with a halo around it, in which every neighbour has a place.
struct Canvas {
  ImageSize size;
  Reach halo;

  Index stride() const { return size.width + 2 * Index{halo.dx}; }
  Index places() const { return (size.height + 2 * Index{halo.dy}) * stride(); }
  Index at(Index y, Index x) const { return (y + halo.dy) * stride() + x + halo.dx; }

  /// A kernel may read a vector past its end.
  template <typename T>
  Buffer<T> plane(T value) const {
    Buffer<T> values(places() + kernels::max_lanes);
    std::fill(values.begin(), values.end(), value);
    return values;
  }

  /// Calls `visit(place)` for the image's pixels, in order.
  template <typename Visit>
  void for_each_pixel(const Visit& visit) const {
    for (Index y = 0; y < size.height; ++y) {
      for (Index place = at(y, 0), end = place + size.width; place < end; ++place) visit(place);
    }
  }
};

/// Shares out an image's rows, unless the threads each have an image of their own.
struct Crew {
  Job& job;
  bool shared;

  /// Calls `body(first, end)` for bands of rows. With a `reach`, bands that run together are twice that far apart.
  template <typename Body>
  void for_each_band(ImageSize size, Index reach, const Body& body) const {
    const Index step = std::max(2 * reach, divide_up(1 << 15, size.width));
    const Index bands = divide_up(size.height, step);
    const Index phases = reach > 0 ? 2 : 1;
    for (Index phase = 0; phase < std::min(phases, bands); ++phase) {
      const auto run = [&](Index task, int /*worker*/) {
        const Index first = (task * phases + phase) * step;
        body(first, std::min(size.height, first + step));
      };
      job.for_each(divide_up(bands - phase, phases), run, shared);
    }
  }
};

}  // namespace lbpcore
