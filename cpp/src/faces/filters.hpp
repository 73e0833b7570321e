/// The filtered copies of a face that are coded.
#pragma once

#include <Eigen/Core>

#include "lbpcore/face_template.hpp"

namespace lbpcore {

class Filtered {
 public:
  explicit Filtered(MatrixView<const std::uint8_t> face)
      : grey_(Eigen::Map<const Image<std::uint8_t>>(face.data, face.rows, face.cols).cast<float>()),
        once_(blurred(grey_)),
        twice_(blurred(once_)) {
    const Plane wide = padded(grey_);
    const auto [rows, cols] = std::pair(face.rows, face.cols);
    const Plane across = wide.leftCols(cols) + 2 * wide.middleCols(1, cols) + wide.rightCols(cols);
    const Plane rises = wide.rightCols(cols) - wide.leftCols(cols);
    slope_ = across.bottomRows(rows) - across.topRows(rows);
    edges_ = (32 * (slope_.square() + down(rises).square()).sqrt() + 0.5F).cast<int>().cast<float>();
  }

  /// Writes the image, and then its mirror image.
  void write(FaceFilter filter, std::uint16_t* out) const {
    Eigen::Map<Image<std::uint16_t>> both(out, 2 * grey_.rows(), grey_.cols());
    both.topRows(grey_.rows()) = levels(filter).cast<int>().cast<std::uint16_t>();
    both.bottomRows(grey_.rows()) = both.topRows(grey_.rows()).rowwise().reverse();
    // In a mirror, a slope to the right is one to the left.
    if (filter == FaceFilter::side_slope) both.bottomRows(grey_.rows()) = 65535 - both.bottomRows(grey_.rows());
  }

 private:
  template <typename T>
  using Image = Eigen::Array<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  using Plane = Image<float>;

  /// From 0 to 65535. Every sum is of whole numbers below 2^24, so it is exact.
  Plane levels(FaceFilter filter) const {
    if (filter == FaceFilter::slope) return slope_ + 32768;
    if (filter == FaceFilter::edges) return edges_;
    if (filter == FaceFilter::soft_edges) return blurred(blurred(edges_)) / 256;
    if (filter == FaceFilter::none) return grey_;
    if (filter == FaceFilter::spots) return 16 * once_ - twice_ + 32768;
    if (filter == FaceFilter::patches) return (4096 * once_ - blurred(blurred(twice_))) / 512 + 32768;
    const Plane tall = down(padded(twice_));
    return (tall.rightCols(grey_.cols()) - tall.leftCols(grey_.cols())) / 8 + 32768;
  }

  static Plane padded(const Plane& plane) {
    const auto [rows, cols] = std::pair(plane.rows(), plane.cols());
    Plane wide(rows + 2, cols + 2);
    wide.block(1, 1, rows, cols) = plane;
    wide.block(1, 0, rows, 1) = plane.col(0);
    wide.block(1, cols + 1, rows, 1) = plane.col(cols - 1);
    wide.row(0) = wide.row(1);
    wide.row(rows + 1) = wide.row(rows);
    return wide;
  }

  /// (1, 2, 1) down the columns of a padded plane.
  static Plane down(const Plane& tall) {
    const Index rows = tall.rows() - 2;
    return tall.topRows(rows) + 2 * tall.middleRows(1, rows) + tall.bottomRows(rows);
  }

  /// 16 times the blur.
  static Plane blurred(const Plane& plane) {
    const Plane tall = down(padded(plane));
    return tall.leftCols(plane.cols()) + 2 * tall.middleCols(1, plane.cols()) + tall.rightCols(plane.cols());
  }

  Plane grey_;
  Plane once_;
  Plane twice_;
  Plane slope_;
  Plane edges_;
};

}  // namespace lbpcore
