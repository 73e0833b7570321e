/// Codes from neighbours that lie between pixels. One loop serves lbpcore, scikit-image and OpenCV; each brings
/// only its arithmetic, as two vectors of which the first is at least the second where the bit is set.
#pragma once

#include <cstring>

#include "kernels/image/planes.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

template <typename T>
struct Sides {
  Vector<T> left;
  Vector<T> right;
};

/// Which four of a sample's eight pixels are meant. `only` is for a sample that has no more than four, whose second
/// row may lie in the next slice.
enum class Four : std::uint8_t { only, front, back };

LBPCORE_INLINE bool is_in_back(const Sample& sample, Four four, int corner) {
  return four == Four::back || (four == Four::only && sample.front != sample.back && corner >= 2);
}

LBPCORE_INLINE float weight_of(const Sample& sample, Four four, int corner) {
  return sample.weights[!is_in_back(sample, four, corner) ? corner : four == Four::back ? corner + 4 : corner + 2];
}

/// A sample's four pixels, as distances from the centre, and their weights.
template <typename T>
struct Corners {
  Index at[4];
  T weights[4];

  Corners() = default;
  LBPCORE_INLINE Corners(const SampleTile& tile, int bit, Four four = Four::only) {
    const Sample& s = tile.samples[bit];
    for (int i = 0; i < 4; ++i) {
      at[i] = (is_in_back(s, four, i) ? s.back : s.front) * tile.slice_stride +
              (i / 2 == 0 ? s.top : s.bottom) * tile.stride + (i % 2 == 0 ? s.left : s.right);
      weights[i] = static_cast<T>(weight_of(s, four, i));
    }
  }

  LBPCORE_INLINE bool single() const { return at[0] == at[3]; }
  LBPCORE_INLINE Vector<T> pixel(const T* centres, int i) const { return Vector<T>::load(centres + at[i]); }
  LBPCORE_INLINE Vector<T> weight(int i) const { return Vector<T>::repeat(weights[i]); }
};

/// lbpcore on integers, exactly. Each word holds a pixel and the next, so one multiply-add weighs both.
struct FixedPoint : Corners<std::int32_t> {
  using T = std::int32_t;
  using V = Vector<T>;

  FixedPoint() = default;
  LBPCORE_INLINE FixedPoint(const SampleTile& tile, int bit, Four four = Four::only) : Corners(tile, bit, four) {
    const auto share = [&](int i) { return static_cast<T>(weight_of(tile.samples[bit], four, i) * weight_unit); };
    for (int row = 0; row < 4; row += 2) weights[row] = (share(row) & 65535) + 65536 * share(row + 1);
  }

  template <bool Single>
  LBPCORE_INLINE Sides<T> sides(const T* centres, V centre, Index /*y*/, Index /*x*/) const {
    const V top = multiply_add(pixel(centres, 0), weight(0), V::repeat(0));
    return {Single ? top : multiply_add(pixel(centres, 2), weight(2), top), centre};
  }
  static LBPCORE_INLINE V centre(const T* centres) {
    return multiply_add(V::load(centres), V::repeat(weight_unit), V::repeat(0));
  }
};

template <typename Real>
struct RealCorners : Corners<Real> {
  using T = Real;
  using V = Vector<T>;
  using Corners<Real>::Corners;
  static LBPCORE_INLINE V centre(const T* centres) { return V::load(centres); }
};

/// lbpcore on floats. Differences make flat patches and offsets exact. Summing each diagonal apart, without fused
/// multiply-adds, gives the same bits for a mirrored or turned image, and on every CPU.
template <typename T>
struct Differences : RealCorners<T> {
  using V = Vector<T>;
  using RealCorners<T>::RealCorners;

  template <bool Single>
  LBPCORE_INLINE Sides<T> sides(const T* centres, V centre, Index /*y*/, Index /*x*/) const {
    if constexpr (Single) return {this->pixel(centres, 0), centre};
    const auto above = [&](int i) { return (this->pixel(centres, i) - centre) * this->weight(i); };
    const auto below = [&](int i) { return (centre - this->pixel(centres, i)) * this->weight(i); };
    return {above(0) + above(3), below(1) + below(2)};
  }
};

