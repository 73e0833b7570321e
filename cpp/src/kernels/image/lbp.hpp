/// Codes a tile from whole pixels, one vector of pixels and one byte of their codes at a time.
#pragma once

#include <cstring>

#include "kernels/image/planes.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

/// One byte of the codes, from any eight neighbours.
template <typename Pixel>
class AnyNeighbours {
 public:
  AnyNeighbours() = default;
  LBPCORE_INLINE AnyNeighbours(const LbpTile<Pixel>& tile, int byte) {
    LBPCORE_UNROLL
    for (int i = 0; i < 8; ++i) {
      const int bit = 8 * byte + i;
      const Sample& s = tile.samples[bit < tile.bits ? bit : 0];
      distances_[i] = s.front * tile.pixels.slice_stride + s.top * tile.pixels.stride + s.left;
      weights_[i] = repeat_byte(bit < tile.bits ? 1 << i : 0);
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
    for (int bit = 0; bit < tile.bits; ++bit)
      values[3 * tile.samples[bit].top + tile.samples[bit].left + 4] |= 1 << bit;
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
      out[r] = weights_[4];  // A neighbour that rounds to the centre equals it.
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

template <typename Code, typename Pixel>
void code_words(const LbpTile<Pixel> tile) {
  AnyNeighbours<Pixel> coders[sizeof(Code)];
  for (int byte = 0; 8 * byte < tile.bits; ++byte) coders[byte] = AnyNeighbours<Pixel>(tile, byte);
  const Pixels<Pixel>& pixels = tile.pixels;
  code_planes(pixels.height, pixels.width, tile.bits, tile.codes, tile.code_stride, [&](int byte, Index y, Index x) {
    if (byte == 0) look_ahead<Code>(tile, y, x);
    Bytes bytes[1];
    coders[byte](pixels.data + y * pixels.stride + x, bytes);
    return bytes[0];
  });
}

template <typename Pixel>
void code_tile(const LbpTile<Pixel>& tile) {
  if constexpr (sizeof(Pixel) == 1) {
    if (tile.window && tile.bits <= 8) return code_bytes<4>(tile, Window(tile));
  }
  if (tile.bits <= 8) return code_bytes<1>(tile, AnyNeighbours<Pixel>(tile, 0));
  if (tile.bits <= 16) return code_words<std::uint16_t>(tile);
  if (tile.bits <= 32) return code_words<std::uint32_t>(tile);
  code_words<std::uint64_t>(tile);
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
