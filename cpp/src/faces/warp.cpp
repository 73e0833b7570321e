#include <algorithm>
#include <cmath>
#include <numeric>

#include "lbpcore/alignment.hpp"
#include "support/check.hpp"
#include "support/cpu.hpp"

namespace lbpcore {

Similarity fit_similarity(const std::vector<Point>& from, const std::vector<Point>& to) {
  require(from.size() == to.size() && from.size() >= 2, "a similarity needs two sets of at least 2 points each, not ",
          from.size(), " and ", to.size());
  const auto mean = [](const std::vector<Point>& points) {
    return std::accumulate(points.begin(), points.end(), Point{}) / static_cast<double>(points.size());
  };
  const Point from_mean = mean(from);
  const Point to_mean = mean(to);
  Point product = 0;
  double spread = 0;
  for (std::size_t i = 0; i < from.size(); ++i) {
    product += std::conj(from[i] - from_mean) * (to[i] - to_mean);
    spread += std::norm(from[i] - from_mean);
  }
  const Point scale = product / spread;
  require(std::isfinite(std::abs(scale)) && std::abs(scale) > 0,
          "the points must be finite, and must not all coincide");
  return {scale, to_mean - scale * from_mean};
}

void warp(MatrixView<const std::uint8_t> image, Similarity to_image, MatrixView<std::uint8_t> out) {
  constexpr int max_samples = 16;
  constexpr double far = 1 << 28;
  require(image.rows >= 1 && image.cols >= 1, "the image (", image, ") is empty");
  require(std::abs(to_image.shift) + std::abs(to_image.scale) * static_cast<double>(out.rows + out.cols) < far,
          "the warp reaches too far outside the image");
  const int samples = static_cast<int>(std::clamp<double>(std::round(std::abs(to_image.scale)), 1, max_samples));

  const auto fixed = [](double value) { return static_cast<Index>(std::llround(value * 0x1p32)); };
  std::vector<Index> xs(out.cols);
  std::vector<Index> ys(out.cols);
  const auto fill = [&](std::vector<Index>& places, double start, double step) {
    std::generate(places.begin(), places.end(),
                  [next = fixed(start), by = fixed(step)]() mutable { return (next += by) - by; });
  };
  std::vector<std::uint32_t> sums(out.cols);
  for (Index row = 0; row < out.rows; ++row) {
    std::fill(sums.begin(), sums.end(), 0);
    for (int sample = 0; sample < samples * samples; ++sample) {
      const std::div_t place = std::div(sample, samples);
      const Point within = Point(place.rem + 0.5, place.quot + 0.5) / static_cast<double>(samples) - Point(0.5, 0.5);
      const Point start = to_image(Point(0, static_cast<double>(row)) + within) + Point(1, 1) / 512.0;
      fill(xs, start.real(), to_image.scale.real());
      fill(ys, start.imag(), to_image.scale.imag());
      image_kernels().add_bilinear(all_rows(image), xs.data(), ys.data(), out.cols, sums.data());
    }
    const double share = 1.0 / (65536.0 * samples * samples);
    std::transform(sums.begin(), sums.end(), out.row(row), [&](std::uint32_t sum) {
      return static_cast<std::uint8_t>((sum + 32768.0 * samples * samples) * share);
    });
  }
}

Matrix<std::uint8_t> align_by_eyes(MatrixView<const std::uint8_t> image, Point left_eye, Point right_eye) {
  const Similarity to_image = fit_similarity({aligned_left_eye, aligned_right_eye}, {left_eye, right_eye});
  Matrix<std::uint8_t> face{aligned_side, aligned_side};
  warp(image, to_image, {face.values.data(), face.rows, face.cols});
  const auto within = [](double at, Index length) { return at >= -0.5 && at <= static_cast<double>(length) - 0.5; };
  for (Index y = 0; y < face.rows; ++y) {
    for (Index x = 0; x < face.cols; ++x) {
      const Point at = to_image(Point(static_cast<double>(x), static_cast<double>(y)));
      std::uint8_t& pixel = face.row(y)[x];
      pixel = within(at.real(), image.cols) && within(at.imag(), image.rows) ? std::max<std::uint8_t>(pixel, 1) : 0;
    }
  }
  return face;
}

Matrix<std::uint8_t> align_by_landmarks(MatrixView<const std::uint8_t> image, const std::vector<Point>& landmarks) {
  require(landmarks.size() >= 4, "aligning needs the four corners of the eyes, not ", landmarks.size(), " points");
  return align_by_eyes(image, (landmarks[0] + landmarks[1]) / 2.0, (landmarks[2] + landmarks[3]) / 2.0);
}

}  // namespace lbpcore
