#include "histogram/counting.hpp"

#include <cmath>
#include <limits>
#include <mutex>
#include <numeric>

#include "lbp/variant_coder.hpp"

namespace lbpcore {
namespace {

Box enclose(Box a, Box b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  const Index y = std::min(a.area.y, b.area.y);
  const Index x = std::min(a.area.x, b.area.x);
  const Index z = std::min(a.z, b.z);
  return {{y, x, std::max(a.area.bottom(), b.area.bottom()) - y, std::max(a.area.right(), b.area.right()) - x},
          z,
          std::max(a.z + a.depth, b.z + b.depth) - z};
}

Box part_within(const Box& box, const Region& region) {
  const Index z = std::max(box.z, region.z);
  return {intersect(box.area, {region.y, region.x, region.height, region.width}), z,
          std::max<Index>(0, std::min(box.z + box.depth, region.z + region.depth) - z)};
}

/// Consecutive cells that are counted from one coding of the box around them.
struct Group {
  Index first;
  Index count;
  Box bounds;
};

/// Groups of at most `most` cells. A cell far from the others begins a new one, so little is coded in vain.
std::vector<Group> group_cells(const std::vector<Box>& cells, Index most) {
  constexpr Index slack = 4096;
  std::vector<Group> groups;
  Index covered = 0;
  for (Index index = 0; index < static_cast<Index>(cells.size()); ++index) {
    covered += cells[index].pixels();
    if (!groups.empty() && groups.back().count < most) {
      const Box bounds = enclose(groups.back().bounds, cells[index]);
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

/// One thread's working memory.
template <typename Pixel>
class Counter {
 public:
  Counter(ImageBatch<const Pixel> images, const Coding& coding)
      : coding_(coding), reader_(images, coding.layout, coding.reading, coding.mask), coder_(coding) {}

  /// The counts for the group's cells, in the `slab`-th of `slabs` shares of its bands. They last until the next call.
  const std::uint32_t* count(Index volume, const Group& group, const Box* cells, Index slab, Index slabs, Job& job) {
    std::uint32_t* counts = counts_.reserve(group.count * coding_.bins);
    std::fill_n(counts, group.count * coding_.bins, 0);
    const auto count_tile = [&](Index slice, Rectangle tile, const kernels::Pixels<Pixel>& pixels) {
      const Index z = slice - volume * coding_.layout.depth;
      coder_.for_each_part(volume, tile, pixels, [&](const auto* labels, Index first_bin, Index bins) {
        const auto tally = code_kernels<std::decay_t<decltype(*labels)>>().tally;
        for (Index index = 0; index < group.count; ++index) {
          const Box& cell = cells[group.first + index];
          const Rectangle part = intersect(tile, cell.area);
          if (part.empty() || z < cell.z || z >= cell.z + cell.depth) continue;
          tally({labels + (part.y - tile.y) * tile.width + (part.x - tile.x), tile.width, part.width, nullptr,
                 part.height},
                corner_in(coding_.mask, slice, part), coding_.mask.row_stride,
                counts + index * coding_.bins + first_bin, bins);
        }
      });
    };
    reader_.read_share(volume, group.bounds, slab, slabs, job, count_tile);
    return counts;
  }

 private:
  const Coding& coding_;
  BandReader<Pixel> reader_;
  VariantCoder<Pixel> coder_;
  Scratch<std::uint32_t> counts_;
};

}  // namespace

void check_countable(Index pixels) {
  require(pixels <= std::numeric_limits<std::uint32_t>::max(), "a region of ", pixels, " pixels is too large to count");
}

void write_histogram(const std::uint32_t* counts, const Coding& coding, Normalization normalization, float* out) {
  double size = 1;
  if (normalization == Normalization::l2) {
    size = std::sqrt(static_cast<double>(image_kernels().sum_counts(counts, coding.bins, true)));
  } else if (normalization != Normalization::none) {
    size = static_cast<double>(image_kernels().sum_counts(counts, coding.bins, false));
  }
  const double factor = size > 0 ? 1 / size : 0;
  const bool rounds_early = coding.ring.arithmetic == kernels::Arithmetic::opencv;
  image_kernels().scale_counts(counts, coding.bins, rounds_early ? static_cast<float>(factor) : factor,
                               normalization == Normalization::sqrt, out);
}

template <typename Pixel>
void count_regions(ImageBatch<const Pixel> images, const Coding& coding, const std::vector<Region>& regions,
                   Normalization normalization, MatrixView<float> out, Job& job) {
  const Index bins = coding.bins;
  const Index volumes = coding.layout.volumes;
  const auto cell_count = static_cast<Index>(regions.size());
  std::vector<Box> cells;
  cells.reserve(cell_count);
  Index cost = cell_count * (2 * bins + 64);  // Of one image.
  for (const Region& region : regions) {
    const Index pixels = cells.emplace_back(part_within(coding.layout.coded, region)).pixels();
    check_countable(pixels * coding.parts());
    cost += pixels * (8 + coding_cost<Pixel>(coding.ring));
  }
  if (volumes == 0) return;

  // Threads share the images if there are many, else the cells, else the rows of each cell. Counts are exact, so
  // the result is the same every way.
  const Index tasks_wanted = job.threads() > 1 ? 4 * Index{job.threads()} : 1;
  const Index shares = std::min(divide_up(tasks_wanted, volumes), divide_up(cost, 1 << 20));
  const std::vector<Group> groups =
      group_cells(cells, std::min(divide_up(cell_count, shares), divide_up(1 << 16, bins)));
  const Index slabs = std::max<Index>(1, shares / cell_count);
  const Index per_image = static_cast<Index>(groups.size()) * slabs;
  const Index total = volumes * per_image;
  const Index unit_cost = divide_up(cost, per_image);
  const Index step =
      std::clamp(divide_up(total, tasks_wanted), divide_up(1 << 19, unit_cost), divide_up(1 << 28, unit_cost));

  std::vector<std::uint32_t> sums(slabs > 1 ? out.rows * bins : 0);
  std::mutex sums_mutex;
  job.for_each(divide_up(total, step), [&](Index task, int /*worker*/) {
    Counter<Pixel> counter(images, coding);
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
          write_histogram(counts + cell * bins, coding, normalization, out.row(first_row + cell));
        }
      }
      if (unit % per_image == per_image - 1) job.advance(1);
    }
  });
  for (Index row = 0; slabs > 1 && row < out.rows; ++row) {
    write_histogram(&sums[row * bins], coding, normalization, out.row(row));
  }
}

Matrix<float> allocate_histograms(Index images, Index regions, Index bins, const Execution& execution) {
  require_memory(static_cast<double>(images) * static_cast<double>(regions) * static_cast<double>(bins) * sizeof(float),
                 "the array of histograms", execution);
  return {images * regions, bins};
}

#define LBPCORE_INSTANTIATE(Pixel)                                                                               \
  template void count_regions(ImageBatch<const Pixel>, const Coding&, const std::vector<Region>&, Normalization, \
                              MatrixView<float>, Job&);
LBPCORE_FOR_EACH_PIXEL(LBPCORE_INSTANTIATE)

}  // namespace lbpcore
