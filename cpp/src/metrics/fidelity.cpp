#include "lbpcore/fidelity.hpp"

#include <cmath>
#include <numeric>
#include <vector>

#include "support/check.hpp"
#include "support/cpu.hpp"

namespace lbpcore {
namespace {

/// Each image's mean over its windows, from `sum(a, b)` for bands of rows. A window takes about `cost` operations.
template <typename Pixel, typename Sum>
Buffer<double> window_means(ImageBatch<const Pixel> a, ImageBatch<const Pixel> b, double peak, Index side, Index cost,
                            const Execution& execution, const Sum& sum) {
  check_plain(a, "originals");
  check_plain(b, "results");
  require(a.count == b.count && a.height == b.height && a.width == b.width, "originals and results differ in size");
  require(a.height >= side && a.width >= side, "images must be at least ", side, "x", side, ", not ", a.height, "x",
          a.width);
  require(peak > 0 && std::isfinite(peak), "peak=", peak, " must be above 0");
  const Index height = a.height - side + 1;
  const Index width = a.width - side + 1;
  const Index step = std::min(height, std::max(8 * side, divide_up(1 << 16, width)));
  const Index bands = divide_up(height, step);
  std::vector<double> sums(a.count * bands);
  Job job(execution, 0);
  job.for_each_row(a.count * bands, step * width * cost, [&](Index task) {
    const Index first = task % bands * step;
    const auto band = [&](ImageBatch<const Pixel> images) {
      return kernels::Rows<Pixel>{images.row(task / bands, first), images.row_stride, images.width, nullptr,
                                  std::min(step, height - first) + side - 1};
    };
    sums[task] = sum(band(a), band(b));
  });
  Buffer<double> means(a.count);
  for (Index image = 0; image < a.count; ++image) {
    const double* first = &sums[image * bands];
    means[image] = std::accumulate(first, first + bands, 0.0) / static_cast<double>(height * width);
    require(std::isfinite(means[image]), "an image contains NaN or infinity, or values far beyond its peak");
  }
  return means;
}

}  // namespace

template <typename Pixel>
Buffer<double> psnr(ImageBatch<const Pixel> originals, ImageBatch<const Pixel> results, double peak,
                    const Execution& execution) {
  Buffer<double> scores = window_means(originals, results, peak, 1, 1, execution, [&](auto a, auto b) {
    const Index together = a.stride == a.length && b.stride == a.length ? a.count : 1;
    double sum = 0;
    for (Index y = 0; y < a.count; y += together)
      sum += pixel_kernels<Pixel>().squared_error(a.data + y * a.stride, b.data + y * b.stride, together * a.length,
                                                  1 / peak);
    return sum;
  });
  for (double& score : scores) score = 10 * std::log10(1 / score);
  return scores;
}

template <typename Pixel>
Buffer<double> ssim(ImageBatch<const Pixel> originals, ImageBatch<const Pixel> results, double peak,
                    const Execution& execution) {
  return window_means(originals, results, peak, kernels::ssim_window, 32, execution,
                      [&](auto a, auto b) { return pixel_kernels<Pixel>().similarity(a, b, 1 / peak); });
}

#define LBPCORE_INSTANTIATE(Pixel)                                                                          \
  template Buffer<double> psnr(ImageBatch<const Pixel>, ImageBatch<const Pixel>, double, const Execution&); \
  template Buffer<double> ssim(ImageBatch<const Pixel>, ImageBatch<const Pixel>, double, const Execution&);
LBPCORE_FOR_EACH_PIXEL(LBPCORE_INSTANTIATE)

}  // namespace lbpcore
