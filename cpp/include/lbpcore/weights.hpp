/// The large matrices of a face model.
#pragma once

#include <cstdint>

#include "lbpcore/views.hpp"

namespace lbpcore {

/// A view of floats, or of signed bytes. Each weight is read once for a face, so bytes are several times quicker.
struct Weights : MatrixView<const float> {
  const std::int8_t* bytes = nullptr;  ///< If it is set, it takes the place of `data`.

  Weights() = default;
  Weights(const float* values, Index height, Index width) : MatrixView{values, height, width} {}
  Weights(MatrixView<const float> view) : MatrixView{view} {}
  Weights(MatrixView<float> view) : MatrixView(view) {}
  Weights(MatrixView<const std::int8_t> view)
      : MatrixView{nullptr, view.rows, view.cols, view.stride}, bytes(view.data) {}
};

}  // namespace lbpcore
