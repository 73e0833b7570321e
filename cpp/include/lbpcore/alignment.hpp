/// Finding a face's landmarks, and warping it upright.
///
/// Points are (x, y), and the centre of the top left pixel is (0, 0).
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include "lbpcore/views.hpp"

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
/// uniform LBP(8, 1) codes in 3x3 cells around each point, and moves the points by a linear function of those.
struct LandmarkStage {
  int side = 0;  ///< Of the warped face.
  int cell = 0;  ///< Of each cell.
  /// A row for the x and for the y of each point, in units of the warped face's side. It has a column for each feature
  /// and a last one for the constant.
  MatrixView<const float> weights;
};

struct Landmarker {
  std::vector<Point> mean_shape;  ///< Within the unit square, which the warped face covers.
  std::vector<LandmarkStage> stages;
};

/// What a stage regresses on, with the constant 1 at the end. It does not read the stage's weights.
std::vector<float> landmark_features(MatrixView<const std::uint8_t> image, const std::vector<Point>& points,
                                     const std::vector<Point>& mean_shape, const LandmarkStage& stage);

/// Moves a first guess at the points onto the face.
std::vector<Point> find_landmarks(MatrixView<const std::uint8_t> image, std::vector<Point> points,
                                  const Landmarker& landmarker);

}  // namespace lbpcore
