/// An approximate inverse of the links' Laplacian, in linear time.
#pragma once

#include <cmath>
#include <vector>

#include "inversion/links.hpp"

namespace lbpcore {

/// Turns forces into steps by shrinking them again and again, and adding all the sizes back up (the additive
/// preconditioner of Bramble, Pasciak and Xu). Every wavelength then settles at about the same rate.
class Pyramid {
 public:
  explicit Pyramid(const Links& links) : stride_(links.canvas().stride()) {
    // With this weight, the product with the Laplacian has eigenvalues of about 0.7 to 1.1.
    const double weight = 1 / (4 * links.stiffness());
    // A far neighbour is stiff against a slope, but against one pixel's change it is like any other.
    const double finest = std::max(weight, 1 / (6 * static_cast<double>(links.all().size())));
    ImageSize size = links.canvas().size;
    const ImageSize whole = size;
    levels_.push_back({size, static_cast<float>(finest), {}});
    do {
      size = {divide_up(size.height, 2), divide_up(size.width, 2)};
      // A strip's cells grow long once it is a single cell across, and long cells are less stiff.
      const double aspect =
          static_cast<double>(whole.width * size.height) / static_cast<double>(whole.height * size.width);
      const double length = size.height == 1 ? aspect : size.width == 1 ? 1 / aspect : 1;
      // Signs say little about distant regions, and their errors add up. So large cells are slow to move.
      const double drag = 1 + std::pow(std::ldexp(1.0, static_cast<int>(levels_.size())) / slow_cell, 2);
      levels_.push_back({size, static_cast<float>(weight * length / drag), Buffer<float>(size.height * size.width)});
    } while (size.height > 2 || size.width > 2);
  }

  /// `forces` points to the image's first pixel in a plane.
  void apply(float* forces, const Crew& crew) {
    const kernels::InversionKernels& kernels = image_kernels();
    const auto each_band = [&](size_t level, ImageSize size, const auto& resample) {
      const ImageSize fine = levels_[level].size;
      crew.for_each_band(size, 0, [&](Index first, Index end) {
        thread_local Scratch<float> row;
        resample({level == 0 ? forces : levels_[level].values.data(), fine.height, fine.width,
                  level == 0 ? stride_ : fine.width, levels_[level + 1].values.data(), row.reserve(fine.width + 3)},
                 first, end);
      });
    };
    for (size_t level = 0; level + 1 < levels_.size(); ++level)
      each_band(level, levels_[level + 1].size, kernels.shrink_rows);
    for (float& value : levels_.back().values) value *= levels_.back().weight;
    for (size_t level = levels_.size() - 1; level-- > 0;) {
      each_band(level, levels_[level].size, [&](const kernels::Resampling& planes, Index first, Index end) {
        kernels.grow_rows(planes, levels_[level].weight, first, end);
      });
    }
  }

 private:
  static constexpr double slow_cell = 32;

  struct Level {
    ImageSize size;
    float weight;
    Buffer<float> values;
  };

  Index stride_;
  std::vector<Level> levels_;
};

}  // namespace lbpcore
