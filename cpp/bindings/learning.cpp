#include <algorithm>
#include <optional>
#include <tuple>

#include "bindings.hpp"

namespace lbpcore::bindings {
namespace {

template <typename T>
Buffer<T> copy_of(const py::array_t<T, py::array::c_style | py::array::forcecast>& array) {
  Buffer<T> buffer(array.size());
  std::copy_n(array.data(), array.size(), buffer.data());
  return buffer;
}

template <typename Scalar>
py::tuple encode(const Array<Scalar>& signals, const Array<Scalar>& dictionary, const PursuitOptions& options) {
  const MatrixView<const Scalar> rows = matrix_view(signals);
  const MatrixView<const Scalar> atoms = matrix_view(dictionary);
  SparseCodes<Scalar> codes = without_gil([&] { return sparse_encode(rows, atoms, options); });
  const Index entries = codes.atoms.size();
  return py::make_tuple(adopt(std::move(codes.coefficients), {entries}), adopt(std::move(codes.atoms), {entries}),
                        adopt(std::move(codes.starts), {rows.rows + 1}));
}

template <typename Scalar>
py::array decode(const Array<Scalar>& dictionary, const py::array& coefficients, const py::array& indices,
                 const py::array& starts, Index atom_count, const Execution& execution) {
  const SparseCodes<Scalar> codes{atom_count, copy_of<Index>(starts), copy_of<std::int32_t>(indices),
                                  copy_of<Scalar>(coefficients)};
  const MatrixView<const Scalar> atoms = matrix_view(dictionary);
  return adopt(without_gil([&] { return sparse_decode(codes, atoms, execution); }));
}

/// A fit as Python keeps it: the dictionary, errors, whether it has converged, the atoms ahead, and the momentum.
template <typename Scalar>
using Fit = std::tuple<Array<Scalar>, std::vector<double>, bool, Array<Scalar>, double>;

template <typename Scalar>
KsvdResult<Scalar> from_python(const Fit<Scalar>& fit) {
  const auto matrix = [](const Array<Scalar>& array) {
    return Matrix<Scalar>{array.shape(0), array.shape(1), copy_of<Scalar>(array)};
  };
  const auto& [dictionary, errors, converged, ahead, momentum] = fit;
  return {matrix(dictionary), errors, converged, matrix(ahead), momentum};
}

template <typename Scalar>
py::tuple to_python(KsvdResult<Scalar> fit) {
  return py::make_tuple(adopt(std::move(fit.dictionary)), fit.errors, fit.converged, adopt(std::move(fit.ahead)),
                        fit.momentum);
}

template <typename Scalar>
py::tuple start(const Array<Scalar>& samples, Index atom_count, const std::optional<Array<Scalar>>& given,
                const KsvdOptions& options) {
  const MatrixView<const Scalar> rows = matrix_view(samples);
  const MatrixView<const Scalar> atoms =
      given ? matrix_view(*given) : MatrixView<const Scalar>{nullptr, atom_count, rows.cols};
  return to_python(without_gil([&] { return start_ksvd(rows, atoms, options); }));
}

template <typename Scalar>
py::tuple resume(const Array<Scalar>& samples, const Fit<Scalar>& earlier, const KsvdOptions& options) {
  const MatrixView<const Scalar> rows = matrix_view(samples);
  KsvdResult<Scalar> fit = from_python(earlier);
  without_gil([&] { resume_ksvd(rows, fit, options); });
  return to_python(std::move(fit));
}

template <typename Scalar>
py::array add_to_codes(const Array<Scalar>& block, const Array<Scalar>& dictionary, Array<Scalar> by_codes,
                       Array<Scalar> by_samples, const PursuitOptions& options) {
  const MatrixView<const Scalar> rows = matrix_view(block);
  const MatrixView<const Scalar> atoms = matrix_view(dictionary);
  const CodeSums<Scalar> sums{writable_view(by_codes), writable_view(by_samples)};
  return adopt(without_gil([&] { return add_code_sums(rows, atoms, sums, options); }), {rows.rows});
}

template <typename Scalar>
py::tuple update(const Array<Scalar>& by_codes, const Array<Scalar>& by_samples, Index count, double squared_error,
                 const Array<Scalar>& worst, const std::vector<double>& worst_errors, const Fit<Scalar>& earlier,
                 const KsvdOptions& options) {
  const CodeStatistics<Scalar> statistics{
      {matrix_view(by_codes), matrix_view(by_samples)}, count, squared_error, matrix_view(worst), worst_errors.data()};
  KsvdResult<Scalar> fit = from_python(earlier);
  without_gil([&] { update_ksvd(statistics, fit, options); });
  return to_python(std::move(fit));
}

template <typename Scalar>
void bind_coding(py::module_& module) {
  using py::arg;
  module.def("sparse_encode", &encode<Scalar>, arg("signals").noconvert(), arg("dictionary").noconvert(),
             arg("options"));
  module.def("sparse_decode", &decode<Scalar>, arg("dictionary").noconvert(), arg("coefficients"), arg("indices"),
             arg("starts"), arg("atom_count"), arg("execution"));
  module.def("start_ksvd", &start<Scalar>, arg("samples").noconvert(), arg("atom_count"), arg("start").noconvert(),
             arg("options"));
  module.def("resume_ksvd", &resume<Scalar>, arg("samples").noconvert(), arg("fit"), arg("options"));
  module.def("add_code_sums", &add_to_codes<Scalar>, arg("block").noconvert(), arg("atoms").noconvert(),
             arg("by_codes").noconvert(), arg("by_samples").noconvert(), arg("options"));
  module.def("update_ksvd", &update<Scalar>, arg("by_codes").noconvert(), arg("by_samples").noconvert(), arg("count"),
             arg("squared_error"), arg("worst").noconvert(), arg("worst_errors"), arg("fit"), arg("options"));
}

}  // namespace

void bind_learning(py::module_& module) {
  py::enum_<Selection>(module, "Selection")
      .value("correlation", Selection::correlation)
      .value("residual", Selection::residual);
  py::enum_<Gram>(module, "Gram")
      .value("auto", Gram::automatic)
      .value("always", Gram::always)
      .value("never", Gram::never);
  py::enum_<AtomUpdate>(module, "AtomUpdate")
      .value("approximate", AtomUpdate::approximate)
      .value("exact", AtomUpdate::exact);
  py::enum_<FirstAtoms>(module, "FirstAtoms")
      .value("residuals", FirstAtoms::residuals)
      .value("samples", FirstAtoms::samples);
  py::class_<PursuitOptions>(module, "PursuitOptions")
      .def(py::init<std::optional<Index>, std::optional<double>, Selection, Gram, Execution>(), py::keep_alive<1, 6>());
  py::class_<KsvdOptions>(module, "KsvdOptions")
      .def(py::init<PursuitOptions, Index, double, AtomUpdate, FirstAtoms, bool, std::uint64_t>(),
           py::keep_alive<1, 2>());
  module.def("ksvd_memory", &ksvd_memory);
  bind_coding<float>(module);
  bind_coding<double>(module);
}

}  // namespace lbpcore::bindings
