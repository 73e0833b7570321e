#include "histogram/counting.hpp"

#include <cmath>
#include <limits>
#include <mutex>
#include <numeric>

#include "lbp/bands.hpp"
#include "lbp/tile_coder.hpp"

namespace lbpcore {
namespace {

Rectangle enclose(Rectangle a, Rectangle b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  const Index y = std::min(a.y, b.y);
  const Index x = std::min(a.x, b.x);
  return {y, x, std::max(a.bottom(), b.bottom()) - y, std::max(a.right(), b.right()) - x};
}

/// Consecutive cells that are counted from one coding of the rectangle around them.
struct Group {
  Index first;
  Index count;
  Rectangle bounds;
};

/// Groups of at most `most` cells. A cell far from the others begins a new one, so little is coded in vain.
std::vector<Group> group_cells(const std::vector<Rectangle>& cells, Index most) {
  constexpr Index slack = 4096;
  std::vector<Group> groups;
  Index covered = 0;
  for (Index index = 0; index < static_cast<Index>(cells.size()); ++index) {
    covered += cells[index].pixels();
    if (!groups.empty() && groups.back().count < most) {
      const Rectangle bounds = enclose(groups.back().bounds, cells[index]);
      if (bounds.pixels() <= 2 * covered + slack) {
        groups.back() = {groups.back().first, groups.back().count + 1, bounds};
        continue;
      }
    }
    groups.push_back({index, 1, cells[index]});
    covered = cells[index].pixels();
  }
  return groups;
}

void write_histogram(const std::uint32_t* counts, const Sampling& sampling, Normalization normalization, float* out,
                     Index bins) {
  double size = 1;
  if (normalization == Normalization::l2) {
    size = std::sqrt(static_cast<double>(image_kernels().sum_counts(counts, bins, true)));
  } else if (normalization != Normalization::none) {
    size = static_cast<double>(image_kernels().sum_counts(counts, bins, false));
  }
  const double factor = size > 0 ? 1 / size : 0;
  image_kernels().scale_counts(counts, bins,
                               sampling.arithmetic == kernels::Arithmetic::opencv ? static_cast<float>(factor) : factor,
                               normalization == Normalization::sqrt, out);
}

/// One thread's working memory.
template <typename Pixel>
class Counter {
 public:
  Counter(ImageBatch<const Pixel> images, const Sampling& sampling, const HistogramOptions& options, Index bins)
      : sampling_(sampling),
        mask_(options.mask),
        bins_(bins),
        reader_(images, sampling, options.border),
        coder_(sampling) {
    if (mask_.count == 1) mask_.image_stride = 0;
  }

  /// The counts for the group's cells, in the `slab`-th of `slabs` shares of its bands. They last until the next call.
  const std::uint32_t* count(Index image, const Group& group, const Rectangle* cells, Index slab, Index slabs,
                             Job& job) {
    std::uint32_t* counts = counts_.reserve(group.count * bins_);
    std::fill_n(counts, group.count * bins_, 0);
    if (group.bounds.empty()) return counts;
    const Bands bands(group.bounds, sampling_, sizeof(Pixel));
    for (Index band = bands.count() * slab / slabs, end = bands.count() * (slab + 1) / slabs; band < end; ++band) {
      if (band % 16 == 15) job.checkpoint();
      reader_.read(image, bands[band], [&](Rectangle tile, const kernels::Pixels<Pixel>& pixels) {
        with_code_type(sampling_.bits(), [&](auto zero) {
          using Code = decltype(zero);
          const auto* labels = static_cast<const Code*>(coder_.label(tile, pixels));
          const auto tally = code_kernels<Code>().tally;
          for (Index cell = 0; cell < group.count; ++cell) {
            const Rectangle part = intersect(tile, cells[group.first + cell]);
            if (part.empty()) continue;
            tally({labels + (part.y - tile.y) * tile.width + (part.x - tile.x), tile.width, part.width, nullptr,
                   part.height},
                  mask_.data != nullptr ? mask_.row(image, part.y) + part.x : nullptr, mask_.row_stride,
                  counts + cell * bins_, bins_);
          }
        });
      });
    }
    return counts;
  }

