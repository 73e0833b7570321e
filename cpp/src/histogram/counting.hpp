/// Counts one pattern's codes in parts of a batch of images or volumes.
#pragma once

#include <vector>

#include "lbp/coding.hpp"
#include "lbpcore/histogram.hpp"
#include "support/parallel.hpp"

namespace lbpcore {

/// Writes a histogram to a row of `out` for each region of each volume.
template <typename Pixel>
void count_regions(ImageBatch<const Pixel> images, const Coding& coding, const std::vector<Region>& regions,
                   Normalization normalization, MatrixView<float> out, Job& job);

/// The same for each of `count` labels.
template <typename Pixel>
void count_labels(ImageBatch<const Pixel> images, const Coding& coding, const LabelBatch& labels, Index count,
                  Normalization normalization, MatrixView<float> out, Job& job);

/// The same for the window around each pixel.
template <typename Pixel>
void count_windows(ImageBatch<const Pixel> images, const Coding& coding, ImageSize window, Normalization normalization,
                   MatrixView<float> out, Job& job);

/// Fails if so many would overflow a count.
void check_countable(Index pixels);

void write_histogram(const std::uint32_t* counts, const Coding& coding, Normalization normalization, float* out);

/// Room for the histograms, once it is clear that they fit.
Matrix<float> allocate_histograms(Index images, Index regions, Index bins, const Execution& execution);

}  // namespace lbpcore
