/// Takes a tile from pixels to the planes of any variant, and from those to the bins of its histogram.
#pragma once

#include "lbp/code_images.hpp"
#include "lbp/coding.hpp"

namespace lbpcore {

/// No plane has gaps between its rows. One that the variant lacks is null.
struct TilePlanes {
  const void* codes[2];        ///< Labels, of the type that `with_code_type` gives.
  const std::uint8_t* levels;  ///< The last plane: the centre's bit, or the variance's bin.
};

/// One thread's working memory. Each result lasts until the next call.
template <typename Pixel>
class VariantCoder {
 public:
  using Real = std::conditional_t<std::is_same_v<Pixel, double>, double, float>;

  explicit VariantCoder(const Coding& coding) : coding_(coding), ring_(coding.ring), inner_(coding.inner) {}

  TilePlanes planes(Index volume, Rectangle area, const kernels::Pixels<Pixel>& pixels);

  /// In the kernels' units.
  const Real* variances(Rectangle area, const kernels::Pixels<Pixel>& pixels);

  /// Adds what `Levels` are made from.
  void summarise(Rectangle area, const kernels::Pixels<Pixel>& pixels, const std::uint8_t* mask,
                 kernels::Summary& centres, kernels::Summary& magnitudes);

  /// Calls `body(labels, first_bin, bins)` for each part of the histogram, with each pixel's bin within that part.
  template <typename Body>
  void for_each_part(Index volume, Rectangle area, const kernels::Pixels<Pixel>& pixels, const Body& body) {
    const TilePlanes tile = planes(volume, area, pixels);
    const Index labels = coding_.labels;
    const bool is_joint = tile.levels != nullptr;
    const bool has_first_apart = !is_joint || coding_.parts() == 2;
    with_code_type(coding_.ring.bits(), [&](auto zero) {
      using Code = decltype(zero);
      const auto* first = static_cast<const Code*>(tile.codes[0]);
      const auto* second = static_cast<const Code*>(tile.codes[1]);
      if (has_first_apart) body(first, 0, labels);
      if (!is_joint && second != nullptr) body(second, labels, labels);
      if (!is_joint) return;
      const auto levels = static_cast<int>(coding_.part_shapes.back().back());
      const int second_step = second != nullptr ? levels : 0;
      const int first_step = has_first_apart ? 0 : second != nullptr ? levels * static_cast<int>(labels) : levels;
      std::uint16_t* joint = joint_.reserve(area.pixels());
      code_kernels<Code>().join(first, first_step, second != nullptr ? second : first, second_step, tile.levels,
                                area.pixels(), joint);
      const Index first_bin = has_first_apart ? labels : 0;
      body(static_cast<const std::uint16_t*>(joint), first_bin, coding_.bins - first_bin);
    });
  }

 private:
  /// The medians in `area` and `reach` around it.
  kernels::Pixels<Pixel> filtered(const kernels::Pixels<Pixel>& pixels, int side, Reach reach, Scratch<Pixel>& scratch);
  kernels::Rows<Pixel> centres_of(const kernels::Pixels<Pixel>& pixels);
  const Real* reals(kernels::Rule rule, Rectangle area, const kernels::Pixels<Pixel>& pixels);
  void set_edges(double grey_level);

  const Coding& coding_;
  TileCoder<Pixel> ring_;
  TileCoder<Pixel> inner_;
  Scratch<std::uint64_t> codes_[2];
  Scratch<std::uint8_t> levels_;
  Scratch<std::uint16_t> joint_;
  Scratch<Real> reals_;
  Scratch<Pixel> medians_[2];
  std::vector<Real> edges_;
};

/// Calls `body(coder, tile)` for each tile that gets codes, on several threads.
template <typename Pixel, typename Body>
void for_each_tile(ImageBatch<const Pixel> images, const Coding& coding, const Execution& execution, const Body& body) {
  for_each_tile(
      images, coding.layout, coding.reading, coding.mask, execution, [&] { return VariantCoder<Pixel>(coding); }, body);
}

/// Differences of such pixels are multiplied by this in the kernels.
template <typename Pixel>
constexpr double kernel_unit = std::is_integral_v<Pixel> ? kernels::weight_unit : 1;

}  // namespace lbpcore
