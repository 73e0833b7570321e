/// Non-owning views of the caller's memory. Strides count elements, not bytes.
#pragma once

#include <cstdint>
#include <type_traits>

namespace lbpcore {

using Index = std::int64_t;

/// A row-major matrix. Rows are samples or atoms.
template <typename T>
struct MatrixView {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index stride = cols;  ///< From one row to the next.

  T* row(Index index) const { return data + index * stride; }

  template <typename U, typename = std::enable_if_t<std::is_same_v<U, const T> && !std::is_const_v<T>>>
  operator MatrixView<U>() const {
    return {data, rows, cols, stride};
  }
};

/// A batch of single-channel images of one size.
template <typename T>
struct ImageBatch {
  T* data = nullptr;
  Index count = 0;
  Index height = 0;
  Index width = 0;
  Index row_stride = width;
  Index image_stride = height * row_stride;
  Index pixel_stride = 1;  ///< For input only. One channel of interleaved RGB has 3.

  T* row(Index image, Index y) const { return data + image * image_stride + y * row_stride; }

  template <typename U, typename = std::enable_if_t<std::is_same_v<U, const T> && !std::is_const_v<T>>>
  operator ImageBatch<U>() const {
    return {data, count, height, width, row_stride, image_stride, pixel_stride};
  }
};

}  // namespace lbpcore
