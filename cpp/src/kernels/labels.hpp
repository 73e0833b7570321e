/// Maps codes to labels by bit arithmetic, in loops that the compiler vectorises.
#pragma once

#include "kernels/simd.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

template <typename Word>
LBPCORE_INLINE Word count_ones(Word word) {
  constexpr Word all = largest<Word>;
  word = static_cast<Word>(word - (static_cast<Word>(word >> 1) & all / 3));
  word = static_cast<Word>((word & all / 5) + (static_cast<Word>(word >> 2) & all / 5));
  word = static_cast<Word>(static_cast<Word>(word + (word >> 4)) & all / 17);
  LBPCORE_UNROLL
  for (unsigned shift = 8; shift < 8 * sizeof(Word); shift *= 2) word = static_cast<Word>(word + (word >> shift));
  return static_cast<Word>(word & 127);
}

/// Turns codes of some number of bits towards their top. It has no variable shift, which narrow lanes lack.
template <typename Code>
struct Ring {
  Code all;
  Code top;

  LBPCORE_INLINE explicit Ring(int bits)
      : all(static_cast<Code>(largest<Code> >> (8 * sizeof(Code) - bits))), top(static_cast<Code>(all / 2 + 1)) {}

  LBPCORE_INLINE Code turn(Code code) const {
    const auto doubled = static_cast<Code>(code + code);
    return code >= top ? static_cast<Code>(doubled - all) : doubled;
  }
};

template <bool KeepStart, typename Code>
void label_uniform(Code* codes, Index count, int bits) {
  const Ring<Code> ring(bits);
  const auto points = static_cast<Code>(bits);
  const auto other = static_cast<Code>(KeepStart ? bits * (bits - 1) + 2 : bits + 1);
  for (Index i = 0; i < count; ++i) {
    const Code code = codes[i];
    const auto starts = static_cast<Code>(code & ~ring.turn(code));  // The lowest bit of each run of ones.
    const auto below_start = static_cast<Code>(starts - 1);
    Code label = count_ones(code);
    if constexpr (KeepStart) {
      // With no run to start, the code is all zeros or all ones.
      const Code back = starts > 1 ? static_cast<Code>(points - count_ones(below_start)) : Code{0};
      label = code == 0 ? Code{0} : static_cast<Code>(1 + static_cast<Code>(label - 1) * points + back);
    }
    codes[i] = static_cast<Code>(starts & below_start) == 0 ? label : other;
  }
}

template <typename Code>
void least_rotations(Code* codes, Index count, int bits) {
  constexpr Index run = 4 * vector_bytes / sizeof(Code);  // It stays in registers.
  const Ring<Code> ring(bits);
  for (Index first = 0; first < count; first += run) {
    Code turned[run];
    Code least[run];
    for (Index i = 0; i < run; ++i) turned[i] = least[i] = codes[first + i];
    for (int step = 1; step < bits; ++step) {
      for (Index i = 0; i < run; ++i) {
        turned[i] = ring.turn(turned[i]);
        least[i] = lesser(least[i], turned[i]);
      }
    }
    for (Index i = 0; i < run; ++i) codes[first + i] = least[i];
  }
}

/// An entry of `ranks` covers 64 codes. Its low half flags the odd ones that are necklaces, and its high half
/// counts the necklaces before them.
template <typename Code>
void rank_necklaces(Code* codes, Index count, int bits, const std::uint64_t* ranks) {
  constexpr Index run = 256;
  const std::uint32_t all = Ring<std::uint32_t>(bits).all;
  for (Index first = 0; first < count; first += run) {
    const Index length = lesser(run, count - first);
    std::uint64_t entries[run];
    for (Index i = 0; i < length; ++i) entries[i] = ranks[(codes[first + i] & all / 2) >> 6];
    for (Index i = 0; i < length; ++i) {
      const std::uint32_t code = codes[first + i];
      // All ones was looked up as the necklace before it, which lacks the top bit.
      const std::uint32_t earlier = static_cast<std::uint32_t>(entries[i]) << (31 - ((code & all / 2) >> 1 & 31));
      const std::uint32_t rank =
          static_cast<std::uint32_t>(entries[i] >> 32) + count_ones(earlier) - (code != all ? 1 : 0);
      codes[first + i] = static_cast<Code>(code == 0 ? 0 : rank);
    }
  }
}

/// scikit-image from 32 points: codes and their rotations overflow a signed 32-bit integer. The result is
/// sign-extended.
template <typename Code>
void wrap(Code* codes, Index count, int bits, bool rotate) {
  for (Index i = 0; i < count; ++i) {
    auto turned = static_cast<std::int32_t>(codes[i]);
    std::int32_t least = turned;
    for (int step = 1; rotate && step < bits; ++step) {
      turned = (turned >> 1) | static_cast<std::int32_t>((turned & 1U) << (bits - 1) % 32);
      least = lesser(least, turned);
    }
    codes[i] = static_cast<Code>(least);
  }
}

template <typename Code>
void relabel(Code* codes, Index count, int bits, Labelling labelling, const std::uint64_t* ranks) {
  if (labelling == Labelling::uniform) return label_uniform<true>(codes, count, bits);
  if (labelling == Labelling::rotation_uniform) return label_uniform<false>(codes, count, bits);
  if (labelling == Labelling::wrapped || labelling == Labelling::wrapped_rotation) {
    return wrap(codes, count, bits, labelling == Labelling::wrapped_rotation);
  }
  least_rotations(codes, count, bits);
  if (labelling == Labelling::rotation_rank) rank_necklaces(codes, count, bits, ranks);
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
