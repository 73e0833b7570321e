#include "lbpcore/face_model.hpp"

#include <algorithm>
#include <numeric>

#include "faces/model_parts.hpp"
#include "support/check.hpp"

namespace lbpcore {

struct FaceModel::Parts {
  ModelArrays arrays;
  /// A model that an earlier release trained has a landmarker that is only for its templates.
  Landmarker aligner = landmarker_in(arrays, arrays.count("aligner.weights") > 0 ? "aligner." : "landmarker_.");
  FaceDescriptor descriptor = descriptor_in(arrays);
  FaceProjection projection = projection_in(arrays);
  std::optional<Calibration> calibration =
      arrays.count("calibration_.weights") > 0 ? std::optional(calibration_in(arrays)) : std::nullopt;

  explicit Parts(std::string_view bytes) : arrays(from_bytes(bytes)) {}
};

FaceModel::FaceModel(std::string_view bytes) : parts_(std::make_shared<Parts>(bytes)) {
  require(!parts_->calibration || parts_->calibration->broad.cols == parts_->projection.whole.rows,
          "the face model's calibration does not fit its templates");
}

Matrix<std::uint8_t> FaceModel::align(MatrixView<const std::uint8_t> photo, FaceBox box) const {
  return align_by_landmarks(photo, landmarks_in_box(photo, box, parts_->aligner));
}

Matrix<float> FaceModel::templates(ImageBatch<const std::uint8_t> aligned, const Execution& execution) const {
  return face_templates(aligned, parts_->descriptor, parts_->projection, execution);
}

Decision FaceModel::verify(MatrixView<const std::uint8_t> first, MatrixView<const std::uint8_t> second,
                           std::optional<double> false_accept_rate) const {
  const ModelArrays& arrays = parts_->arrays;
  const std::optional<Calibration>& calibration = parts_->calibration;
  require(arrays.count("threshold_") > 0, "this model has no threshold: fit it with pairs, or calibrate it");
  require(calibration || !false_accept_rate, "this model is not calibrated, so it takes no false-accept rate");
  VerdictOptions options{number_named(arrays, "threshold_")};
  if (calibration) options.false_accept_rate = false_accept_rate.value_or(number_named(arrays, "calibration_.far"));
  Evidence a{nullptr, conditions_of(first)};
  Evidence b{nullptr, conditions_of(second)};
  const Matrix<float> template_a = templates({first.data, 1, first.rows, first.cols, first.stride});
  const Matrix<float> template_b = templates({second.data, 1, second.rows, second.cols, second.stride});
  a.face_template = template_a.row(0);
  b.face_template = template_b.row(0);
  const double score = std::inner_product(template_a.row(0), template_a.row(1), template_b.row(0), 0.0);
  return decide(std::clamp(score, -1.0, 1.0), a, b, calibration ? &*calibration : nullptr, options);
}

}  // namespace lbpcore
