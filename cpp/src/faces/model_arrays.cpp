// Every platform that the library builds for is little-endian, so numbers are copied as they lie in memory.
#include "faces/model_arrays.hpp"

#include <algorithm>
#include <cmath>

#include "support/check.hpp"

namespace lbpcore {
namespace {

constexpr std::string_view magic = "LBPFACE\n";
constexpr std::uint32_t format = 1;

enum class Type : std::uint8_t { int8, int32, float32, float64 };

/// 64-bit FNV-1a.
std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100000001b3;
  return hash;
}

template <typename T>
void put(std::string& bytes, T value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

Type smallest_type(const ModelArray& array) {
  if (!array.is_integer) return array.doubles.empty() ? Type::float32 : Type::float64;
  const auto fits = [](float value) { return std::abs(value) <= 127; };
  return std::all_of(array.values.begin(), array.values.end(), fits) ? Type::int8 : Type::int32;
}

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  bool at_end() const { return rest_.empty(); }

  std::string_view take(std::size_t size) {
    require(size <= rest_.size(), "the face model is damaged: it ends too soon");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <typename T>
  T number() {
    T value;
    take(sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
    return value;
  }

  ModelArray array() {
    const auto type = number<Type>();
    require(type <= Type::float64, "the face model is damaged: an array has an unknown type");
    ModelArray array{std::vector<Index>(number<std::uint8_t>()), {}, type <= Type::int32};
    double count = 1;
    for (Index& length : array.shape) {
      length = number<std::uint32_t>();
      count *= static_cast<double>(length);
    }
    require(count <= static_cast<double>(rest_.size()), "the face model is damaged: it ends too soon");
    const auto size = static_cast<std::size_t>(count);
    const auto keep = [&](const auto& stored) { array.values.assign(stored.begin(), stored.end()); };
    if (type == Type::int8) keep(array.bytes = values<std::int8_t>(size));
    if (type == Type::int32) keep(values<std::int32_t>(size));
    if (type == Type::float32) array.values = values<float>(size);
    if (type == Type::float64) keep(array.doubles = values<double>(size));
    return array;
  }

 private:
  template <typename T>
  std::vector<T> values(std::size_t count) {
    const std::string_view bytes = take(count * sizeof(T));
    std::vector<T> stored(count);
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(stored.data()));
    return stored;
  }

  std::string_view rest_;
};

}  // namespace

std::string to_bytes(const ModelArrays& arrays) {
  std::string bytes(magic);
  put(bytes, format);
  for (const auto& [name, array] : arrays) {
    const Type type = smallest_type(array);
    put(bytes, static_cast<std::uint8_t>(name.size()));
    bytes += name;
    put(bytes, type);
    put(bytes, static_cast<std::uint8_t>(array.shape.size()));
    for (const Index length : array.shape) put(bytes, static_cast<std::uint32_t>(length));
    for (const float value : array.values) {
      if (type == Type::int8) put(bytes, static_cast<std::int8_t>(value));
      if (type == Type::int32) put(bytes, static_cast<std::int32_t>(value));
      if (type == Type::float32) put(bytes, value);
    }
    for (const double value : array.doubles) put(bytes, value);
  }
  put(bytes, checksum(bytes));
  return bytes;
}

ModelArrays from_bytes(std::string_view bytes) {
  constexpr std::size_t sum_size = sizeof(std::uint64_t);
  require(bytes.size() >= magic.size() + sum_size && bytes.substr(0, magic.size()) == magic, "these ", bytes.size(),
          " bytes are not a face model; `lbpcore export` writes one");
  const std::string_view body = bytes.substr(0, bytes.size() - sum_size);
  Reader reader(body.substr(magic.size()));
  const auto found = reader.number<std::uint32_t>();
  require(found <= format, "the face model has format ", found, ", and this lbpcore reads up to ", format,
          "; upgrade it");
  require(Reader(bytes.substr(body.size())).number<std::uint64_t>() == checksum(body),
          "the face model is damaged: its checksum does not match");
  ModelArrays arrays;
  while (!reader.at_end()) {
    const std::string name(reader.take(reader.number<std::uint8_t>()));
    arrays[name] = reader.array();
  }
  return arrays;
}

MatrixView<const float> matrix_named(const ModelArrays& arrays, const std::string& name, std::size_t axes) {
  const auto found = arrays.find(name);
  require(found != arrays.end() && found->second.shape.size() == axes, "the face model has no ", name, " with ", axes,
          " axes");
  const ModelArray& array = found->second;
  const Index columns = array.shape.empty() ? 1 : array.shape.back();
  return {array.values.data(), columns > 0 ? static_cast<Index>(array.values.size()) / columns : 0, columns};
}

std::vector<double> list_named(const ModelArrays& arrays, const std::string& name, std::size_t axes) {
  const MatrixView<const float> matrix = matrix_named(arrays, name, axes);
  const std::vector<double>& doubles = arrays.at(name).doubles;
  return doubles.empty() ? std::vector<double>(matrix.data, matrix.row(matrix.rows)) : doubles;
}

double number_named(const ModelArrays& arrays, const std::string& name) {
  const std::vector<double> list = list_named(arrays, name);
  require(list.size() == 1, "the face model's ", name, " must be one number");
  return list[0];
}

}  // namespace lbpcore
