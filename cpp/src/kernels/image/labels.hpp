/// Maps codes to labels by bit arithmetic, in loops that the compiler vectorises.
#pragma once

#include "kernels/simd/simd.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

template <typename Word>
LBPCORE_INLINE Word count_ones(Word word) {
  constexpr Word all = largest<Word>;
  word = static_cast<Word>(word - (static_cast<Word>(word >> 1) & all / 3));
  word = static_cast<Word>((word & all / 5) + (static_cast<Word>(word >> 2) & all / 5));
  word = static_cast<Word>(static_cast<Word>(word + (word >> 4)) & all / 17);
  if constexpr (sizeof(Word) > 1) word = static_cast<Word>(word + (word >> 8));
  if constexpr (sizeof(Word) > 2) word += word >> 16;
  if constexpr (sizeof(Word) > 4) word += word >> 32;
  return static_cast<Word>(word & 127);
}

/// All ones or all zeros. Compilers turn a chain of conditionals into branches, and then do not vectorise.
template <typename Word>
LBPCORE_INLINE Word mask_if(bool condition) {
  return static_cast<Word>(Word{0} - Word{condition});
}

/// Turns codes of some number of bits towards their top. It has no variable shift, which narrow lanes lack.
template <typename Code>
struct Ring {
  Code all;
  Code top;

  LBPCORE_INLINE explicit Ring(int bits)
      : all(static_cast<Code>(largest<Code> >> (8 * sizeof(Code) - bits))), top(static_cast<Code>(all / 2 + 1)) {}

  LBPCORE_INLINE Code turn(Code code) const {
    return static_cast<Code>(code + code - (all & mask_if<Code>(code >= top)));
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
      const auto back = static_cast<Code>((points - count_ones(below_start)) & mask_if<Code>(starts > 1));
      label = static_cast<Code>((1 + static_cast<Code>(label - 1) * points + back) & mask_if<Code>(code != 0));
    }
    const auto several_runs = mask_if<Code>(static_cast<Code>(starts & below_start) != 0);
    codes[i] = greater(static_cast<Code>(label & ~several_runs), static_cast<Code>(other & several_runs));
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

/// With bits to spare, a code is moved to the top and followed by its own beginning, so that a doubling turns it.
inline void least_rotations(std::uint32_t* codes, Index count, int bits) {
  constexpr Index run = vector_bytes;
  const int spare = 32 - bits;
  for (Index first = 0; first < count; first += run) {
    std::uint32_t turned[run];
    std::uint32_t least[run];
    for (Index i = 0; i < run; ++i) least[i] = largest<std::uint32_t>;
    for (int step = 0; step < bits;) {
      for (Index i = 0; i < run; ++i)
        turned[i] = codes[first + i] << spare << step | codes[first + i] << spare >> (bits - step);
      for (const int end = lesser(bits, step + spare + 1); step < end; ++step) {
        for (Index i = 0; i < run; ++i) {
          least[i] = lesser(least[i], turned[i]);
          turned[i] += turned[i];
        }
      }
    }
    for (Index i = 0; i < run; ++i) codes[first + i] = least[i] >> spare;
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
      const std::uint32_t so_far = static_cast<std::uint32_t>(entries[i]) << (31 - ((code & all / 2) >> 1 & 31));
      const std::uint32_t rank =
          static_cast<std::uint32_t>(entries[i] >> 32) + count_ones(so_far) + mask_if<std::uint32_t>(code != all);
      codes[first + i] = static_cast<Code>(rank & mask_if<std::uint32_t>(code != 0));
    }
  }
}

/// Bytes have at most 36 necklaces, and comparing a vector with each is faster than looking its lanes up.
inline void rank_necklaces(std::uint8_t* codes, Index count, int bits, const std::uint64_t* ranks) {
  constexpr Index run = 4 * vector_bytes;
  std::uint8_t necklaces[36] = {};
  int known = 1;
  for (int code = 1; code < 1 << (bits - 1); code += 2) {
    if ((ranks[code >> 6] >> (code >> 1 & 31) & 1) != 0) necklaces[known++] = static_cast<std::uint8_t>(code);
  }
  for (Index first = 0; first < count; first += run) {
    std::uint8_t below[run] = {};
    for (int k = 0; k < known; ++k) {
      for (Index i = 0; i < run; ++i) below[i] -= mask_if<std::uint8_t>(necklaces[k] < codes[first + i]);
    }
    for (Index i = 0; i < run; ++i) codes[first + i] = below[i];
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
  if (labelling == Labelling::count) {
    for (Index i = 0; i < count; ++i) codes[i] = count_ones(codes[i]);
    return;
  }
  if (labelling == Labelling::wrapped || labelling == Labelling::wrapped_rotation) {
    return wrap(codes, count, bits, labelling == Labelling::wrapped_rotation);
  }
  least_rotations(codes, count, bits);
  if (labelling == Labelling::rotation_rank) rank_necklaces(codes, count, bits, ranks);
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
