/// The vector vocabulary that the kernels are written in.
///
/// `Vector<float>` and `Vector<double>` wrap Eigen's packets. Eigen has no byte comparisons or 16-bit
/// multiply-adds, so a small file for each instruction set supplies:
///   vector_bytes, vector_registers
///   Bytes, with load_bytes(), store_bytes(), repeat_byte() and
///     at_least(a, b): a mask of a >= b, for two Bytes or for vector_bytes wider pixels at two addresses
///     add_bit(bytes, weight, mask): sets the bit `weight` where the mask is set
///   Words, with load_words(), store_words(), repeat_word(), add_words(), subtract_words(), words_as_floats() and
///     add_pair_products(a, b, sums): sums + the dot products of the 16-bit pairs in a and b
///   bytes_as_floats(from): a packet of floats from as many signed bytes
///   lanes_at_most(a, b): a bit for each lane of two packets where a <= b
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <limits>

#include "kernels/table.hpp"
#include "support/bits.hpp"

#ifdef _MSC_VER
#define LBPCORE_INLINE __forceinline
#define LBPCORE_INLINE_LAMBDA
#define LBPCORE_UNROLL
#define LBPCORE_VECTORISE
#else
#define LBPCORE_INLINE inline __attribute__((always_inline))
#define LBPCORE_INLINE_LAMBDA __attribute__((always_inline))
#define LBPCORE_UNROLL _Pragma("GCC unroll 16")
// GCC unrolls a short loop before it looks for vectors, and then often finds none.
#define LBPCORE_VECTORISE _Pragma("GCC unroll 1")
#endif

#if defined(__AVX512BW__)
#include "kernels/simd/avx512.hpp"
#elif defined(__AVX2__)
#include "kernels/simd/avx2.hpp"
#elif defined(__x86_64__) || defined(_M_X64)
#include "kernels/simd/sse2.hpp"
#elif defined(__aarch64__) || defined(_M_ARM64)
#include "kernels/simd/neon.hpp"
#else
#error "lbpcore needs an x86-64 or 64-bit Arm CPU"
#endif

namespace lbpcore::kernels::LBPCORE_LEVEL {

namespace eigen = Eigen::internal;

template <typename T>
constexpr T epsilon = std::numeric_limits<T>::epsilon();
template <typename T>
constexpr T largest = std::numeric_limits<T>::max();
template <typename T>
constexpr T smallest = std::numeric_limits<T>::min();

template <typename T>
constexpr T infinity = std::numeric_limits<T>::infinity();

/// std::min, std::abs and std::sqrt would be inline functions shared with other levels.
template <typename T>
LBPCORE_INLINE T lesser(T a, T b) {
  return b < a ? b : a;
}
template <typename T>
LBPCORE_INLINE T greater(T a, T b) {
  return a < b ? b : a;
}
template <typename T>
LBPCORE_INLINE T magnitude(T a) {
  return Eigen::numext::abs(a);
}
template <typename T>
LBPCORE_INLINE T root(T a) {
  return Eigen::numext::sqrt(a);
}

LBPCORE_INLINE auto at_least(const std::uint8_t* a, const std::uint8_t* b) {
  return at_least(load_bytes(a), load_bytes(b));
}

/// Asks for the cache line `bytes` after `base`, which need not exist.
LBPCORE_INLINE void prefetch(const void* base, Index bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic must stay inside an array.
  const auto* address = reinterpret_cast<const char*>(reinterpret_cast<std::uintptr_t>(base) + bytes);
#ifdef _MSC_VER
  eigen::prefetch(reinterpret_cast<const float*>(address));
#else
  __builtin_prefetch(address, 0, 2);
#endif
}

template <typename T>
struct Vector {
  static constexpr Index lanes = vector_bytes / sizeof(T);
  using Packet = typename eigen::find_best_packet<T, lanes>::type;
  static_assert(sizeof(Packet) == vector_bytes);
  Packet packet;

