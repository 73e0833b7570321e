/// Counts one sampling's labels in regions of a batch of images.
#pragma once

#include <vector>

#include "lbp/sampling.hpp"
#include "lbpcore/histogram.hpp"
#include "support/parallel.hpp"

namespace lbpcore {

/// Writes a histogram of `out.cols` bins to a row of `out` for each region of each image.
template <typename Pixel>
void count_regions(ImageBatch<const Pixel> images, const Sampling& sampling, const std::vector<Region>& regions,
                   const HistogramOptions& options, MatrixView<float> out, Job& job);

/// Room for the histograms, once it is clear that they fit.
Matrix<float> allocate_histograms(Index images, Index regions, Index bins, const Execution& execution);

}  // namespace lbpcore
