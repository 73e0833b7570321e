#include <cstring>

#include "bindings.hpp"
#include "model_arrays.hpp"

namespace lbpcore::bindings {
namespace {

constexpr Index conditions_length = sizeof(Conditions) / sizeof(float);

/// A row of floats for each face, which starts with its flaws.
py::array condition_rows(const Array<std::uint8_t>& array) {
  const ImageBatch<const std::uint8_t> faces = image_batch(array);
  Matrix<float> rows{faces.count, conditions_length};
  without_gil([&] {
    for (Index i = 0; i < faces.count; ++i) {
      const Conditions found = conditions_of({faces.row(i, 0), faces.height, faces.width, faces.row_stride});
      std::memcpy(rows.row(i), &found, sizeof found);
    }
  });
  return adopt(std::move(rows));
}

/// Without rows of conditions, the photos count as good, and as sharing no backdrop.
std::vector<Evidence> evidence_of(const Array<float>& templates, const std::optional<Array<float>>& conditions,
                                  const Calibration* calibration) {
  const MatrixView<const float> rows = matrix_view(templates);
  const MatrixView<const float> known = conditions ? matrix_view(*conditions) : MatrixView<const float>{};
  if ((calibration != nullptr && rows.cols != calibration->broad.cols) ||
      (conditions && (known.rows != rows.rows || known.cols != conditions_length)))
    throw py::value_error("the templates and conditions do not fit the calibration");
  std::vector<Evidence> faces(rows.rows);
  for (Index i = 0; i < rows.rows; ++i) {
    faces[i].face_template = rows.row(i);
    if (conditions) std::memcpy(static_cast<void*>(&faces[i].conditions), known.row(i), sizeof(Conditions));
  }
  return faces;
}

py::array cue_rows(const Owning<Calibration>& calibration, const Array<float>& templates,
                   const std::optional<Array<float>>& conditions, const Array<Index>& indices) {
  const std::vector<Evidence> faces = evidence_of(templates, conditions, &calibration.part);
  const MatrixView<const Index> pairs = matrix_view(indices);
  if (pairs.cols != 2) throw py::value_error("expected pairs");
  Matrix<double> rows{pairs.rows, std::tuple_size_v<Cues>};
  without_gil([&] {
    for (Index i = 0; i < pairs.rows; ++i) {
      const Cues cues = cues_of(faces.at(pairs.row(i)[0]), faces.at(pairs.row(i)[1]), calibration.part);
      std::copy(cues.begin(), cues.end(), rows.row(i));
    }
  });
  return adopt(std::move(rows));
}

std::vector<double> thresholds(const Owning<Calibration>& calibration, const std::vector<Cues>& pairs, double rate) {
  std::vector<double> each;
  each.reserve(pairs.size());
  for (const Cues& cues : pairs) each.push_back(threshold_for(cues, calibration.part, rate));
  return each;
}

py::tuple decision(double score, const Array<float>& templates, const Array<float>& conditions,
                   const Owning<Calibration>* owner, double least_score, double rate) {
  const Calibration* calibration = owner != nullptr ? &owner->part : nullptr;
  const std::vector<Evidence> faces = evidence_of(templates, conditions, calibration);
  const Decision made = decide(score, faces.at(0), faces.at(1), calibration, {least_score, rate});
  return py::make_tuple(to_string(made.verdict), made.reason, made.threshold, made.false_accept_rate);
}

}  // namespace

void bind_verdict(py::module_& module) {
  module.attr("FLAWS") = Conditions().flaws.size();
  module.def("face_conditions", &condition_rows);
  module.def("rate_at", [](const std::vector<double>& levels, const std::vector<double>& log_rates, double level) {
    return RateCurve{levels, log_rates}.rate_at(level);
  });
  module.def("level_at", [](const std::vector<double>& levels, const std::vector<double>& log_rates, double rate) {
    return RateCurve{levels, log_rates}.level_at(rate);
  });
  bind_part(module, "Calibration", &calibration_in).def("cues", &cue_rows).def("thresholds", &thresholds);
  module.def("decide", &decision);
}

}  // namespace lbpcore::bindings
