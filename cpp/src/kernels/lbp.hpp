/// Codes a tile, one vector of pixels and one byte of their codes at a time.
#pragma once

#include <cstring>

#include "kernels/simd.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

/// One byte of the codes, from any eight neighbours.
template <typename Pixel>
class AnyNeighbours {
 public:
  AnyNeighbours() = default;
  LBPCORE_INLINE AnyNeighbours(const LbpTile<Pixel>& tile, int byte) {
    LBPCORE_UNROLL
    for (int i = 0; i < 8; ++i) {
      const int place = tile.bits - 1 - (8 * byte + i);
      distances_[i] = place >= 0 ? tile.offsets[place].dy * tile.pixels.stride + tile.offsets[place].dx : 0;
      weights_[i] = repeat_byte(place >= 0 ? 1 << i : 0);
    }
  }

  LBPCORE_INLINE void operator()(const Pixel* centres, Bytes (&out)[1]) const {
    Bytes bytes = repeat_byte(0);
    LBPCORE_UNROLL
    for (int i = 0; i < 8; ++i) bytes = add_bit(bytes, weights_[i], at_least(centres + distances_[i], centres));
    out[0] = bytes;
  }

 private:
  Index distances_[8];
  Bytes weights_[8];
};

/// Codes of bytes from the 3x3 window, for several rows at once so that they share their loads.
class Window {
 public:
  LBPCORE_INLINE explicit Window(const LbpTile<std::uint8_t>& tile) : stride_(tile.pixels.stride) {
    int values[9] = {};
    for (int place = 0; place < tile.bits; ++place) {
      values[3 * tile.offsets[place].dy + tile.offsets[place].dx + 4] = 1 << (tile.bits - 1 - place);
    }
    LBPCORE_UNROLL
    for (int i = 0; i < 9; ++i) weights_[i] = repeat_byte(values[i]);
  }

  template <int Count>
  LBPCORE_INLINE void operator()(const std::uint8_t* centres, Bytes (&out)[Count]) const {
    Bytes pixels[3 * (Count + 2)];
    const std::uint8_t* row = centres - stride_;
    LBPCORE_UNROLL
    for (int r = -2; r < Count; ++r, row += stride_) {
      LBPCORE_UNROLL
      for (int i = 0; i < 3; ++i) pixels[3 * (r + 2) + i] = load_bytes(row + i - 1);
      if (r < 0) continue;
      out[r] = repeat_byte(0);
      LBPCORE_UNROLL
      for (int i = 0; i < 9; ++i) {
        if (i != 4) out[r] = add_bit(out[r], weights_[i], at_least(pixels[3 * r + i], pixels[3 * r + 4]));
      }
    }
  }

 private:
  Index stride_;
  Bytes weights_[9];
};

/// Asks for the pixels and codes that come soon after those of the vector at (y, x).
template <typename Code, typename Pixel>
LBPCORE_INLINE void look_ahead(const LbpTile<Pixel>& tile, Index y, Index x) {
  const Pixels<Pixel>& pixels = tile.pixels;
  const Index pixel = (y + pixels.lookahead) * pixels.source_stride + x;
  const Index code = y * tile.code_stride + x + greater<Index>(4 * tile.code_stride, 2048);
  LBPCORE_UNROLL
  for (Index at = 0; at < vector_bytes * Index{sizeof(Pixel)}; at += 64) {
    prefetch(pixels.source, pixel * Index{sizeof(Pixel)} + at);
  }
  LBPCORE_UNROLL
  for (Index at = 0; at < vector_bytes * Index{sizeof(Code)}; at += 64) {
    prefetch(tile.codes, code * Index{sizeof(Code)} + at);
  }
}

