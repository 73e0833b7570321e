/// The variants' codes. A vector of pixels has its neighbours read once, and a rule then makes bits of them.
#pragma once

#include "kernels/image/sampling.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

/// A number for each pixel of a vector.
template <typename T>
struct alignas(vector_bytes) Lanes {
  T at[vector_bytes];

  template <typename Value>
  static LBPCORE_INLINE Lanes of(const Value& value) {
    Lanes lanes;
    LBPCORE_VECTORISE
    for (Index i = 0; i < vector_bytes; ++i) lanes.at[i] = static_cast<T>(value(i));
    return lanes;
  }
  static LBPCORE_INLINE Lanes repeat(double value) {
    return of([&](Index /*i*/) { return value; });
  }
  template <typename Value>
  LBPCORE_INLINE void add(const Value& value) {
    LBPCORE_VECTORISE
    for (Index i = 0; i < vector_bytes; ++i) at[i] += value(i);
  }
  LBPCORE_INLINE auto reaches(const Lanes& other) const { return at_least(at, other.at); }
};

/// Reads each neighbour of the vector of pixels at (y, x). The rules are compiled once for all kinds of sampler.
template <typename T>
struct Neighbours {
  virtual ~Neighbours() = default;
  /// Each less the centre.
  virtual void differences(Index y, Index x, Lanes<T>* out) const = 0;
  /// Each itself. It is interpolated from one of its own pixels, so that a flat patch gives that pixel exactly.
  virtual void values(Index y, Index x, Lanes<T>* out) const = 0;
};

template <typename Sampler>
class SampledNeighbours final : public Neighbours<typename Sampler::T> {
  using T = typename Sampler::T;
  using V = Vector<T>;

 public:
  explicit SampledNeighbours(const SampleTile& tile) : tile_(tile) {
    for (int bit = 0; bit < tile.bits; ++bit) samplers_[bit] = Sampler(tile, bit);
  }

  void differences(Index y, Index x, Lanes<T>* out) const override { read<false>(y, x, out); }
  void values(Index y, Index x, Lanes<T>* out) const override { read<true>(y, x, out); }

 private:
  template <bool Absolute>
  LBPCORE_INLINE void read(Index y, Index x, Lanes<T>* __restrict out) const {
    constexpr int vectors = sizeof(T);
    const T* centres = static_cast<const T*>(tile_.data) + y * tile_.stride + x;
    V origins[vectors];
    const auto load_origins = [&](Index distance) LBPCORE_INLINE_LAMBDA {
      LBPCORE_UNROLL
      for (int v = 0; v < vectors; ++v) origins[v] = Sampler::centre(centres + distance + v * V::lanes);
    };
    if constexpr (!Absolute) load_origins(0);
    for (int bit = 0, bits = tile_.bits; bit < bits; ++bit) {
      const Sampler sampler = samplers_[bit];
      if constexpr (Absolute) load_origins(tile_.samples[bit].top * tile_.stride + tile_.samples[bit].left);
      const auto write = [&](auto single) LBPCORE_INLINE_LAMBDA {
        LBPCORE_UNROLL
        for (int v = 0; v < vectors; ++v) {
          const Sides<T> sides =
              sampler.template sides<decltype(single)::value>(centres + v * V::lanes, origins[v], y, x);
          const V difference = sides.left - sides.right;
          (Absolute ? origins[v] + difference : difference).store(out[bit].at + v * V::lanes);
        }
      };
      sampler.single() ? write(std::true_type{}) : write(std::false_type{});
    }
  }

  SampleTile tile_;
  Sampler samplers_[64];
};

/// Applies a tile's rule to one vector of pixels after another.
template <typename T>
class RuleCoder {
  using Real = std::conditional_t<std::is_integral_v<T>, float, T>;
  using Reals = Vector<Real>;
  static constexpr int together = 4;  // So many vectors' sums stay in registers.

