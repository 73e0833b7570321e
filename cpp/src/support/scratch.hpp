/// Working memory that grows on demand.
#pragma once

#include <algorithm>

#include "kernels/table.hpp"
#include "lbpcore/containers.hpp"

namespace lbpcore {

template <typename T>
class Scratch {
 public:
  /// Room for `count` elements and four vectors more, for kernels that work on whole ones. It keeps its contents
  /// unless it has to grow, and then starts as zeros.
  T* reserve(Index count) {
    if (const Index size = count + 4 * kernels::max_lanes / Index{sizeof(T)}; buffer_.size() < size) {
      buffer_ = Buffer<T>(size);
      std::fill(buffer_.begin(), buffer_.end(), T{0});
    }
    return buffer_.data();
  }

 private:
  Buffer<T> buffer_;
};

}  // namespace lbpcore
