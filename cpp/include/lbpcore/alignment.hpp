/// Finding a face's landmarks, and warping it upright.
///
/// Points are (x, y), and the centre of the top left pixel is (0, 0).
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include "lbpcore/containers.hpp"
#include "lbpcore/weights.hpp"

namespace lbpcore {

/// x + iy, so that a multiplication turns and scales.
using Point = std::complex<double>;

/// The map from p to scale * p + shift.
struct Similarity {
  Point scale = 1;
  Point shift = 0;

  Point operator()(Point point) const { return scale * point + shift; }
};

/// The similarity that takes `from` closest to `to`, by least squares.
Similarity fit_similarity(const std::vector<Point>& from, const std::vector<Point>& to);

/// Fills `out` with the image's values at `to_image(pixel)`, interpolated bilinearly. Where that shrinks the image,
/// each pixel averages several samples. The image's edge repeats outwards.
void warp(MatrixView<const std::uint8_t> image, Similarity to_image, MatrixView<std::uint8_t> out);

/// One step of a cascade. It warps the face so that its points lie near the mean shape, takes the root histograms of
/// uniform LBP(8, 1) codes in 3x3 cells around each anchor, and moves all the points by a linear function of those.
struct LandmarkStage {
  int side = 0;  ///< Of the warped face.
  int cell = 0;  ///< Of each cell.
  /// A row for each mode. It has a column for each feature and a last one for the constant.
  Weights weights;
  /// A row for each mode, with the x and the y by which it moves each point, in units of the warped face's side.
  /// Without any, each x and each y is a mode.
  MatrixView<const float> modes{};
  // NOLINTNEXTLINE(readability-redundant-member-init): the braces let an initialiser leave it out.
  std::vector<Index> anchors{};  ///< Indices of points. Without any, every point is an anchor.
};

/// Its first four points are the corners of the eyes, from the picture's left to its right.
struct Landmarker {
  std::vector<Point> mean_shape;  ///< Within the unit square, which the warped face covers.
  std::vector<LandmarkStage> stages;
  // NOLINTNEXTLINE(readability-redundant-member-init): the braces let an initialiser leave it out.
  std::vector<Point> box_shape{};  ///< The first guess, from a box's centre and in units of the root of its area.
};

/// Where a detector found a face: from about the brows to the chin.
struct FaceBox {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;
  double angle = 0;  ///< Roughly how far the face and its box are rotated clockwise about the centre, in degrees.
};

/// What a stage regresses on, with the constant 1 at the end. It does not read the stage's weights or modes.
std::vector<float> landmark_features(MatrixView<const std::uint8_t> image, const std::vector<Point>& points,
                                     const std::vector<Point>& mean_shape, const LandmarkStage& stage);

/// Moves a first guess at the points onto the face.
std::vector<Point> find_landmarks(MatrixView<const std::uint8_t> image, std::vector<Point> points,
                                  const Landmarker& landmarker);

/// The landmarks of the face in a box. It tries several first guesses, so it matters little which detector drew that.
std::vector<Point> landmarks_in_box(MatrixView<const std::uint8_t> image, FaceBox box, const Landmarker& landmarker);

constexpr Index aligned_side = 128;
constexpr Point aligned_left_eye{41.5, 48};
constexpr Point aligned_right_eye{85.5, 48};

/// The face with these eyes' centres, the picture's left one first, warped so that they lie in their aligned places.
/// A pixel beyond the image's edge is 0, and every other is at least 1.
Matrix<std::uint8_t> align_by_eyes(MatrixView<const std::uint8_t> image, Point left_eye, Point right_eye);

/// `align_by_eyes`, with each eye's centre midway between its corners.
Matrix<std::uint8_t> align_by_landmarks(MatrixView<const std::uint8_t> image, const std::vector<Point>& landmarks);

}  // namespace lbpcore
