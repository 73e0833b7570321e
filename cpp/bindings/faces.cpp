#include <pybind11/complex.h>

#include <array>
#include <tuple>

#include "bindings.hpp"

namespace lbpcore::bindings {
namespace {

using Image = Array<std::uint8_t>;
using Points = std::vector<Point>;

py::array warped(const Image& array, Point scale, Point shift, Index side) {
  const MatrixView<const std::uint8_t> image = matrix_view(array);
  Matrix<std::uint8_t> out{side, side};
  without_gil([&] { warp(image, {scale, shift}, {out.values.data(), side, side}); });
  return adopt(std::move(out));
}

py::array features(const Image& array, const Points& points, const Points& mean_shape, int side, int cell) {
  const MatrixView<const std::uint8_t> image = matrix_view(array);
  const std::vector<float> values =
      without_gil([&] { return landmark_features(image, points, mean_shape, {side, cell, {}}); });
  return py::array_t<float>(static_cast<Index>(values.size()), values.data());
}

using Stages = std::vector<std::tuple<int, int, Array<float>>>;

Landmarker landmarker_of(const Points& mean_shape, const Stages& stages) {
  Landmarker landmarker{mean_shape, {}};
  for (const auto& [side, cell, weights] : stages) landmarker.stages.push_back({side, cell, matrix_view(weights)});
  return landmarker;
}

Points landmarks(const Image& array, const Points& points, const Points& mean_shape, const Stages& stages) {
  const MatrixView<const std::uint8_t> image = matrix_view(array);
  const Landmarker landmarker = landmarker_of(mean_shape, stages);
  return without_gil([&] { return find_landmarks(image, points, landmarker); });
}

/// It keeps the arrays that its landmarker views.
struct OwningDescriptor : FaceDescriptor {
  Stages stages;
};

OwningDescriptor descriptor_of(const Points& mean_shape, const Stages& stages, const Points& shape, double reach,
                               const std::vector<std::pair<FaceFilter, double>>& channels,
                               const std::vector<std::array<Index, 4>>& cells) {
  OwningDescriptor descriptor{{landmarker_of(mean_shape, stages), shape, reach, {}, {}}, stages};
  for (const auto& [filter, radius] : channels) descriptor.channels.push_back({filter, radius});
  for (const auto& [x, y, width, height] : cells) descriptor.cells.push_back({x, y, width, height});
  return descriptor;
}

py::array describe(const Image& array, const OwningDescriptor& descriptor, const Execution& execution) {
  const ImageBatch<const std::uint8_t> faces = image_batch(array);
  return adopt(without_gil([&] { return face_features(faces, descriptor, execution); }));
}

py::array project(const Array<float>& array, const Array<float>& cells, const Array<float>& whole,
                  const Execution& execution) {
  const MatrixView<const float> rows = matrix_view(array);
  const FaceProjection projection{matrix_view(cells), matrix_view(whole)};
  return adopt(without_gil([&] { return project_features(rows, projection, execution); }));
}

py::array templates(const Image& array, const OwningDescriptor& descriptor, const Array<float>& cells,
                    const Array<float>& whole, const Execution& execution) {
  const ImageBatch<const std::uint8_t> faces = image_batch(array);
  const FaceProjection projection{matrix_view(cells), matrix_view(whole)};
  return adopt(without_gil([&] { return face_templates(faces, descriptor, projection, execution); }));
}

}  // namespace

void bind_faces(py::module_& module) {
  module.def("fit_similarity", [](const Points& from, const Points& to) {
    const Similarity fit = fit_similarity(from, to);
    return std::pair(fit.scale, fit.shift);
  });
  module.def("warp", &warped);
  module.def("landmark_features", &features);
  module.def("find_landmarks", &landmarks);
  py::enum_<FaceFilter>(module, "FaceFilter")
      .value("none", FaceFilter::none)
      .value("slope", FaceFilter::slope)
      .value("edges", FaceFilter::edges)
      .value("soft_edges", FaceFilter::soft_edges)
      .value("spots", FaceFilter::spots);
  py::class_<OwningDescriptor>(module, "FaceDescriptor").def(py::init(&descriptor_of));
  module.def("face_features", &describe);
  module.def("project_features", &project);
  module.def("face_templates", &templates);
}

}  // namespace lbpcore::bindings
