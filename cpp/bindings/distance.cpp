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

using Ids = py::array_t<Index, py::array::c_style>;

/// The ROC's four columns, and the counts of mated and identified queries.
template <typename Scalar>
py::tuple compare_all(const Array<Scalar>& queries, const Array<Scalar>& gallery, const Ids& query_ids,
                      const Ids& gallery_ids, bool exclude_self, const Execution& execution) {
  const LabelledRows<Scalar> left{matrix_view(queries), query_ids.data()};
  const LabelledRows<Scalar> right{matrix_view(gallery), gallery_ids.data()};
  const AllPairs result = without_gil([&] { return all_pairs(left, right, {exclude_self, execution}); });
  const auto column = [&](auto member) {
    const auto* first = &(result.roc.front().*member);
    return py::array({result.roc.size()}, {sizeof(RocPoint)}, first);
  };
  return py::make_tuple(column(&RocPoint::threshold), column(&RocPoint::ceiling), column(&RocPoint::genuine),
                        column(&RocPoint::impostors), result.mated, result.identified);
}

template <typename Scalar>
void bind_scalar(py::module_& module) {
  using py::arg;
  module.def("pairwise_distances", &distances<Scalar>, arg("a").noconvert(), arg("b").noconvert(), arg("metric"),
             arg("execution"));
  module.def("nearest_neighbors", &nearest<Scalar>, arg("queries").noconvert(), arg("gallery").noconvert(),
             arg("count"), arg("metric"), arg("execution"));
  module.def("all_pairs", &compare_all<Scalar>, arg("queries").noconvert(), arg("gallery").noconvert(),
             arg("query_ids"), arg("gallery_ids"), arg("exclude_self"), arg("execution"));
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
  bind_scalar<float>(module);
  bind_scalar<double>(module);
}

}  // namespace lbpcore::bindings
