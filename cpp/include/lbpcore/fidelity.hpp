/// How close each image is to its counterpart. `Pixel` is uint8_t, uint16_t, float or double.
///
/// Both batches have one size and contiguous rows. `peak` is the value of white. NaN and infinity are errors.
#pragma once

#include "lbpcore/containers.hpp"
#include "lbpcore/execution.hpp"

namespace lbpcore {

/// The peak signal-to-noise ratio in dB. Equal images give infinity.
template <typename Pixel>
Buffer<double> psnr(ImageBatch<const Pixel> originals, ImageBatch<const Pixel> results, double peak,
                    const Execution& execution = {});

/// The mean structural similarity over uniform 7x7 windows, as scikit-image computes it.
template <typename Pixel>
Buffer<double> ssim(ImageBatch<const Pixel> originals, ImageBatch<const Pixel> results, double peak,
                    const Execution& execution = {});

}  // namespace lbpcore