 private:
  const Sampling& sampling_;
  ImageBatch<const std::uint8_t> mask_;
  Index bins_;
  BandReader<Pixel> reader_;
  TileCoder<Pixel> coder_;
  Scratch<std::uint32_t> counts_;
};

}  // namespace

template <typename Pixel>
void count_regions(ImageBatch<const Pixel> images, const Sampling& sampling, const std::vector<Region>& regions,
                   const HistogramOptions& options, MatrixView<float> out, Job& job) {
  const Rectangle coded = coded_area({images.height, images.width}, sampling.reach, options.border);
  const Index bins = out.cols;
  const auto cell_count = static_cast<Index>(regions.size());
  std::vector<Rectangle> cells;
  cells.reserve(cell_count);
  Index cost = cell_count * (2 * bins + 64);  // Of one image.
  for (const Region& region : regions) {
    const Index pixels =
        cells.emplace_back(intersect(coded, {region.y, region.x, region.height, region.width})).pixels();
    require(pixels <= std::numeric_limits<std::uint32_t>::max(), "a region of ", pixels,
            " pixels is too large to count");
    cost += pixels * (8 + coding_cost<Pixel>(sampling));
  }
  if (images.count == 0) return;

  // Threads share the images if there are many, else the cells, else the rows of each cell. Counts are exact, so
  // the result is the same every way.
  const Index tasks_wanted = job.threads() > 1 ? 4 * Index{job.threads()} : 1;
  const Index shares = std::min(divide_up(tasks_wanted, images.count), divide_up(cost, 1 << 20));
  const std::vector<Group> groups =
      group_cells(cells, std::min(divide_up(cell_count, shares), divide_up(1 << 16, bins)));
  const Index slabs = std::max<Index>(1, shares / cell_count);
  const Index per_image = static_cast<Index>(groups.size()) * slabs;
  const Index total = images.count * per_image;
  const Index unit_cost = divide_up(cost, per_image);
  const Index step =
      std::clamp(divide_up(total, tasks_wanted), divide_up(1 << 19, unit_cost), divide_up(1 << 28, unit_cost));

  std::vector<std::uint32_t> sums(slabs > 1 ? out.rows * bins : 0);
  std::mutex sums_mutex;
  job.for_each(divide_up(total, step), [&](Index task, int /*worker*/) {
    Counter<Pixel> counter(images, sampling, options, bins);
    for (Index unit = task * step; unit < std::min(total, (task + 1) * step); ++unit) {
      const Index image = unit / per_image;
      const Group& group = groups[unit % per_image / slabs];
      const std::uint32_t* counts = counter.count(image, group, cells.data(), unit % slabs, slabs, job);
      const Index first_row = image * cell_count + group.first;
      if (slabs > 1) {
        const std::lock_guard<std::mutex> lock(sums_mutex);
        std::uint32_t* sum = &sums[first_row * bins];
        std::transform(counts, counts + group.count * bins, sum, sum, std::plus<>());
      } else {
        for (Index cell = 0; cell < group.count; ++cell) {
          write_histogram(counts + cell * bins, sampling, options.normalization, out.row(first_row + cell), bins);
        }
      }
      if (unit % per_image == per_image - 1) job.advance(1);
    }
  });
  for (Index row = 0; slabs > 1 && row < out.rows; ++row) {
    write_histogram(&sums[row * bins], sampling, options.normalization, out.row(row), bins);
  }
}

Matrix<float> allocate_histograms(Index images, Index regions, Index bins, const Execution& execution) {
  require_memory(static_cast<double>(images) * static_cast<double>(regions) * static_cast<double>(bins) * sizeof(float),
                 "the array of histograms", execution);
  return {images * regions, bins};
}

#define LBPCORE_INSTANTIATE(Pixel)                                                                  \
  template void count_regions(ImageBatch<const Pixel>, const Sampling&, const std::vector<Region>&, \
                              const HistogramOptions&, MatrixView<float>, Job&);
LBPCORE_FOR_EACH_PIXEL(LBPCORE_INSTANTIATE)

}  // namespace lbpcore
