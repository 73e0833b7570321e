/// The containers that results come in. Their memory is allocated and freed inside the library, so the
/// caller's compiler flags do not matter.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

#include "lbpcore/views.hpp"

namespace lbpcore {

namespace detail {
void* allocate(std::size_t bytes);
struct Release {
  void operator()(void* memory) const noexcept;
};
}  // namespace detail

/// A move-only array, aligned to 64 bytes. Its elements start uninitialised.
template <typename T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(Index size)
      : data_(static_cast<T*>(detail::allocate(static_cast<std::size_t>(size) * sizeof(T)))), size_(size) {}

  Index size() const { return data_ ? size_ : 0; }
  T* data() { return data_.get(); }
  const T* data() const { return data_.get(); }
  T& operator[](Index index) { return data()[index]; }
  const T& operator[](Index index) const { return data()[index]; }
  T* begin() { return data(); }
  T* end() { return data() + size(); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size(); }

 private:
  std::unique_ptr<T, detail::Release> data_;
  Index size_ = 0;
};

/// A dense row-major matrix without padding.
template <typename T>
struct Matrix {
  Index rows = 0;
  Index cols = 0;
  Buffer<T> values = Buffer<T>(rows * cols);

  T* row(Index index) { return values.data() + index * cols; }
  const T* row(Index index) const { return values.data() + index * cols; }
  MatrixView<const T> view() const { return {values.data(), rows, cols}; }
};

}  // namespace lbpcore