  static LBPCORE_INLINE Vector load(const T* from) { return {eigen::ploadu<Packet>(from)}; }
  static LBPCORE_INLINE Vector load(const std::int8_t* from) { return {bytes_as_floats(from)}; }
  static LBPCORE_INLINE Vector repeat(T value) { return {eigen::pset1<Packet>(value)}; }
  static LBPCORE_INLINE Vector convert(const std::int32_t* from) {
    T values[lanes];
    for (Index i = 0; i < lanes; ++i) values[i] = static_cast<T>(from[i]);
    return load(values);
  }
  /// first, first + 1, first + 2, ...
  static LBPCORE_INLINE Vector count_from(T first) { return {eigen::plset<Packet>(first)}; }
  LBPCORE_INLINE void store(T* to) const { eigen::pstoreu(to, packet); }

  friend LBPCORE_INLINE Vector operator+(Vector a, Vector b) { return {eigen::padd(a.packet, b.packet)}; }
  friend LBPCORE_INLINE Vector operator-(Vector a, Vector b) { return {eigen::psub(a.packet, b.packet)}; }
  friend LBPCORE_INLINE Vector operator*(Vector a, Vector b) { return {eigen::pmul(a.packet, b.packet)}; }
  friend LBPCORE_INLINE Vector operator/(Vector a, Vector b) { return {eigen::pdiv(a.packet, b.packet)}; }
  /// a * b + c
  friend LBPCORE_INLINE Vector multiply_add(Vector a, Vector b, Vector c) {
    return {eigen::pmadd(a.packet, b.packet, c.packet)};
  }
  /// c - a * b
  friend LBPCORE_INLINE Vector multiply_subtract(Vector a, Vector b, Vector c) {
#ifdef __AVX2__
    return {fused_subtract(a.packet, b.packet, c.packet)};  // Eigen 3.4 has no such instruction.
#else
    return c - a * b;
#endif
  }
  friend LBPCORE_INLINE Vector max(Vector a, Vector b) { return {eigen::pmax(a.packet, b.packet)}; }
  friend LBPCORE_INLINE Vector min(Vector a, Vector b) { return {eigen::pmin(a.packet, b.packet)}; }
  friend LBPCORE_INLINE Vector abs(Vector a) { return {eigen::pabs(a.packet)}; }
  friend LBPCORE_INLINE Vector sqrt(Vector a) { return {eigen::psqrt(a.packet)}; }
  friend LBPCORE_INLINE unsigned at_most(Vector a, Vector b) { return lanes_at_most(a.packet, b.packet); }
  /// a < b ? yes : no
  friend LBPCORE_INLINE Vector if_less(Vector a, Vector b, Vector yes, Vector no) {
    return {select_less(a.packet, b.packet, yes.packet, no.packet)};
  }

  LBPCORE_INLINE T sum() const { return eigen::predux(packet); }
  LBPCORE_INLINE T highest() const { return eigen::predux_max(packet); }
  LBPCORE_INLINE T lowest() const { return eigen::predux_min(packet); }

 private:
  static LBPCORE_INLINE Packet select_less(Packet a, Packet b, Packet yes, Packet no) {
#ifdef __AVX512BW__
    return blend_less(a, b, yes, no);  // Eigen would pass the mask through a vector.
#else
    return eigen::pselect(eigen::pcmp_lt(a, b), yes, no);
#endif
  }
};

/// Pairs of 16-bit integers, and the 32-bit sums of their products.
template <>
struct Vector<std::int32_t> {
  static constexpr Index lanes = vector_bytes / 4;
  Words words;

  static LBPCORE_INLINE Vector load(const std::int32_t* from) { return {load_words(from)}; }
  static LBPCORE_INLINE Vector repeat(std::int32_t value) { return {repeat_word(value)}; }
  LBPCORE_INLINE void store(std::int32_t* to) const { store_words(to, words); }

  friend LBPCORE_INLINE Vector operator+(Vector a, Vector b) { return {add_words(a.words, b.words)}; }
  friend LBPCORE_INLINE Vector operator-(Vector a, Vector b) { return {subtract_words(a.words, b.words)}; }
  friend LBPCORE_INLINE Vector multiply_add(Vector a, Vector b, Vector c) {
    return {add_pair_products(a.words, b.words, c.words)};
  }
};

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
