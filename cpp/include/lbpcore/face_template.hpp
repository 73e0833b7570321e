/// From aligned faces to templates, whose dot product is their similarity. A model is plain arrays, which the caller
/// owns.
#pragma once

#include <cstdint>
#include <vector>

#include "lbpcore/alignment.hpp"
#include "lbpcore/histogram.hpp"

namespace lbpcore {

/// What is coded. A blur is the 3x3 binomial one, and edges repeat.
enum class FaceFilter : std::uint8_t {
  none,
  slope,       ///< Sobel's downward derivative.
  edges,       ///< The length of Sobel's gradient, in steps of 1/32.
  soft_edges,  ///< That, blurred twice and rounded down to those steps.
  spots,       ///< The face blurred once, less the face blurred twice.
  side_slope,  ///< Sobel's rightward derivative of the face blurred twice, in steps of 1/32.
  patches,     ///< The face blurred once, less the face blurred four times, in steps of 1/128.
};

/// Uniform LBP codes of 8 points on a circle, which have 59 bins.
struct FaceChannel {
  FaceFilter filter = FaceFilter::none;
  double radius = 1;
};

/// How a face is described. Its landmarks are found, it is bent smoothly so that they lie at `shape`, and each cell
/// gets a root histogram for each channel. Those of the mirror image are added, so the cells need only cover one half.
struct FaceDescriptor {
  Landmarker landmarker;
  std::vector<Point> shape;  ///< In the aligned face's pixels. It is also the landmarker's first guess.
  double reach = 0;          ///< The sigma, in pixels, over which a landmark drags the face along.
  std::vector<FaceChannel> channels;
  std::vector<Region> cells;
  double give = 0.03;  ///< Landmarks are not exact, so the larger this is, the less closely the bend follows them.
  /// If there are any, a weight for the x of each landmark. The weighted sum of their distances from `shape` is the log
  /// odds by which the left half counts more than the right, so that a turned head is described by its nearer half.
  // NOLINTNEXTLINE(readability-redundant-member-init): the braces let an initialiser leave it out.
  std::vector<double> turn{};
  /// Whether a pixel of 0 lies beyond the photo's edge. A cell that has many is left to its mirror image, and if that
  /// has many too, its features are 0.
  bool skips_black = false;
};

/// The map from features to a template. It is linear, until the template is scaled to norm 1.
struct FaceProjection {
  /// The same number of rows for each cell, with a column for each of its bins.
  Weights cells;
  /// A row for each entry of the template, with a column for each row of `cells`, and a last one for the constant.
  Weights whole;
  /// If it has rows, one for each cell: what stands in for the result of `cells` where the features are 0.
  MatrixView<const float> usual{};
  /// If it has a row, that holds the constants, and `whole` has no column for them.
  MatrixView<const float> constants{};
};

/// A row for each face: for each cell, its histograms for each channel. Progress counts faces.
Matrix<float> face_features(ImageBatch<const std::uint8_t> aligned, const FaceDescriptor& descriptor,
                            const Execution& execution = {});

/// A row of norm 1 for each row of features.
Matrix<float> project_features(MatrixView<const float> features, const FaceProjection& projection,
                               const Execution& execution = {});

/// Both steps, without storing the features. A template does not depend on the threads or on the other faces.
Matrix<float> face_templates(ImageBatch<const std::uint8_t> aligned, const FaceDescriptor& descriptor,
                             const FaceProjection& projection, const Execution& execution = {});

}  // namespace lbpcore