/// lbpcore between two slices. Floats are summed in two groups like a chessboard's colours, as within one slice, so a
/// pattern gives the same bits in every plane of a volume.
template <typename Slice>
struct TwoSlices {
  using T = typename Slice::T;
  using V = Vector<T>;

  TwoSlices() = default;
  LBPCORE_INLINE TwoSlices(const SampleTile& tile, int bit)
      : front(tile, bit, Four::front), back(tile, bit, Four::back) {}

  LBPCORE_INLINE bool single() const { return front.at[0] == back.at[3]; }
  static LBPCORE_INLINE V centre(const T* centres) { return Slice::centre(centres); }

  template <bool Single>
  LBPCORE_INLINE Sides<T> sides(const T* centres, V centre, Index y, Index x) const {
    const Sides<T> first = front.template sides<Single>(centres, centre, y, x);
    if constexpr (Single) return first;
    const Sides<T> second = back.template sides<false>(centres, centre, y, x);
    if constexpr (std::is_integral_v<T>) {
      return {first.left + second.left, centre};
    } else {
      return {first.left - second.right, first.right - second.left};
    }
  }

  Slice front;
  Slice back;
};

/// Calls `body` with a sampler of the type that lbpcore's own arithmetic needs for the tile.
template <typename Body>
void with_sampler(const SampleTile& tile, const Body& body) {
  bool between_slices = false;
  for (const Sample* each = tile.samples; each != tile.samples + tile.bits; ++each)
    between_slices |= each->front != each->back && each->top != each->bottom;
  const auto call = [&](auto slice) { between_slices ? body(TwoSlices<decltype(slice)>()) : body(slice); };
  if (tile.type == Number::pairs) return call(FixedPoint());
  tile.type == Number::f64 ? call(Differences<double>()) : call(Differences<float>());
}

/// scikit-image: along rows and then between them, with fractions rounded at the absolute position.
struct Skimage : RealCorners<double> {
  Skimage() = default;
  LBPCORE_INLINE Skimage(const SampleTile& tile, int bit)
      : RealCorners(tile, bit),
        across_(tile.column_fractions + bit * ((tile.width + max_lanes - 1) / max_lanes * max_lanes)),
        first_row_(tile.first_row),
        dy_(tile.samples[bit].dy),
        top_(tile.samples[bit].top) {}

  template <bool Single>
  LBPCORE_INLINE V value(const T* centres, Index y, Index x) const {
    if constexpr (Single) return pixel(centres, 0) + V::repeat(0) * pixel(centres, 0);  // Infinity becomes NaN.
    const auto row = static_cast<double>(first_row_ + y);
    const double down = (row + dy_) - (row + top_);
    const V across = V::load(across_ + x);
    const V back = V::repeat(1) - across;
    const V top = back * pixel(centres, 0) + across * pixel(centres, 1);
    const V bottom = back * pixel(centres, 2) + across * pixel(centres, 3);
    return V::repeat(1 - down) * top + V::repeat(down) * bottom;
  }

  template <bool Single>
  LBPCORE_INLINE Sides<T> sides(const T* centres, V centre, Index y, Index x) const {
    return {value<Single>(centres, y, x) - centre, V::repeat(0)};
  }

 private:
  const double* across_;
  Index first_row_;
  double dy_;
  double top_;
};

/// OpenCV: a weighted sum that is rounded to float, and counts as equal within FLT_EPSILON.
template <typename T>
struct OpenCv : RealCorners<T> {
  using V = Vector<T>;
  using RealCorners<T>::RealCorners;

  template <bool Single>
  LBPCORE_INLINE Sides<T> sides(const T* centres, V centre, Index /*y*/, Index /*x*/) const {
    const auto term = [&](int i) { return this->pixel(centres, i) * this->weight(i); };
    V sum = term(0) + term(1) + term(2) + term(3);
    if constexpr (sizeof(T) > sizeof(float)) {
      T values[V::lanes];
      sum.store(values);
      for (T& value : values) value = static_cast<float>(value);
      sum = V::load(values);
    }
    constexpr T least = -T{epsilon<float>} * (1 - epsilon<T> / 2);  // The next number above -FLT_EPSILON.
    return {sum - centre, V::repeat(least)};
  }
};

