/// Takes a tile from pixels to labels: widen, compare, relabel, convert. A stage that is not needed is skipped.
#pragma once

#include <algorithm>

#include "lbp/padding.hpp"
#include "lbp/sampling.hpp"

namespace lbpcore {

/// Calls `body` with a zero of the unsigned type that has at least `bits` bits.
template <typename Body>
void with_code_type(int bits, const Body& body) {
  if (bits <= 8) return body(std::uint8_t{});
  if (bits <= 16) return body(std::uint16_t{});
  if (bits <= 32) return body(std::uint32_t{});
  body(std::uint64_t{});
}

/// Room for `count` codes of that type.
void* reserve_codes(Scratch<std::uint64_t>& scratch, int bits, Index count);

/// Replaces codes of that type by their labels.
void relabel(const Sampling& sampling, void* codes, Index count);

/// One thread's working memory.
template <typename Pixel>
class TileCoder {
 public:
  explicit TileCoder(const Sampling& sampling) : sampling_(sampling) {}

  /// The tile's labels, without gaps between rows, in the type that `with_code_type` gives for its bits. They last
  /// until the next call.
  void* label(Rectangle area, const kernels::Pixels<Pixel>& pixels);

  /// Writes the tile's labels as `type`.
  void write(Rectangle area, const kernels::Pixels<Pixel>& pixels, kernels::Number type, void* out, Index stride);

  /// The tile in the type that its arithmetic works in. It lasts until the next call.
  kernels::SampleTile widen(Rectangle area, const kernels::Pixels<Pixel>& pixels);

 private:
  void compare(Rectangle area, const kernels::Pixels<Pixel>& pixels, void* codes, Index stride);

  const Sampling& sampling_;
  Scratch<std::uint64_t> wide_;
  Scratch<std::uint64_t> codes_;
  Scratch<double> fractions_;
  Rectangle fractions_for_{};
};

}  // namespace lbpcore