 public:
  RuleCoder(const VariantTile& tile, const Neighbours<T>& ring, const Neighbours<T>& inner)
      : tile_(tile),
        bits_(tile.ring.bits),
        ring_(ring),
        inner_(inner),
        threshold_(Lanes<T>::repeat(tile.threshold)),
        negative_threshold_(Lanes<T>::repeat(-tile.threshold)) {}

  void code() {
    const Index width = tile_.ring.width;
    for (Index y = 0; y < tile_.ring.height; ++y) {
      for (Index x = 0; x < width; x += plane_length) {
        const Index length = lesser(plane_length, width - x);
        for (Index i = 0; i < length; i += vector_bytes) code_vector(y, x + i, i);
        for (int code = 0; code < 2 && tile_.codes[code] != nullptr; ++code)
          interleave_planes(planes_[code], (bits_ + 7) / 8, length, tile_.codes[code], y * width + x);
      }
    }
  }

 private:
  /// `place` is within the planes.
  LBPCORE_INLINE void code_vector(Index y, Index x, Index place) {
    const Lanes<T>* const around = neighbours_;
    const Index out = y * tile_.ring.width + x;
    const auto is_not_negative = [&](int bit) LBPCORE_INLINE_LAMBDA { return around[bit].reaches(zero_); };
    const auto is_high = [&](int bit) LBPCORE_INLINE_LAMBDA { return around[bit].reaches(threshold_); };
    const auto is_low = [&](int bit) LBPCORE_INLINE_LAMBDA { return negative_threshold_.reaches(around[bit]); };
    tile_.rule == Rule::extended ? ring_.values(y, x, neighbours_) : ring_.differences(y, x, neighbours_);
    switch (tile_.rule) {
      case Rule::ternary:
        set_bits(0, place, is_high);
        set_bits(1, place, is_low);
        break;
      case Rule::completed:
        set_bits(0, place, is_not_negative);
        set_bits(1, place, is_high, is_low);
        break;
      case Rule::extended: {
        const Lanes<T> least = least_reaching_mean();
        inner_.values(y, x, inner_neighbours_);
        set_bits(0, place, [&](int bit) LBPCORE_INLINE_LAMBDA { return above_first(bit).reaches(least); });
        set_bits(1, place, [&](int bit) LBPCORE_INLINE_LAMBDA { return around[bit].reaches(inner_neighbours_[bit]); });
        break;
      }
      case Rule::variance:
        set_bits(0, place, is_not_negative);
        write_variances(out);
        break;
      case Rule::magnitudes:
        write_magnitudes(out);
        break;
    }
  }

  /// A bit is set where any of the tests holds.
  template <typename... Tests>
  LBPCORE_INLINE void set_bits(int code, Index place, const Tests&... tests) {
    for (int first = 0, bits = bits_; first < bits; first += 8) {
      Bytes bytes = repeat_byte(0);
      LBPCORE_UNROLL
      for (int i = 0; i < 8; ++i) {
        if (first + i < bits) ((bytes = add_bit(bytes, repeat_byte(1 << i), tests(first + i))), ...);
      }
      store_bytes(planes_[code][first / 8] + place, bytes);
    }
  }

  /// Means and variances are taken of such numbers, which are 0 where the neighbours are equal.
  LBPCORE_INLINE Lanes<T> above_first(int bit) const {
    return Lanes<T>::of([&](Index i) { return neighbours_[bit].at[i] - neighbours_[0].at[i]; });
  }

  LBPCORE_INLINE Lanes<T> least_reaching_mean() const {
    Lanes<double> sums{};
    for (int bit = 1; bit < bits_; ++bit) {
      const Lanes<T> above = above_first(bit);
      sums.add([&](Index i) { return above.at[i]; });
    }
    return Lanes<T>::of([&](Index i) {
      const double mean = sums.at[i] / bits_;
      const auto nearby = static_cast<T>(mean);
      return std::is_integral_v<T> && nearby < mean ? nearby + 1 : nearby;
    });
  }

  static LBPCORE_INLINE Reals as_reals(Vector<T> numbers) {
    if constexpr (std::is_integral_v<T>) {
      return {words_as_floats(numbers.words)};
    } else {
      return numbers;
    }
  }