/// Codes `Count` rows from `y`. The last vector of a row overlaps the one before.
template <int Count, typename Pixel, typename Coder>
LBPCORE_INLINE void code_rows(const LbpTile<Pixel>& tile, const Coder& coder, Index y) {
  const Index width = tile.pixels.width;
  const Pixel* centres = tile.pixels.data + y * tile.pixels.stride;
  std::uint8_t* out = static_cast<std::uint8_t*>(tile.codes) + y * tile.code_stride;
  Bytes bytes[Count];
  // In a row narrower than a vector, the excess may land on rows that follow without a gap: they come later.
  if (width < vector_bytes &&
      (tile.code_stride != width || (tile.pixels.height - y - Count + 1) * width < vector_bytes)) {
    std::uint8_t whole[Count][vector_bytes];
    coder(centres, bytes);
    for (int r = 0; r < Count; ++r) store_bytes(whole[r], bytes[r]);
    for (int r = 0; r < Count; ++r) std::memcpy(out + r * tile.code_stride, whole[r], width);
    return;
  }
  const Index last = greater<Index>(0, width - vector_bytes);
  for (Index next = 0; next < width; next += vector_bytes) {
    const Index x = lesser(next, last);
    coder(centres + x, bytes);
    LBPCORE_UNROLL
    for (int r = 0; r < Count; ++r) {
      store_bytes(out + r * tile.code_stride + x, bytes[r]);
      look_ahead<std::uint8_t>(tile, y + r, x);
    }
  }
}

// The tile and the coder are copies, so that the compiler knows that stores of bytes leave them alone.
template <int Count, typename Pixel, typename Coder>
void code_bytes(const LbpTile<Pixel> tile, const Coder coder) {
  Index y = 0;
  for (; y + Count <= tile.pixels.height; y += Count) code_rows<Count>(tile, coder, y);
  for (; y < tile.pixels.height; ++y) code_rows<1>(tile, coder, y);
}

/// Codes of several bytes: each byte is computed as a plane of its own, and the planes are then interleaved.
template <typename Code, int Planes, typename Pixel>
void code_planes(const LbpTile<Pixel> tile) {
  constexpr Index run = 256;
  AnyNeighbours<Pixel> coders[Planes];
  for (int byte = 0; byte < Planes; ++byte) coders[byte] = AnyNeighbours<Pixel>(tile, byte);
  alignas(vector_bytes) std::uint8_t planes[Planes][run];
  for (Index y = 0; y < tile.pixels.height; ++y) {
    for (Index x = 0; x < tile.pixels.width; x += run) {
      const Index count = lesser(run, tile.pixels.width - x);
      const Pixel* centres = tile.pixels.data + y * tile.pixels.stride + x;
      for (Index i = 0; i < count; i += vector_bytes) {
        look_ahead<Code>(tile, y, x + i);
        for (int byte = 0; byte < Planes; ++byte) {
          Bytes bytes[1];
          coders[byte](centres + i, bytes);
          store_bytes(planes[byte] + i, bytes[0]);
        }
      }
      Code* out = static_cast<Code*>(tile.codes) + y * tile.code_stride + x;
      for (Index i = 0; i < count; ++i) {
        Code code = 0;
        LBPCORE_UNROLL
        for (int byte = 0; byte < Planes; ++byte) code |= static_cast<Code>(Code{planes[byte][i]} << 8 * byte);
        out[i] = code;
      }
    }
  }
}

template <typename Pixel>
void code_tile(const LbpTile<Pixel>& tile) {
  if constexpr (sizeof(Pixel) == 1) {
    if (tile.reach.dy == 1 && tile.reach.dx == 1) return code_bytes<4>(tile, Window(tile));
  }
  if (tile.bits <= 8) return code_bytes<1>(tile, AnyNeighbours<Pixel>(tile, 0));
  if (tile.bits <= 16) return code_planes<std::uint16_t, 2>(tile);
  if (tile.bits <= 24) return code_planes<std::uint32_t, 3>(tile);
  if (tile.bits <= 32) return code_planes<std::uint32_t, 4>(tile);
  if (tile.bits <= 48) return code_planes<std::uint64_t, 6>(tile);
  code_planes<std::uint64_t, 8>(tile);
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
