/// Hints for the cache.
#pragma once

#include <Eigen/Core>
#include <algorithm>

#include "lbpcore/views.hpp"

namespace lbpcore {

/// Starts to fetch values that will soon be read.
template <typename T>
void prefetch(const T* values, Index count) {
  for (Index at = 0; at < std::min<Index>(count, 768 / sizeof(T)); at += 64 / sizeof(T))
    Eigen::internal::prefetch(values + at);
}

}  // namespace lbpcore