  LBPCORE_INLINE Vector<T> neighbour(int bit, Index lane) const { return Vector<T>::load(neighbours_[bit].at + lane); }

  LBPCORE_INLINE void write_variances(Index out) const {
    const Reals zero = Reals::repeat(0);
    const Reals count = Reals::repeat(static_cast<Real>(bits_));
    Lanes<Real> levels;
    for (Index first = 0; first < vector_bytes; first += together * Reals::lanes) {
      Reals sums[together] = {zero, zero, zero, zero};
      Reals squares[together] = {zero, zero, zero, zero};
      for (int bit = 1; bit < bits_; ++bit) {
        for_each_vector(first, [&](int v, Index lane) LBPCORE_INLINE_LAMBDA {
          const Reals above = as_reals(neighbour(bit, lane) - neighbour(0, lane));
          sums[v] = sums[v] + above;
          squares[v] = squares[v] + above * above;
        });
      }
      Reals variances[together];
      Reals reached[together] = {zero, zero, zero, zero};
      for_each_vector(first, [&](int v, Index lane) LBPCORE_INLINE_LAMBDA {
        const Reals variance = (count * squares[v] - sums[v] * sums[v]) / (count * count);
        variances[v] = if_less(zero, variance, variance, zero);
        if (tile_.reals != nullptr) variances[v].store(static_cast<Real*>(tile_.reals) + out + lane);
      });
      Reals level = zero;
      for (int edge = 0; edge < tile_.edge_count; ++edge) {
        const Reals least = Reals::repeat(static_cast<const Real*>(tile_.edges)[edge]);
        level = level + Reals::repeat(1);
        for_each_vector(first, [&](int v, Index /*lane*/) LBPCORE_INLINE_LAMBDA {
          reached[v] = if_less(variances[v], least, reached[v], level);
        });
      }
      for_each_vector(first, [&](int v, Index lane) LBPCORE_INLINE_LAMBDA { reached[v].store(levels.at + lane); });
    }
    if (tile_.levels != nullptr)
      store_bytes(
          tile_.levels + out,
          load_bytes(Lanes<std::uint8_t>::of([&](Index i) { return static_cast<std::int32_t>(levels.at[i]); }).at));
  }

  LBPCORE_INLINE void write_magnitudes(Index out) const {
    const Reals zero = Reals::repeat(0);
    for (Index first = 0; first < vector_bytes; first += together * Reals::lanes) {
      Reals sums[together] = {zero, zero, zero, zero};
      for (int bit = 0; bit < bits_; ++bit)
        for_each_vector(first, [&](int v, Index lane)
                                   LBPCORE_INLINE_LAMBDA { sums[v] = sums[v] + abs(as_reals(neighbour(bit, lane))); });
      for_each_vector(first, [&](int v, Index lane) LBPCORE_INLINE_LAMBDA {
        sums[v].store(static_cast<Real*>(tile_.reals) + out + lane);
      });
    }
  }

  template <typename Body>
  static LBPCORE_INLINE void for_each_vector(Index first, const Body& body) {
    LBPCORE_UNROLL
    for (int v = 0; v < together; ++v) body(v, first + v * Reals::lanes);
  }

  const VariantTile tile_;
  const int bits_;
  const Neighbours<T>& ring_;
  const Neighbours<T>& inner_;
  const Lanes<T> zero_{};
  const Lanes<T> threshold_;
  const Lanes<T> negative_threshold_;
  Lanes<T> neighbours_[64];
  Lanes<T> inner_neighbours_[64];
  alignas(vector_bytes) Planes planes_[2];
};

inline void code_variant(const VariantTile& tile) {
  with_sampler(tile.ring, [&](auto sampler) {
    using Sampler = decltype(sampler);
    const SampledNeighbours<Sampler> ring(tile.ring);
    const SampledNeighbours<Sampler> inner(tile.inner);
    RuleCoder<typename Sampler::T>(tile, ring, inner).code();
  });
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
