// The C++ API against plain definitions. It needs no Python, so it also runs under emulators and sanitizers.
#include <Eigen/QR>
#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>

#include "check.hpp"

namespace {

using namespace lbpcore;

template <typename Pixel, typename Code>
void check_lbp(int radius, Index height, Index width) {
  std::mt19937 random(width);
  const Index stride = width + 3;
  std::vector<Pixel> pixels((height - 1) * stride + width);
  for (Pixel& pixel : pixels) pixel = static_cast<Pixel>(random() % 4 * 80);
  const Pattern pattern = Pattern::square(radius);
  std::vector<Code> codes(height * stride, 7);
  lbp<Pixel, Code>({pixels.data(), 1, height, width, stride}, pattern, {codes.data(), 1, height, width, stride});

  std::vector<Code> expected(height * stride, 7);
  for (Index y = 0; y < height; ++y) {
    for (Index x = 0; x < width; ++x) {
      Code code = 0;
      for (const Offset offset : pattern.offsets()) {
        const Index neighbour = std::clamp<Index>(y + std::lround(offset.dy), 0, height - 1) * stride +
                                std::clamp<Index>(x + std::lround(offset.dx), 0, width - 1);
        code = static_cast<Code>(2 * code + (pixels[neighbour] >= pixels[y * stride + x] ? 1 : 0));
      }
      expected[y * stride + x] = code;
    }
  }
  check(codes == expected, "strided codes follow the definition, and the gaps between rows stay");
}

template <typename Pixel>
void check_circles(Index width) {
  constexpr Index height = 13;
  std::mt19937 random(width);
  std::vector<Pixel> pixels(height * width);
  for (Pixel& pixel : pixels) pixel = static_cast<Pixel>(random() % 4 * 80);
  const ImageBatch<const Pixel> image{pixels.data(), 1, height, width};

  std::vector<std::uint8_t> codes(pixels.size());
  const Pattern halves = Pattern::from_offsets({{0.5, -1.5}, {-1, 0.25}, {2, 0}});
  lbp<Pixel, std::uint8_t>(image, halves, {codes.data(), 1, height, width}, {Border::zero, {}});
  const auto at = [&](Index y, Index x) {
    return y < 0 || y >= height || x < 0 || x >= width ? 0.0 : pixels[y * width + x];
  };
  Index wrong = 0;
  for (Index y = 0; y < height; ++y) {
    for (Index x = 0; x < width; ++x) {
      const double values[] = {at(y + 2, x), 0.75 * at(y - 1, x) + 0.25 * at(y - 1, x + 1),
                               (at(y, x - 2) + at(y, x - 1) + at(y + 1, x - 2) + at(y + 1, x - 1)) / 4};
      for (int bit = 0; bit < 3; ++bit)
        wrong += (codes[y * width + x] >> bit & 1) != (values[bit] >= at(y, x) ? 1 : 0) ? 1 : 0;
    }
  }
  check(wrong == 0, "neighbours between pixels are interpolated");

  for (const Pattern& pattern : {Pattern::circular(8, 1, Mapping::rotation), Pattern::circular(16, 2, Mapping::uniform),
                                 Pattern::circular(40, 3, Mapping::rotation_uniform)}) {
    lbp<Pixel, std::uint8_t>(image, pattern, {codes.data(), 1, height, width});
    std::vector<float> counts(pattern.max_code() + 1);
    for (const std::uint8_t code : codes) ++counts.at(code);
    const Matrix<float> histogram =
        lbp_histograms(image, {pattern}, grid_regions({height, width}, 1, 1), {{}, Normalization::none, {}});
    check(std::equal(counts.begin(), counts.end(), histogram.values.begin(), histogram.values.end()),
          "histograms count the codes");
  }

  std::vector<double> labels(pixels.size());
  compat::skimage_lbp(image, 4, 1, compat::SkimageMethod::raw, {labels.data(), 1, height, width});
  lbp<Pixel, std::uint8_t>(image, Pattern::circular(4, 1), {codes.data(), 1, height, width}, {Border::zero, {}});
  check(std::equal(codes.begin(), codes.end(), labels.begin()), "on whole pixels, scikit-image's arithmetic agrees");
  if (width > 2)
    check(std::abs(to_eigen(compat::opencv_histograms(image, {1, 8, 1, 2, {}})).sum() - 2) < 1e-5,
          "OpenCV's cells sum to 1");
}

template <typename Pixel>
void check_lbp() {
  for (const Index width : {1, 15, 64, 77, 1300}) {
    check_circles<Pixel>(width);
    check_lbp<Pixel, std::uint8_t>(1, 11, width);
    check_lbp<Pixel, std::uint32_t>(2, 11, width);
    check_lbp<Pixel, std::uint64_t>(3, 11, width);
  }
}

template <typename Scalar>
void check_pursuit(Index features, Gram gram) {
  const RowMatrix<Scalar> dictionary = gaussian<Scalar>(270, features);
  const RowMatrix<Scalar> signals = gaussian<Scalar>(260, features);
  PursuitOptions options;
  options.max_nonzero = 3;
  options.gram = gram;
  const SparseCodes<Scalar> codes = sparse_encode(view(signals), view(dictionary), options);
  const RowMatrix<Scalar> decoded = to_eigen(sparse_decode(codes, view(dictionary)));
  check(decoded.isApprox(to_eigen(codes) * dictionary), "decoding multiplies by the dictionary");

  const Eigen::MatrixXd atoms = dictionary.template cast<double>().rowwise().normalized().transpose();
  double worst = 0;
  for (Index i = 0; i < signals.rows(); i += 13) {
    const Eigen::VectorXd signal = signals.row(i).template cast<double>();
    Eigen::VectorXd fit = 0 * signal;
    Eigen::MatrixXd chosen(features, 0);
    for (Index step = 0; step < 3; ++step) {
      Eigen::Index best = 0;
      (atoms.transpose() * (signal - fit)).cwiseAbs().maxCoeff(&best);
      chosen.conservativeResize(features, step + 1);
      chosen.col(step) = atoms.col(best);
      fit = chosen * chosen.householderQr().solve(signal);
    }
    worst = std::max(worst, (fit.transpose() - decoded.row(i).template cast<double>()).norm());
  }
  check(worst < 1e-4, "pursuit follows the definition");
}

template <typename Scalar>
void check_learning() {
  for (const Gram gram : {Gram::always, Gram::never}) {
    check_pursuit<Scalar>(21, gram);
    check_pursuit<Scalar>(259, gram);
  }
  const RowMatrix<Scalar> samples = gaussian<Scalar>(400, 19);
  for (const AtomUpdate update : {AtomUpdate::approximate, AtomUpdate::exact}) {
    KsvdOptions options;
    options.pursuit.max_nonzero = 3;
    options.update = update;
    options.tolerance = 0.005;
    options.max_iterations = 100;
    const KsvdResult<Scalar> result = ksvd(view(samples), 30, options);
    check(result.converged && result.errors.back() < 0.95 * result.errors.front(), "K-SVD converges");
    check(to_eigen(result.dictionary).rowwise().norm().isOnes(1e-5), "atoms have norm 1");
  }
}

void check_warp() {
  const std::vector<std::uint8_t> image{0, 10, 20, 30};
  std::vector<std::uint8_t> out(4);
  warp({image.data(), 2, 2}, fit_similarity({{0, 0}, {1, 0}}, {{1, 0}, {1, 1}}), {out.data(), 2, 2});
  check(out == std::vector<std::uint8_t>{10, 30, 0, 20}, "a quarter turn moves whole pixels");
}

void check_failures() {
  const RowMatrix<float> samples = gaussian<float>(50, 4);
  KsvdOptions options;
  const auto fit = [&] { ksvd(view(samples), 5, options); };
  check(throws<std::invalid_argument>(fit), "a pursuit needs a limit");
  options.pursuit.max_nonzero = 2;
  options.pursuit.execution.progress = [](Index, Index) { throw std::range_error("enough"); };
  check(throws<std::range_error>(fit), "throwing from progress cancels");
  options.pursuit.execution.max_bytes = 100;
  check(throws<OutOfMemory>(fit), "max_bytes is a limit");
  std::uint8_t pixel = 0;
  check(throws<std::invalid_argument>(
            [&] { lbp<std::uint8_t, std::uint8_t>({&pixel, 1, 1, 1}, Pattern::square(2), {&pixel, 1, 1, 1}); }),
        "codes must be wide enough");
}

}  // namespace

int main() try {
  check_lbp<std::uint8_t>();
  check_lbp<std::uint16_t>();
  check_lbp<float>();
  check_lbp<double>();
  check_learning<float>();
  check_learning<double>();
  check_searches();
  check_textures();
  check_warp();
  check_applications();
  check_failures();
  std::printf("%s: %d passed, %d failed\n", simd_level(), passed, failed);
  return failed == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::printf("FAILED: %s\n", error.what());
  return 1;
}
