/// Necklaces: the codes that are the least of their own rotations.
#pragma once

#include <cstdint>

#include "lbpcore/views.hpp"

namespace lbpcore {

Index count_necklaces(int bits);

/// The index that `CodeKernels::relabel` ranks necklaces by. It takes 2^(bits - 4) bytes, and is built once.
const std::uint64_t* necklace_ranks(int bits);

}  // namespace lbpcore
