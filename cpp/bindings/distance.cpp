#include "bindings.hpp"

namespace lbpcore::bindings {
namespace {

template <typename Scalar>
py::array distances(const Array<Scalar>& a, const Array<Scalar>& b, Metric metric, const Execution& execution) {
  const MatrixView<const Scalar> left = matrix_view(a);
  const MatrixView<const Scalar> right = matrix_view(b);
  return adopt(without_gil([&] { return pairwise_distances(left, right, {metric, execution}); }));
}

template <typename Scalar>
py::tuple nearest(const Array<Scalar>& queries, const Array<Scalar>& gallery, Index count, Metric metric,
                  const Execution& execution) {
  const MatrixView<const Scalar> left = matrix_view(queries);
  const MatrixView<const Scalar> right = matrix_view(gallery);
  Neighbors<Scalar> found = without_gil([&] { return nearest_neighbors(left, right, count, {metric, execution}); });
  return py::make_tuple(adopt(std::move(found.distances)), adopt(std::move(found.indices)));
}

template <typename Scalar>
void bind_distances(py::module_& module) {
  using py::arg;
  module.def("pairwise_distances", &distances<Scalar>, arg("a").noconvert(), arg("b").noconvert(), arg("metric"),
             arg("execution"));
  module.def("nearest_neighbors", &nearest<Scalar>, arg("queries").noconvert(), arg("gallery").noconvert(),
             arg("count"), arg("metric"), arg("execution"));
}

}  // namespace

void bind_distance(py::module_& module) {
  py::enum_<Metric>(module, "Metric")
      .value("euclidean", Metric::euclidean)
      .value("l1", Metric::l1)
      .value("cosine", Metric::cosine)
      .value("correlation", Metric::correlation)
      .value("chi2", Metric::chi2)
      .value("intersection", Metric::intersection);
  bind_distances<float>(module);
  bind_distances<double>(module);
}

}  // namespace lbpcore::bindings
