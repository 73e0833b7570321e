/// From aligned faces to templates, whose dot product is their similarity. A model is plain arrays, which the caller
/// owns.
#pragma once

#include <cstdint>
#include <vector>

#include "lbpcore/alignment.hpp"
#include "lbpcore/histogram.hpp"

namespace lbpcore {

/// How a face is described. Its landmarks are found, it is bent smoothly so that they lie at `shape`, and each cell
/// gets the root histograms of uniform circular LBP codes. Those of the mirror image are added, so the cells need only
/// cover one half.
struct FaceDescriptor {
  Landmarker landmarker;
  std::vector<Point> shape;   ///< In the aligned face's pixels. It is also the landmarker's first guess.
  double reach = 0;           ///< The sigma, in pixels, over which a landmark drags the face along.
  std::vector<double> radii;  ///< Of circles of 8 points, which have 59 bins each.
  std::vector<Region> cells;
};

/// The linear map from features to a template.
struct FaceProjection {
  /// The same number of rows for each cell, with a column for each of its bins.
  MatrixView<const float> cells;
  /// A row for each entry of the template, with a column for each row of `cells`, and a last one for the constant.
  MatrixView<const float> whole;
};

/// A row for each face: for each cell, its histograms for each radius. Progress counts faces.
Matrix<float> face_features(ImageBatch<const std::uint8_t> aligned, const FaceDescriptor& descriptor,
                            const Execution& execution = {});

/// A row of norm 1 for each row of features.
Matrix<float> project_features(MatrixView<const float> features, const FaceProjection& projection,
                               const Execution& execution = {});

/// Both steps, without storing the features. A template does not depend on the threads or on the other faces.
Matrix<float> face_templates(ImageBatch<const std::uint8_t> aligned, const FaceDescriptor& descriptor,
                             const FaceProjection& projection, const Execution& execution = {});

}  // namespace lbpcore
