/// LBP with the arithmetic of scikit-image and OpenCV on x86-64, rounding errors and all.
#pragma once

#include <cstdint>

#include "lbpcore/containers.hpp"
#include "lbpcore/execution.hpp"

namespace lbpcore::compat {

/// The methods of `skimage.feature.local_binary_pattern`. `raw` is its "default".
enum class SkimageMethod : std::uint8_t { raw, ror, uniform, nri_uniform, var };

/// What scikit-image 0.26 returns, for up to 64 points. `out` has the size of `images`.
template <typename Pixel>
void skimage_lbp(ImageBatch<const Pixel> images, int points, double radius, SkimageMethod method,
                 ImageBatch<double> out, const Execution& execution = {});

struct LbphOptions {
  int radius = 1;
  int neighbors = 8;  ///< At most 16.
  int grid_x = 8;
  int grid_y = 8;
  Execution execution;
};

/// The histograms of OpenCV's `LBPHFaceRecognizer`: a row for each cell of each image.
template <typename Pixel>
Matrix<float> opencv_histograms(ImageBatch<const Pixel> images, const LbphOptions& options = {});

}  // namespace lbpcore::compat
