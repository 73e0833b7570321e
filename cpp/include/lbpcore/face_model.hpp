/// A whole face verifier, from the bytes of one file.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "lbpcore/face_template.hpp"
#include "lbpcore/verdict.hpp"

namespace lbpcore {

/// Its results equal those of Python's `FaceVerifier`. Copies share the weights, and any thread may use it.
class FaceModel {
 public:
  /// From the contents of the bundled verifier.lbpface, or of a file from `lbpcore export`. It keeps a copy.
  explicit FaceModel(std::string_view bytes);

  /// The face in a box of a grey photo, as `align_by_eyes` gives it.
  Matrix<std::uint8_t> align(MatrixView<const std::uint8_t> photo, FaceBox box) const;

  /// A row of norm 1 for each aligned face. The dot product of two is their score.
  Matrix<float> templates(ImageBatch<const std::uint8_t> aligned, const Execution& execution = {}) const;

  /// Whether two aligned faces show one person. By default, the rate is the one that the model was saved with.
  Decision verify(MatrixView<const std::uint8_t> first, MatrixView<const std::uint8_t> second,
                  std::optional<double> false_accept_rate = {}) const;

 private:
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

}  // namespace lbpcore
