#include <pybind11/complex.h>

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

Points landmarks(const Image& array, const Points& points, const Points& mean_shape,
                 const std::vector<std::tuple<int, int, Array<float>>>& stages) {
  const MatrixView<const std::uint8_t> image = matrix_view(array);
  Landmarker landmarker{mean_shape, {}};
  for (const auto& [side, cell, weights] : stages) landmarker.stages.push_back({side, cell, matrix_view(weights)});
  return without_gil([&] { return find_landmarks(image, points, landmarker); });
}

}  // namespace

void bind_alignment(py::module_& module) {
  module.def("fit_similarity", [](const Points& from, const Points& to) {
    const Similarity fit = fit_similarity(from, to);
    return std::pair(fit.scale, fit.shift);
  });
  module.def("warp", &warped);
  module.def("landmark_features", &features);
  module.def("find_landmarks", &landmarks);
}

}  // namespace lbpcore::bindings
