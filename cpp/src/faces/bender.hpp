/// Bends faces so that their landmarks coincide, which undoes some of a turned head and an open mouth.
#pragma once

#include <Eigen/Cholesky>
#include <vector>

#include "lbpcore/alignment.hpp"
#include "lbpcore/lbp.hpp"
#include "support/cpu.hpp"

namespace lbpcore {

/// The map is a similarity, plus a Gaussian bump at each landmark for what that leaves over.
class Bender {
 public:
  Bender(const std::vector<Point>& shape, double reach, double give, ImageSize size)
      : shape_(shape), across_(size.width, shape.size()), down_(size.height, shape.size()) {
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
    const MatrixView<const double> bumps{across_.data(), across_.cols(), across_.rows()};
    Eigen::ArrayXd places;
    Eigen::ArrayXd weights;
    Eigen::Array<Index, Eigen::Dynamic, 2> fixed(across_.rows(), 2);
    std::vector<std::uint32_t> sums(across_.rows());
    for (Index y = 0; y < down_.rows(); ++y) {
      const Point start = pose(Point(0, static_cast<double>(y))) + Point(1, 1) / 512.0;
      const auto place_along = [&](Index axis, double first, double step, Index length) {
        places = first + step * columns;
        weights = down_.row(y).transpose() * heights.col(axis).array();
        real_kernels<double>().add_rows(all_rows(bumps), weights.data(), 1, places.data());
        fixed.col(axis) = (places.max(0.0).min(static_cast<double>(length)) * 0x1p32).cast<Index>();
      };
      place_along(0, start.real(), pose.scale.real(), face.cols);
      place_along(1, start.imag(), pose.scale.imag(), face.rows);
      std::fill(sums.begin(), sums.end(), 32768);
      image_kernels().add_bilinear(all_rows(face), &fixed(0, 0), &fixed(0, 1), fixed.rows(), sums.data());
      out = std::transform(sums.begin(), sums.end(), out, [](std::uint32_t sum) { return sum >> 16; });
    }
  }

 private:
  const std::vector<Point>& shape_;
  Eigen::ArrayXXd across_;
  Eigen::ArrayXXd down_;
  Eigen::LLT<Eigen::MatrixXd> solver_;
};

}  // namespace lbpcore
