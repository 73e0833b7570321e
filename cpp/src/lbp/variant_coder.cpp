#include "lbp/variant_coder.hpp"

#include <cmath>
#include <limits>

namespace lbpcore {
namespace {

using Kind = Variant::Kind;
using kernels::Rule;

constexpr double default_threshold = 5;

/// The least T that is not below `value`, so that a comparison in T agrees with one in double.
template <typename T>
T rounded_up(double value) {
  constexpr auto most = static_cast<double>(std::numeric_limits<T>::max());
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(std::min(std::ceil(value), most));
  } else {
    const auto nearest = static_cast<T>(std::clamp(value, -most, most));
    return nearest < value ? std::nextafter(nearest, std::numeric_limits<T>::infinity()) : nearest;
  }
}

template <typename Pixel>
using Difference = std::conditional_t<std::is_integral_v<Pixel>, std::int32_t, Pixel>;

}  // namespace

template <typename Pixel>
TilePlanes VariantCoder<Pixel>::planes(Index volume, Rectangle area, const kernels::Pixels<Pixel>& pixels) {
  const Variant& variant = coding_.variant;
  if (variant.kind == Kind::lbp) return {{ring_.label(area, pixels), nullptr}, nullptr};

  const Levels& levels = coding_.levels[volume];
  const int codes = variant.kind == Kind::var ? 1 : 2;
  kernels::VariantTile tile{};
  for (int code = 0; code < codes; ++code)
    tile.codes[code] = reserve_codes(codes_[code], coding_.ring.bits(), area.pixels());
  if (variant.kind != Kind::ltp) tile.levels = levels_.reserve(area.pixels());
  if (variant.planes() == 3)
    pixel_kernels<Pixel>().reach_level(centres_of(pixels), rounded_up<Pixel>(levels.mean), tile.levels);

  if (variant.kind == Kind::mrelbp) {
    tile.rule = Rule::extended;
    tile.ring = ring_.widen(area, filtered(pixels, coding_.ring_median, coding_.ring.reach, medians_[0]));
    tile.inner = inner_.widen(area, filtered(pixels, coding_.inner_median, coding_.inner.reach, medians_[1]));
  } else {
    tile.ring = ring_.widen(area, pixels);
  }
  if (variant.kind == Kind::ltp) {
    tile.rule = Rule::ternary;
    const double threshold = variant.threshold.value_or(default_threshold * levels.grey_level);
    tile.threshold = rounded_up<Difference<Pixel>>(threshold * kernel_unit<Pixel>);
  } else if (variant.kind == Kind::clbp) {
    tile.rule = Rule::completed;
    tile.threshold = rounded_up<Difference<Pixel>>(levels.mean_magnitude);
  } else if (variant.kind == Kind::var) {
    tile.rule = Rule::variance;
    set_edges(levels.grey_level);
    tile.edges = edges_.data();
    tile.edge_count = static_cast<int>(edges_.size());
  }
  image_kernels().code_variant(tile);
  for (int code = 0; code < codes; ++code) relabel(coding_.ring, tile.codes[code], area.pixels());
  return {{tile.codes[0], tile.codes[1]}, tile.levels};
}

template <typename Pixel>
auto VariantCoder<Pixel>::variances(Rectangle area, const kernels::Pixels<Pixel>& pixels) -> const Real* {
  return reals(Rule::variance, area, pixels);
}

template <typename Pixel>
void VariantCoder<Pixel>::summarise(Rectangle area, const kernels::Pixels<Pixel>& pixels, const std::uint8_t* mask,
                                    kernels::Summary& centres, kernels::Summary& magnitudes) {
  pixel_kernels<Pixel>().summarise(centres_of(pixels), mask, coding_.mask.row_stride, centres);
  if (coding_.variant.kind != Kind::clbp) return;
  const kernels::Rows<Real> sums{reals(Rule::magnitudes, area, pixels), area.width, area.width, nullptr, area.height};
  pixel_kernels<Real>().summarise(sums, mask, coding_.mask.row_stride, magnitudes);
}

template <typename Pixel>
kernels::Pixels<Pixel> VariantCoder<Pixel>::filtered(const kernels::Pixels<Pixel>& pixels, int side, Reach reach,
                                                     Scratch<Pixel>& scratch) {
  const Index rows = pixels.height + 2 * Index{reach.dy};
  const Index columns = pixels.width + 2 * Index{reach.dx};
  kernels::Pixels<Pixel> medians = pixels;
  medians.stride = round_up(columns, kernels::max_lanes);
  Pixel* first = scratch.reserve(rows * medians.stride + kernels::max_lanes);
  pixel_kernels<Pixel>().median(
      {pixels.data - reach.dy * pixels.stride - reach.dx, pixels.stride, columns, nullptr, rows}, side, first,
      medians.stride);
  medians.data = first + reach.dy * medians.stride + reach.dx;
  return medians;
}

template <typename Pixel>
kernels::Rows<Pixel> VariantCoder<Pixel>::centres_of(const kernels::Pixels<Pixel>& pixels) {
  const kernels::Pixels<Pixel> centres =
      coding_.variant.kind == Kind::mrelbp ? filtered(pixels, centre_median, {}, medians_[0]) : pixels;
  return {centres.data, centres.stride, centres.width, nullptr, centres.height};
}

template <typename Pixel>
auto VariantCoder<Pixel>::reals(Rule rule, Rectangle area, const kernels::Pixels<Pixel>& pixels) -> const Real* {
  kernels::VariantTile tile{};
  tile.rule = rule;
  tile.ring = ring_.widen(area, pixels);
  tile.reals = reals_.reserve(area.pixels() + kernels::max_lanes);
  image_kernels().code_variant(tile);
  return static_cast<const Real*>(tile.reals);
}

template <typename Pixel>
void VariantCoder<Pixel>::set_edges(double grey_level) {
  const auto& given = coding_.variant.variance_edges;
  edges_.resize(coding_.part_shapes[0][1] - 1);
  for (std::size_t i = 0; i < edges_.size(); ++i) {
    const double edge = given.empty() ? std::ldexp(grey_level * grey_level, static_cast<int>(i) - 1) : given[0][i];
    edges_[i] = rounded_up<Real>(edge * kernel_unit<Pixel> * kernel_unit<Pixel>);
  }
}

#define LBPCORE_INSTANTIATE(Pixel) template class VariantCoder<Pixel>;
LBPCORE_FOR_EACH_PIXEL(LBPCORE_INSTANTIATE)

}  // namespace lbpcore
