/// The type of array arguments. pybind11's own allocates an empty array for each argument of each overload that it
/// tries, and asks NumPy how types cast, which takes longer than a small call's work.
#pragma once

#include <pybind11/numpy.h>

namespace lbpcore::bindings {

namespace py = pybind11;

/// Any strides are accepted. It is null until it is loaded.
template <typename T>
struct Array : py::array_t<T, 0> {
  explicit Array(py::handle array = {}) : py::array_t<T, 0>(array, py::object::borrowed_t{}) {}
};

}  // namespace lbpcore::bindings

template <typename T>
struct pybind11::detail::pyobject_caster<lbpcore::bindings::Array<T>> {
  using Plain = array_t<T, 0>;
  PYBIND11_TYPE_CASTER(lbpcore::bindings::Array<T>, handle_type_name<Plain>::name);

  bool load(handle source, bool convert) {
    if (isinstance<array>(source) && reinterpret_borrow<array>(source).itemsize() == sizeof(T) &&
        isinstance<Plain>(source)) {
      value = lbpcore::bindings::Array<T>(source);
    } else if (convert) {
      value = lbpcore::bindings::Array<T>(Plain::ensure(source));
    }
    return static_cast<bool>(value);
  }
};
