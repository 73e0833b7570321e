/// What all kernels share.
#pragma once

#include <cstdint>

#include "lbpcore/views.hpp"

namespace lbpcore::kernels {

/// Every level's vectors of pixels, panels of columns and groups of atoms divide this, so arrays are padded to it.
constexpr Index max_lanes = 64;

/// Some rows of a matrix: those in `indices`, or the first `count` where it is null.
template <typename T>
struct Rows {
  const T* data;
  Index stride;
  Index length;
  const std::int32_t* indices;
  Index count;
};

}  // namespace lbpcore::kernels
