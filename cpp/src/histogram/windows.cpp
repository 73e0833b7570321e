// Each column has a histogram of the window's rows, as in Perreault and Hébert's median filter. A window then moves on
// by adding one column and taking one away, whatever its size.
#include <cmath>
#include <numeric>

#include "histogram/counting.hpp"
#include "lbp/variant_coder.hpp"

namespace lbpcore {
namespace {

/// Each pixel's bin, with an image for each part of the histogram.
template <typename Pixel>
Buffer<std::uint16_t> bins_of_pixels(ImageBatch<const Pixel> images, const Coding& coding, Execution execution) {
  const Rectangle area = coding.layout.coded.area;
  Buffer<std::uint16_t> bins(coding.parts() * images.count * area.pixels());
  const ImageBatch<std::uint16_t> planes{bins.data(), coding.parts() * images.count, area.height, area.width};
  execution.progress = nullptr;
  for_each_tile(images, coding, execution, [&](VariantCoder<Pixel>& coder, const PlacedTile<Pixel>& tile) {
    coder.for_each_part(tile.volume, tile.area, tile.pixels, [&](const auto* labels, Index first_bin, Index /*bins*/) {
      std::uint16_t* to = tile.corner_in(planes, first_bin > 0 ? images.count : 0);
      for (Index y = 0; y < tile.area.height; ++y, labels += tile.area.width, to += area.width)
        std::transform(labels, labels + tile.area.width, to,
                       [&](auto label) { return static_cast<std::uint16_t>(label + first_bin); });
    });
  });
  return bins;
}

/// The histograms of the windows in some rows of one image.
class Slider {
 public:
  Slider(const Coding& coding, ImageBatch<const std::uint16_t> planes, ImageSize window, Normalization normalization)
      : coding_(coding),
        planes_(planes),
        normalization_(normalization),
        down_(std::min(window.height / 2, planes.height)),
        across_(std::min(window.width / 2, planes.width)),
        columns_((planes.width + 1) * coding.bins),
        totals_(planes.width),
        sums_(coding.bins),
        factors_(planes.width, 1) {}

  void slide(Index image, Index first, Index end, MatrixView<float> out, Job& job) {
    std::fill(columns_.begin(), columns_.end(), 0);
    std::fill(totals_.begin(), totals_.end(), 0);
    for (Index y = first - down_; y < first + down_; ++y) add_row(image, y, 1);
    for (Index y = first; y < end; ++y) {
      add_row(image, y + down_, 1);
      write_row(row_range(out, (image * planes_.height + y) * planes_.width, planes_.width));
      add_row(image, y - down_, -1);
      if (y % 16 == 15) job.checkpoint();
    }
  }

 private:
  void add_row(Index image, Index y, int sign) {
    if (y < 0 || y >= planes_.height) return;
    const Rectangle coded = coding_.layout.coded.area;
    const std::uint8_t* mask = corner_in(coding_.mask, image, {coded.y + y, coded.x, 1, coded.width});
    for (Index plane = image; plane < planes_.count; plane += coding_.layout.volumes) {
      const std::uint16_t* bins = planes_.row(plane, y);
      for (Index x = 0; x < planes_.width; ++x) {
        const int change = mask == nullptr || mask[x] != 0 ? sign : 0;
        columns_[x * coding_.bins + bins[x]] += change;
        totals_[x] += change;
      }
    }
  }

  void write_row(MatrixView<float> out) {
    const Index width = planes_.width;
    const Index bins = coding_.bins;
    if (normalization_ == Normalization::l1 || normalization_ == Normalization::sqrt) set_factors();
    std::fill(sums_.begin(), sums_.end(), 0);
    for (Index x = 0; x < across_; ++x)
      std::transform(sums_.begin(), sums_.end(), &columns_[x * bins], sums_.begin(), std::plus<>());
    // The columns from x, or where x is outside the image, the last one, which stays empty.
    const auto from = [&](Index x, Index count) {
      const bool inside = x >= 0 && x < width;
      return kernels::Rows<std::int32_t>{&columns_[(inside ? x : width) * bins], inside ? bins : 0, bins, nullptr,
                                         count};
    };
    Index ends[] = {std::min(across_ + 1, width), width - across_, width};
    std::sort(std::begin(ends), std::end(ends));
    Index x = 0;
    for (const Index end : ends) {
      if (end == x) continue;
      image_kernels().slide_window(sums_.data(), from(x + across_, end - x), from(x - across_ - 1, end - x),
                                   &factors_[x], out.row(x), out.stride);
      x = end;
    }
    for (x = 0; x < width && normalization_ == Normalization::l2; ++x) normalise(out.row(x), bins);
    for (x = 0; x < width && normalization_ == Normalization::sqrt; ++x)
      std::transform(out.row(x), out.row(x) + bins, out.row(x), [](float share) { return std::sqrt(share); });
  }

  void set_factors() {
    std::int32_t total = std::accumulate(totals_.begin(), totals_.begin() + across_, 0);
    for (Index x = 0; x < planes_.width; ++x) {
      if (x + across_ < planes_.width) total += totals_[x + across_];
      factors_[x] = 1 / static_cast<float>(std::max(total, 1));
      if (x >= across_) total -= totals_[x - across_];
    }
  }

  const Coding& coding_;
  ImageBatch<const std::uint16_t> planes_;
  Normalization normalization_;
  Index down_;
  Index across_;
  std::vector<std::int32_t> columns_;
  std::vector<std::int32_t> totals_;
  std::vector<std::int32_t> sums_;
  std::vector<float> factors_;
};

}  // namespace

template <typename Pixel>
void count_windows(ImageBatch<const Pixel> images, const Coding& coding, ImageSize window, Normalization normalization,
                   MatrixView<float> out, Job& job) {
  const Rectangle area = coding.layout.coded.area;
  if (images.count == 0 || area.empty()) return;
  check_countable(2 * coding.parts() * std::min(window.height, area.height) * std::min(window.width, area.width));
  const Buffer<std::uint16_t> bins = bins_of_pixels(images, coding, job.execution());
  const ImageBatch<const std::uint16_t> planes{bins.data(), coding.parts() * images.count, area.height, area.width};
  const Index cost = area.pixels() * (coding.bins + 16);
  const Index strips = std::clamp<Index>(cost >> 19, 1, std::min(area.height, divide_up(job.threads(), images.count)));
  job.for_each_range(images.count * strips, cost / strips, [&](Index first, Index end) {
    Slider slider(coding, planes, window, normalization);
    for (Index unit = first; unit < end; ++unit) {
      const Index strip = unit % strips;
      slider.slide(unit / strips, area.height * strip / strips, area.height * (strip + 1) / strips, out, job);
      if (strip == 0) job.advance(1);
    }
  });
}

#define LBPCORE_INSTANTIATE(Pixel)                                                                                 \
  template void count_windows(ImageBatch<const Pixel>, const Coding&, ImageSize, Normalization, MatrixView<float>, \
                              Job&);
LBPCORE_FOR_EACH_PIXEL(LBPCORE_INSTANTIATE)

}  // namespace lbpcore
