/// A face model's arrays, from a dict of NumPy arrays.
#pragma once

#include "bindings.hpp"
#include "faces/model_parts.hpp"

namespace lbpcore::bindings {

template <typename T>
std::vector<T> values_of(const py::array& given) {
  const auto array = given.cast<py::array_t<T, py::array::c_style | py::array::forcecast>>();
  return {array.data(), array.data() + array.size()};
}

inline ModelArrays model_arrays(const py::dict& named) {
  ModelArrays arrays;
  for (const auto& [name, value] : named) {
    const auto given = value.cast<py::array>();
    ModelArray& array = arrays[name.cast<std::string>()];
    array = {{given.shape(), given.shape() + given.ndim()}, values_of<float>(given), given.dtype().kind() != 'f'};
    if (!array.is_integer && given.itemsize() == sizeof(double)) array.doubles = values_of<double>(given);
    if (py::isinstance<py::array_t<std::int8_t>>(given)) array.bytes = values_of<std::int8_t>(given);
  }
  return arrays;
}

/// A part of a model, with the arrays that it views.
template <typename Part>
struct Owning {
  ModelArrays arrays;
  Part part;
};

/// A class whose constructor takes the arrays, in which `find` finds the part.
template <typename Part>
py::class_<Owning<Part>> bind_part(py::module_& module, const char* name, Part (*find)(const ModelArrays&)) {
  return py::class_<Owning<Part>>(module, name).def(py::init([find](const py::dict& named) {
    auto owning = std::make_unique<Owning<Part>>();
    owning->arrays = model_arrays(named);
    owning->part = find(owning->arrays);
    return owning;
  }));
}

}  // namespace lbpcore::bindings
