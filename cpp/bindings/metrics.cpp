#include "bindings.hpp"

namespace lbpcore::bindings {
namespace {

using Ids = py::array_t<Index, py::array::c_style>;

/// The ROC's four columns, and the ranks.
template <typename Scalar>
py::tuple compare_all(const Array<Scalar>& queries, const Array<Scalar>& gallery, const Ids& query_ids,
                      const Ids& gallery_ids, bool exclude_self, Metric metric, const Execution& execution) {
  const LabelledRows<Scalar> left{matrix_view(queries), query_ids.data()};
  const LabelledRows<Scalar> right{matrix_view(gallery), gallery_ids.data()};
  const AllPairs result = without_gil([&] { return all_pairs(left, right, {exclude_self, execution, metric}); });
  const auto column = [&](auto member) {
    const auto* first = &(result.roc.front().*member);
    return py::array({result.roc.size()}, {sizeof(RocPoint)}, first);
  };
  return py::make_tuple(column(&RocPoint::threshold), column(&RocPoint::ceiling), column(&RocPoint::genuine),
                        column(&RocPoint::impostors), py::array(result.ranks.size(), result.ranks.data()));
}

template <typename Pixel>
py::array fidelity(const Array<Pixel>& originals, const Array<Pixel>& results, double peak, bool structural,
                   const Execution& execution) {
  const ImageBatch<const Pixel> first = image_batch(originals);
  const ImageBatch<const Pixel> second = image_batch(results);
  return adopt(without_gil([&] { return (structural ? ssim<Pixel> : psnr<Pixel>)(first, second, peak, execution); }),
               {first.count});
}

}  // namespace

void bind_metrics(py::module_& module) {
  using py::arg;
  const auto bind_all_pairs = [&](auto compare) {
    module.def("all_pairs", compare, arg("queries").noconvert(), arg("gallery").noconvert(), arg("query_ids"),
               arg("gallery_ids"), arg("exclude_self"), arg("metric"), arg("execution"));
  };
  bind_all_pairs(&compare_all<float>);
  bind_all_pairs(&compare_all<double>);
  for_each_pixel_type([&](auto pixel) {
    module.def("fidelity", &fidelity<decltype(pixel)>, arg("originals").noconvert(), arg("results").noconvert(),
               arg("peak"), arg("structural"), arg("execution"));
  });
}

}  // namespace lbpcore::bindings
