#include "histogram/counting.hpp"
#include "lbp/variant_coder.hpp"

namespace lbpcore {
namespace {

/// A row of `counts` for each label.
template <typename Code, typename Label>
void tally_by_label(MatrixView<const Code> codes, const Label* labels, Index label_stride, const std::uint8_t* mask,
                    Index mask_stride, MatrixView<std::uint32_t> counts) {
  for (Index y = 0; y < codes.rows; ++y) {
    const Code* own_codes = codes.row(y);
    const Label* own_labels = labels + y * label_stride;
    for (Index x = 0; x < codes.cols; ++x) {
      const Index label = own_labels[x];
      if (label < 0 || label >= counts.rows) fail("label ", label, " is not from 0 to ", counts.rows - 1);
      counts.row(label)[own_codes[x]] += mask == nullptr || mask[y * mask_stride + x] != 0 ? 1 : 0;
    }
  }
}

}  // namespace

template <typename Pixel>
void count_labels(ImageBatch<const Pixel> images, const Coding& coding, const LabelBatch& labels, Index count,
                  Normalization normalization, MatrixView<float> out, Job& job) {
  const Layout& layout = coding.layout;
  const Index pixels = layout.coded.pixels();
  const Index table = count * coding.bins;
  check_countable(pixels * coding.parts());
  if (layout.volumes == 0) return;

  // Threads share the volumes if there are many, and else the rows. Each share has a table of its own, so it must have
  // enough pixels to repay that.
  const Index shares =
      std::clamp<Index>(pixels / std::max<Index>(table / 2, 1 << 16), 1, divide_up(job.threads(), layout.volumes));
  require_memory(static_cast<double>(table) * sizeof(std::uint32_t) *
                     std::min<double>(job.threads(), static_cast<double>(layout.volumes * shares)),
                 "counting so many labels", job.execution());
  std::vector<std::vector<std::uint32_t>> tables(layout.volumes * shares);
  const auto write = [&](Index volume, Index label) {
    std::uint32_t* sums = &tables[volume * shares][label * coding.bins];
    for (Index share = 1; share < shares; ++share)
      std::transform(sums, sums + coding.bins, &tables[volume * shares + share][label * coding.bins], sums,
                     std::plus<>());
    write_histogram(sums, coding, normalization, out.row(volume * count + label));
  };
  job.for_each_range(layout.volumes * shares, table + 16 * pixels / shares, [&](Index first, Index end) {
    BandReader<Pixel> reader(images, layout, coding.reading, coding.mask);
    VariantCoder<Pixel> coder(coding);
    for (Index unit = first; unit < end; ++unit) {
      const Index volume = unit / shares;
      tables[unit].resize(table);
      const auto count_tile = [&](Index slice, Rectangle tile, const kernels::Pixels<Pixel>& tile_pixels) {
        coder.for_each_part(volume, tile, tile_pixels, [&](const auto* codes, Index first_bin, Index bins) {
          const MatrixView<std::remove_pointer_t<decltype(codes)>> rows{codes, tile.height, tile.width};
          const auto tally = [&](auto batch) {
            tally_by_label(rows, corner_in(batch, slice, tile), batch.row_stride, corner_in(coding.mask, slice, tile),
                           coding.mask.row_stride, {&tables[unit][first_bin], count, bins, coding.bins});
          };
          std::visit(tally, labels);
        });
      };
      reader.read_share(volume, layout.coded, unit % shares, shares, job, count_tile);
      if (unit % shares == 0) job.advance(1);
      if (shares > 1) continue;
      for (Index label = 0; label < count; ++label) write(volume, label);
      tables[unit] = std::vector<std::uint32_t>();
    }
  });
  if (shares > 1) job.for_each_row(out.rows, shares * coding.bins, [&](Index row) { write(row / count, row % count); });
}

#define LBPCORE_INSTANTIATE(Pixel)                                                                            \
  template void count_labels(ImageBatch<const Pixel>, const Coding&, const LabelBatch&, Index, Normalization, \
                             MatrixView<float>, Job&);
LBPCORE_FOR_EACH_PIXEL(LBPCORE_INSTANTIATE)

}  // namespace lbpcore
