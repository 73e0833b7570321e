#include <algorithm>
#include <optional>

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

template <typename Scalar>
py::tuple learn(const Array<Scalar>& samples, Index atom_count, const std::optional<Array<Scalar>>& start,
                const KsvdOptions& options) {
  const MatrixView<const Scalar> rows = matrix_view(samples);
  const MatrixView<const Scalar> atoms = start ? matrix_view(*start) : MatrixView<const Scalar>{};
  KsvdResult<Scalar> result =
      without_gil([&] { return start ? ksvd(rows, atoms, options) : ksvd(rows, atom_count, options); });
  return py::make_tuple(adopt(std::move(result.dictionary)), result.errors, result.converged);
}

template <typename Scalar>
void bind_scalar(py::module_& module) {
  using py::arg;
  module.def("sparse_encode", &encode<Scalar>, arg("signals").noconvert(), arg("dictionary").noconvert(),
             arg("options"));
  module.def("sparse_decode", &decode<Scalar>, arg("dictionary").noconvert(), arg("coefficients"), arg("indices"),
             arg("starts"), arg("atom_count"), arg("execution"));
  module.def("ksvd", &learn<Scalar>, arg("samples").noconvert(), arg("atom_count"), arg("start").noconvert(),
             arg("options"));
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
  bind_scalar<float>(module);
  bind_scalar<double>(module);
}

}  // namespace lbpcore::bindings
