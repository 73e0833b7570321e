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
};

/// The linear map from features to a template.
struct FaceProjection {
  /// The same number of rows for each cell, with a column for each of its bins.
  MatrixView<const float> cells;
  /// A row for each entry of the template, with a column for each row of `cells`, and a last one for the constant.
  MatrixView<const float> whole;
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
