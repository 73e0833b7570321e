/// What the binding files share. The Python layer has already given arrays their types and layout.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <memory>
#include <vector>

#include "array.hpp"
#include "lbpcore/lbpcore.hpp"

namespace lbpcore::bindings {

void bind_faces(py::module_& module);
void bind_distance(py::module_& module);
void bind_execution(py::module_& module);
void bind_histogram(py::module_& module);
void bind_inversion(py::module_& module);
void bind_kmeans(py::module_& module);
void bind_lbp(py::module_& module);
void bind_learning(py::module_& module);
void bind_metrics(py::module_& module);
void bind_numbers(py::module_& module);
void bind_verdict(py::module_& module);

/// The distance in elements along `axis`.
template <typename T>
Index stride_of(const Array<T>& array, int axis) {
  return array.strides(axis) / static_cast<Index>(sizeof(T));
}

template <typename T>
MatrixView<const T> matrix_view(const Array<T>& array) {
  if (array.ndim() != 2 || (array.size() > 0 && array.shape(1) > 1 && stride_of(array, 1) != 1)) {
    throw py::value_error("expected two axes and contiguous rows");
  }
  return {array.data(), array.shape(0), array.shape(1), stride_of(array, 0)};
}

template <typename T>
MatrixView<T> writable_view(Array<T>& array) {
  const MatrixView<const T> view = matrix_view(array);
  return {array.mutable_data(), view.rows, view.cols, view.stride};
}

template <typename T>
ImageBatch<const T> image_batch(const Array<T>& array) {
  if (array.ndim() != 3) throw py::value_error("expected three axes");
  return {array.data(),
          array.shape(0),
          array.shape(1),
          array.shape(2),
          stride_of(array, 1),
          stride_of(array, 0),
          array.shape(2) > 1 && array.size() > 0 ? stride_of(array, 2) : 1};
}

/// Calls `bind` with a zero of each pixel type.
template <typename Bind>
void for_each_pixel_type(const Bind& bind) {
  bind(std::uint8_t{});
  bind(std::uint16_t{});
  bind(float{});
  bind(double{});
}

/// An array that takes over `buffer`.
template <typename T>
py::array_t<T> adopt(Buffer<T> buffer, const std::vector<Index>& shape) {
  auto owned = std::make_unique<Buffer<T>>(std::move(buffer));
  const py::capsule owner(owned.get(), [](void* pointer) { delete static_cast<Buffer<T>*>(pointer); });
  return py::array_t<T>(shape, owned.release()->data(), owner);
}

template <typename T>
py::array_t<T> adopt(Matrix<T> matrix) {
  return adopt(std::move(matrix.values), {matrix.rows, matrix.cols});
}

/// Calls `work()` while other Python threads run.
template <typename Work>
auto without_gil(const Work& work) {
  const py::gil_scoped_release released;
  return work();
}

/// A new array of images, which `fill` writes without the GIL.
template <typename Out, typename Fill>
py::array filled(Index count, ImageSize size, const Execution& execution, const Fill& fill) {
  require_memory(static_cast<double>(count * size.height * size.width) * sizeof(Out), "the array of results",
                 execution);
  py::array_t<Out> codes({count, size.height, size.width});
  const ImageBatch<Out> out{codes.mutable_data(), count, size.height, size.width};
  without_gil([&] { fill(out); });
  return std::move(codes);
}

}  // namespace lbpcore::bindings
