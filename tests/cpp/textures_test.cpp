// Variants, labels, windows and volumes agree with each other. Under the sanitizers, this also checks their buffers.
#include <algorithm>
#include <numeric>
#include <vector>

#include "check.hpp"

namespace {

using namespace lbpcore;
using Kind = Variant::Kind;

bool same(const Matrix<float>& a, Index row, const Matrix<float>& b) {
  return a.cols == b.cols && std::equal(b.row(0), b.row(0) + b.cols, a.row(row));
}

template <typename Pixel>
void check_variant(const Pattern& pattern, Kind kind, Index width) {
  constexpr Index height = 7;
  const Index depth = pattern.is_for_volumes() ? 4 : 1;
  std::mt19937 random(width);
  std::vector<Pixel> pixels(depth * height * width);
  for (Pixel& pixel : pixels) pixel = static_cast<Pixel>(random() % 256);
  const ImageBatch<const Pixel> images{pixels.data(), depth, height, width};
  HistogramOptions options;
  options.variant.kind = kind;
  options.normalization = Normalization::none;

  const Matrix<float> whole = lbp_histograms(images, {pattern}, grid_regions(depth, {height, width}, 1, 1, 1), options);
  const std::vector<std::int32_t> ones(height * width, 1);
  const LabelBatch labels = ImageBatch<const std::int32_t>{ones.data(), 1, height, width};
  check(same(label_histograms(images, {pattern}, labels, 2, options), 1, whole), "one label counts the whole image");
  check(throws<std::invalid_argument>([&] { label_histograms(images, {pattern}, labels, 1, options); }),
        "a label must be below the count");
  if (depth == 1)
    check(same(lbp_windows(images, {pattern}, {99, 9999}, options), width, whole),
          "a large window counts the whole image");

  std::vector<std::uint8_t> codes(options.variant.planes() * pixels.size());
  variant_codes<Pixel, std::uint8_t>(images, pattern, options.variant,
                                     {codes.data(), options.variant.planes() * depth, height, width});
  const std::vector<Index> shape = options.variant.histogram_parts(pattern)[0];
  const Index step = std::accumulate(shape.begin() + 1, shape.end(), Index{1}, std::multiplies<>());
  const auto counted = static_cast<Index>(std::accumulate(whole.row(0) + step, whole.row(0) + 2 * step, 0.0));
  check(counted == std::count(codes.begin(), codes.begin() + pixels.size(), 1), "the first plane is what is counted");
}

template <typename Pixel>
void check_variants() {
  for (const Index width : {1, 37, 1200}) {
    for (const Kind kind : {Kind::lbp, Kind::ltp, Kind::clbp, Kind::var, Kind::mrelbp}) {
      check_variant<Pixel>(Pattern::circular(12, 8.5, Mapping::rotation_uniform), kind, width);
      check_variant<Pixel>(Pattern::square(), kind, width);
      if (kind == Kind::mrelbp) continue;
      check_variant<Pixel>(Pattern::cube(6), kind, width);
      check_variant<Pixel>(Pattern::cube(26, Mapping::count).with_spacing({1, 1.5, 3}), kind, width);
    }
  }
  const Pixel cross[] = {0, 4, 0, 4, 9, 4, 0, 4, 0};
  double variance = 0;
  local_variance<Pixel>({cross, 1, 3, 3}, Pattern::square(), {&variance, 1, 1, 1}, {Border::valid, {}});
  check(variance == 4, "the variance is that of the neighbours");
}

}  // namespace

void check_textures() {
  check_variants<std::uint8_t>();
  check_variants<std::uint16_t>();
  check_variants<float>();
  check_variants<double>();
}