template <typename Sampler>
void code_with(const SampleTile tile, void* codes, Index stride) {
  using T = typename Sampler::T;
  using V = Vector<T>;
  constexpr int vectors = sizeof(T);  // For one vector of bytes.
  Sampler samplers[64];
  for (int bit = 0; bit < tile.bits; ++bit) samplers[bit] = Sampler(tile, bit);
  code_planes(tile.height, tile.width, tile.bits, codes, stride, [&](int byte, Index y, Index x) LBPCORE_INLINE_LAMBDA {
    const T* centres = static_cast<const T*>(tile.data) + y * tile.stride + x;
    V centre[vectors];
    LBPCORE_UNROLL
    for (int v = 0; v < vectors; ++v) centre[v] = Sampler::centre(centres + v * V::lanes);
    Bytes bytes = repeat_byte(0);
    for (int bit = 8 * byte, end = lesser(tile.bits, bit + 8); bit < end; ++bit) {
      const Sampler& sampler = samplers[bit];
      const auto add = [&](auto single) LBPCORE_INLINE_LAMBDA {
        T left[vector_bytes];
        T right[vector_bytes];
        LBPCORE_UNROLL
        for (int v = 0; v < vectors; ++v) {
          const Index at = v * V::lanes;
          const Sides<T> sides = sampler.template sides<decltype(single)::value>(centres + at, centre[v], y, x + at);
          sides.left.store(left + at);
          sides.right.store(right + at);
        }
        bytes = add_bit(bytes, repeat_byte(1 << bit % 8), at_least(left, right));
      };
      sampler.single() ? add(std::true_type{}) : add(std::false_type{});
    }
    return bytes;
  });
}

inline void code_samples(const SampleTile& tile, void* codes, Index stride) {
  const bool wide = tile.type == Number::f64;
  if (tile.arithmetic == Arithmetic::skimage) return code_with<Skimage>(tile, codes, stride);
  if (tile.arithmetic == Arithmetic::opencv)
    return (wide ? code_with<OpenCv<double>> : code_with<OpenCv<float>>)(tile, codes, stride);
  with_sampler(tile, [&](auto sampler) { code_with<decltype(sampler)>(tile, codes, stride); });
}

/// scikit-image's variance of the samples, which is NaN where it comes to 0.
inline void variance(const SampleTile& tile, double* out, Index stride) {
  using V = Vector<double>;
  constexpr int vectors = 4;
  constexpr Index run = vectors * V::lanes;
  constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
  Skimage samplers[64];
  for (int bit = 0; bit < tile.bits; ++bit) samplers[bit] = Skimage(tile, bit);
  const V count = V::repeat(tile.bits);
  for (Index y = 0; y < tile.height; ++y) {
    for (Index x = 0; x < tile.width; x += run) {
      const double* centres = static_cast<const double*>(tile.data) + y * tile.stride + x;
      V sums[vectors] = {};
      V squares[vectors] = {};
      for (int bit = 0; bit < tile.bits; ++bit) {
        LBPCORE_UNROLL
        for (int v = 0; v < vectors; ++v) {
          const Index at = v * V::lanes;
          const V value = samplers[bit].single() ? samplers[bit].value<true>(centres + at, y, x + at)
                                                 : samplers[bit].value<false>(centres + at, y, x + at);
          sums[v] = sums[v] + value;
          squares[v] = squares[v] + value * value;
        }
      }
      double results[run];
      LBPCORE_UNROLL
      for (int v = 0; v < vectors; ++v) {
        const V result = (squares[v] - sums[v] * sums[v] / count) / count;
        if_less(V::repeat(0), abs(result), result, V::repeat(not_a_number)).store(results + v * V::lanes);
      }
      std::memcpy(out + y * stride + x, results, lesser(run, tile.width - x) * sizeof(double));
    }
  }
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
