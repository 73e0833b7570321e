/// A face model's named arrays, and the bytes that hold them. docs/cpp.md gives the format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lbpcore/views.hpp"

namespace lbpcore {

struct ModelArray {
  std::vector<Index> shape;
  std::vector<float> values;  ///< In row-major order.
  bool is_integer = false;
  // NOLINTNEXTLINE(readability-redundant-member-init): the braces let an initialiser leave it out.
  std::vector<double> doubles{};  ///< The same values, if they came as float64. Points and thresholds need them.
  // NOLINTNEXTLINE(readability-redundant-member-init): the braces let an initialiser leave it out.
  std::vector<std::int8_t> bytes{};  ///< The same values, if they came as int8.
};

using ModelArrays = std::map<std::string, ModelArray>;

std::string to_bytes(const ModelArrays& arrays);
ModelArrays from_bytes(std::string_view bytes);

/// The array of this name, with a row for each entry of its leading axes. It must have `axes` axes.
MatrixView<const float> matrix_named(const ModelArrays& arrays, const std::string& name, std::size_t axes);

/// Its values in row-major order, as precisely as they are known.
std::vector<double> list_named(const ModelArrays& arrays, const std::string& name, std::size_t axes = 1);
double number_named(const ModelArrays& arrays, const std::string& name);

}  // namespace lbpcore
