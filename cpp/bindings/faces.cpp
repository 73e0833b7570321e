#include <pybind11/complex.h>

#include "bindings.hpp"
#include "model_arrays.hpp"

namespace lbpcore::bindings {
namespace {

using Image = Array<std::uint8_t>;
using Points = std::vector<Point>;

py::array features(const Image& array, const Points& points, const Points& mean_shape, int side, int cell,
                   const std::vector<Index>& anchors) {
  const MatrixView<const std::uint8_t> image = matrix_view(array);
  const std::vector<float> values =
      without_gil([&] { return landmark_features(image, points, mean_shape, {side, cell, {}, {}, anchors}); });
  return py::array_t<float>(static_cast<Index>(values.size()), values.data());
}

void bind_alignment(py::module_& module) {
  module.attr("ALIGNED_SIDE") = aligned_side;
  module.attr("ALIGNED_EYES") = std::pair(aligned_left_eye, aligned_right_eye);
  module.def("fit_similarity", [](const Points& from, const Points& to) {
    const Similarity fit = fit_similarity(from, to);
    return std::pair(fit.scale, fit.shift);
  });
  module.def("align_by_eyes", [](const Image& array, Point left, Point right) {
    const MatrixView<const std::uint8_t> image = matrix_view(array);
    return adopt(without_gil([&] { return align_by_eyes(image, left, right); }));
  });
  module.def("align_by_landmarks", [](const Image& array, const Points& points) {
    const MatrixView<const std::uint8_t> image = matrix_view(array);
    return adopt(without_gil([&] { return align_by_landmarks(image, points); }));
  });
  module.def("landmark_features", &features);
  bind_part<Landmarker>(module, "Landmarker", [](const ModelArrays& arrays) { return landmarker_in(arrays, ""); })
      .def("refine",
           [](const Owning<Landmarker>& self, const Image& array, const Points& points) {
             const MatrixView<const std::uint8_t> image = matrix_view(array);
             return without_gil([&] { return find_landmarks(image, points, self.part); });
           })
      .def("in_box", [](const Owning<Landmarker>& self, const Image& array, double x, double y, double width,
                        double height, double angle) {
        const MatrixView<const std::uint8_t> image = matrix_view(array);
        return without_gil([&] { return landmarks_in_box(image, {x, y, width, height, angle}, self.part); });
      });
}

py::array describe(const Image& array, const Owning<FaceDescriptor>& descriptor, const Execution& execution) {
  const ImageBatch<const std::uint8_t> faces = image_batch(array);
  return adopt(without_gil([&] { return face_features(faces, descriptor.part, execution); }));
}

py::array project(const Array<float>& array, const Owning<FaceProjection>& projection, const Execution& execution) {
  const MatrixView<const float> rows = matrix_view(array);
  return adopt(without_gil([&] { return project_features(rows, projection.part, execution); }));
}

py::array templates(const Image& array, const Owning<FaceDescriptor>& descriptor,
                    const Owning<FaceProjection>& projection, const Execution& execution) {
  const ImageBatch<const std::uint8_t> faces = image_batch(array);
  return adopt(without_gil([&] { return face_templates(faces, descriptor.part, projection.part, execution); }));
}

/// Each array as floats, with whether it holds integers.
py::dict arrays_in(std::string_view bytes) {
  py::dict named;
  for (const auto& [name, array] : from_bytes(bytes)) {
    const py::array values = array.doubles.empty() ? py::array(array.shape, array.values.data())
                                                   : py::array(array.shape, array.doubles.data());
    named[name.c_str()] = py::make_tuple(values, array.is_integer);
  }
  return named;
}

}  // namespace

void bind_faces(py::module_& module) {
  bind_alignment(module);
  py::enum_<FaceFilter>(module, "FaceFilter")
      .value("none", FaceFilter::none)
      .value("slope", FaceFilter::slope)
      .value("edges", FaceFilter::edges)
      .value("soft_edges", FaceFilter::soft_edges)
      .value("spots", FaceFilter::spots)
      .value("side_slope", FaceFilter::side_slope)
      .value("patches", FaceFilter::patches);
  bind_part(module, "FaceDescriptor", &descriptor_in);
  bind_part(module, "FaceProjection", &projection_in);
  module.def("face_templates", &templates);
  module.def("project_features", &project);
  module.def("model_to_bytes", [](const py::dict& named) { return py::bytes(to_bytes(model_arrays(named))); });
  module.def("model_from_bytes", &arrays_in);
  module.def("face_features", &describe);
}

}  // namespace lbpcore::bindings
