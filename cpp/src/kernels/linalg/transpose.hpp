/// Turns rows into columns.
#pragma once

#include <cstring>

#include "kernels/linalg/rows.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

/// It only moves bits, so it serves 32-bit integers too. The last square of each side overlaps the one before.
template <typename T>
void transpose(const Rows<T>& given, T* out, Index stride) {
  using V = Vector<T>;
  const Rows<T> rows = given;
  // A few columns beyond the last whole square are quicker one by one.
  const Index rest = rows.length % V::lanes;
  const Index squared =
      rows.count < V::lanes || rows.length < V::lanes ? 0 : rows.length - (4 * rest <= V::lanes ? rest : 0);
  const auto square = [&](Index first, Index column) LBPCORE_INLINE_LAMBDA {
    eigen::PacketBlock<typename V::Packet, V::lanes> block;
    LBPCORE_UNROLL
    for (int r = 0; r < V::lanes; ++r) block.packet[r] = V::load(row_at(rows, first + r) + column).packet;
    eigen::ptranspose(block);
    LBPCORE_UNROLL
    for (int i = 0; i < V::lanes; ++i) V{block.packet[i]}.store(out + (column + i) * stride + first);
  };
  for (Index column = 0; column < squared; column += V::lanes) {
    for (Index first = 0; first < rows.count; first += V::lanes)
      square(lesser(first, rows.count - V::lanes), lesser(column, rows.length - V::lanes));
  }
  for (Index i = squared; i < rows.length; ++i) {
    for (Index r = 0; r < rows.count; ++r) std::memcpy(out + i * stride + r, row_at(rows, r) + i, sizeof(T));
  }
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
