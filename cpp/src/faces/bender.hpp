/// Bends faces so that their landmarks coincide, which undoes some of a turned head and an open mouth.
#pragma once

#include <Eigen/Cholesky>
#include <vector>

#include "faces/bilinear.hpp"
#include "lbpcore/alignment.hpp"
#include "lbpcore/lbp.hpp"

namespace lbpcore {

/// The map is a similarity, plus a Gaussian bump at each landmark for what that leaves over.
class Bender {
 public:
  Bender(const std::vector<Point>& shape, double reach, ImageSize size)
      : shape_(shape), across_(size.width, shape.size()), down_(size.height, shape.size()) {
    constexpr double give = 0.03;  // Landmarks are not exact, so the bumps need not meet them.
    const auto bump = [&](double distance) { return std::exp(-distance * distance / (2 * reach * reach)); };
    const auto count = static_cast<Index>(shape.size());
    Eigen::MatrixXd overlaps = give * Eigen::MatrixXd::Identity(count, count);
    for (Index j = 0; j < count; ++j) {
      for (Index i = 0; i < count; ++i) overlaps(i, j) += bump(std::abs(shape[i] - shape[j]));
      for (Index x = 0; x < size.width; ++x) across_(x, j) = bump(static_cast<double>(x) - shape[j].real());
      for (Index y = 0; y < size.height; ++y) down_(y, j) = bump(static_cast<double>(y) - shape[j].imag());
    }
    solver_.compute(overlaps);
  }

  /// Fills `out`, which has the size given and no padding.
  void bend(MatrixView<const std::uint8_t> face, const std::vector<Point>& points, std::uint8_t* out) const {
    const Similarity pose = fit_similarity(shape_, points);
    Eigen::MatrixX2d rest(shape_.size(), 2);
    for (Index j = 0; j < rest.rows(); ++j) {
      const Point left_over = points[j] - pose(shape_[j]);
      rest.row(j) << left_over.real(), left_over.imag();
    }
    const Eigen::MatrixX2d heights = solver_.solve(rest);
    const Eigen::ArrayXd columns =
        Eigen::ArrayXd::LinSpaced(across_.rows(), 0, static_cast<double>(across_.rows() - 1));
    Eigen::ArrayXd xs;
    Eigen::ArrayXd ys;
    for (Index y = 0; y < down_.rows(); ++y) {
      const Point start = pose(Point(0, static_cast<double>(y))) + Point(1, 1) / 512.0;
      xs = start.real() + pose.scale.real() * columns;
      ys = start.imag() + pose.scale.imag() * columns;
      for (Index j = 0; j < rest.rows(); ++j) {
        xs += down_(y, j) * heights(j, 0) * across_.col(j);
        ys += down_(y, j) * heights(j, 1) * across_.col(j);
      }
      xs = xs.max(0.0).min(static_cast<double>(face.cols)) * 0x1p32;
      ys = ys.max(0.0).min(static_cast<double>(face.rows)) * 0x1p32;
      for (Index x = 0; x < xs.size(); ++x)
        *out++ = static_cast<std::uint8_t>(
            (bilinear(face, static_cast<Index>(xs[x]), static_cast<Index>(ys[x])) + 32768) >> 16);
    }
  }

 private:
  const std::vector<Point>& shape_;
  Eigen::ArrayXXd across_;
  Eigen::ArrayXXd down_;
  Eigen::LLT<Eigen::MatrixXd> solver_;
};

}  // namespace lbpcore
