#include <optional>

#include "bindings.hpp"

namespace lbpcore::bindings {
namespace {

using Weights = std::optional<py::array_t<double, py::array::c_style>>;

KmeansOptions weighted(KmeansOptions options, const Weights& weights, Index rows) {
  if (weights && (weights->ndim() != 1 || weights->size() != rows)) {
    throw py::value_error("sample_weight must have one entry for each of the " + std::to_string(rows) + " samples");
  }
  options.weights = weights ? weights->data() : nullptr;
  return options;
}

template <typename Scalar>
py::tuple as_tuple(Clusters<Scalar> clusters) {
  const Index count = clusters.labels.size();
  return py::make_tuple(adopt(std::move(clusters.centroids)), adopt(std::move(clusters.labels), {count}),
                        clusters.inertia, clusters.iterations);
}

template <typename Scalar>
py::tuple cluster(const Array<Scalar>& samples, Index count, const std::optional<Array<Scalar>>& start,
                  const Weights& weights, const KmeansOptions& given) {
  const MatrixView<const Scalar> rows = matrix_view(samples);
  const MatrixView<const Scalar> first = start ? matrix_view(*start) : MatrixView<const Scalar>{};
  const KmeansOptions options = weighted(given, weights, rows.rows);
  return as_tuple(without_gil([&] { return start ? kmeans(rows, first, options) : kmeans(rows, count, options); }));
}

template <typename Scalar>
py::tuple assign(const Array<Scalar>& samples, const Array<Scalar>& centroids, const Weights& weights,
                 const KmeansOptions& given) {
  const MatrixView<const Scalar> rows = matrix_view(samples);
  const MatrixView<const Scalar> centres = matrix_view(centroids);
  const KmeansOptions options = weighted(given, weights, rows.rows);
  return as_tuple(without_gil([&] { return assign_clusters(rows, centres, options); }));
}

template <typename Scalar>
py::tuple add_to_clusters(const Array<Scalar>& block, const Array<Scalar>& centroids, Array<double> sums,
                          const Weights& weights, Metric metric, const Execution& execution) {
  const MatrixView<const Scalar> rows = matrix_view(block);
  const MatrixView<const Scalar> centres = matrix_view(centroids);
  const MatrixView<double> out = writable_view(sums);
  KmeansOptions options = weighted({}, weights, rows.rows);
  options.metric = metric;
  options.execution = execution;
  Assignments result = without_gil([&] { return add_cluster_sums(rows, centres, out, options); });
  return py::make_tuple(adopt(std::move(result.labels), {rows.rows}), adopt(std::move(result.costs), {rows.rows}));
}

/// `run_pass` gives the sums, the cost and the furthest samples. It does the heavy work, so the GIL stays held here.
template <typename Scalar>
py::tuple cluster_streamed(const Array<Scalar>& start, const py::function& run_pass, const KmeansOptions& options) {
  py::tuple found;
  const ClusterPass<Scalar> pass = [&](MatrixView<const Scalar> centroids, bool last) {
    found = py::tuple();
    found = run_pass(py::array_t<Scalar>({centroids.rows, centroids.cols}, centroids.data), last);
    return ClusterStatistics<Scalar>{matrix_view(found[0].cast<Array<double>>()), found[1].cast<double>(),
                                     matrix_view(found[2].cast<Array<Scalar>>())};
  };
  Clusters<Scalar> clusters = kmeans_streamed(matrix_view(start), pass, options);
  return py::make_tuple(adopt(std::move(clusters.centroids)), clusters.inertia, clusters.iterations);
}

template <typename Scalar>
void bind_clustering(py::module_& module) {
  using py::arg;
  module.def("kmeans", &cluster<Scalar>, arg("samples").noconvert(), arg("count"), arg("start").noconvert(),
             arg("weights"), arg("options"));
  module.def("add_cluster_sums", &add_to_clusters<Scalar>, arg("block").noconvert(), arg("centroids").noconvert(),
             arg("sums").noconvert(), arg("weights"), arg("metric"), arg("execution"));
  module.def("kmeans_streamed", &cluster_streamed<Scalar>, arg("start").noconvert(), arg("run_pass"), arg("options"));
  module.def("assign_clusters", &assign<Scalar>, arg("samples").noconvert(), arg("centroids").noconvert(),
             arg("weights"), arg("options"));
}

}  // namespace

void bind_kmeans(py::module_& module) {
  py::enum_<Seeding>(module, "Seeding")
      .value("k-means++", Seeding::plus_plus)
      .value("sample", Seeding::sample)
      .value("uniform", Seeding::uniform)
      .value("cluster", Seeding::cluster);
  py::class_<KmeansOptions>(module, "KmeansOptions")
      .def(py::init([](Metric metric, Seeding seeding, Index restarts, Index max_iterations, double tolerance,
                       std::uint64_t seed, const Execution& execution) {
             return KmeansOptions{metric, seeding, restarts, max_iterations, tolerance, nullptr, seed, execution};
           }),
           py::keep_alive<1, 8>());
  module.def("kmeans_memory", &kmeans_memory);
  module.attr("START_ROWS_PER_CLUSTER") = start_rows_per_cluster;
  bind_clustering<float>(module);
  bind_clustering<double>(module);
}

}  // namespace lbpcore::bindings
