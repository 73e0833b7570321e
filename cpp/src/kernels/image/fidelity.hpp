/// Sums that compare two images, in loops that the compiler vectorises.
#pragma once

#include "kernels/simd/simd.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

/// The sum of `term(x)` below `count`, in an order that does not depend on the compiler.
template <typename Term>
LBPCORE_INLINE double sum_of(Index count, const Term& term) {
  constexpr Index run = 32;
  double sums[run] = {};
  Index first = 0;
  for (; first + run <= count; first += run) {
    for (Index i = 0; i < run; ++i) sums[i] += term(first + i);
  }
  for (Index i = 0; i < count - first; ++i) sums[i] += term(first + i);
  double total = 0;
  for (const double sum : sums) total += sum;
  return total;
}

template <typename Pixel>
double squared_error(const Pixel* a, const Pixel* b, Index count, double unit) {
  if constexpr (sizeof(Pixel) == 1) {
    constexpr Index run = 1 << 15;  // Its sum fits 31 bits.
    double total = 0;
    for (Index first = 0; first < count; first += run) {
      std::int32_t sum = 0;
      for (Index x = first, end = lesser(count, first + run); x < end; ++x) {
        const auto difference = static_cast<std::int16_t>(a[x] - b[x]);
        sum += difference * difference;
      }
      total += sum;
    }
    return total * unit * unit;
  } else {
    // Only doubles must be scaled first, lest their squares leave the range.
    constexpr bool wide = sizeof(Pixel) == sizeof(double);
    return (wide ? 1 : unit * unit) * sum_of(count, [&](Index x) {
             const double difference = (a[x] - b[x]) * (wide ? unit : 1);
             return difference * difference;
           });
  }
}

/// Wang and others' index, with the sample covariance, from each window's sums of a, b, ab and a^2 + b^2.
template <typename Pixel>
double similarity(const Rows<Pixel>& a, const Rows<Pixel>& b, double unit) {
  constexpr Index side = ssim_window;
  constexpr Index strip = 128;
  constexpr double area = side * side;
  double moments[4][strip + side];
  double across[side][4][strip];  // For the last few rows.
  double total = 0;
  for (Index first = 0; first + side <= a.length; first += strip) {
    const Index width = lesser(strip, a.length - side + 1 - first);
    for (Index y = 0; y < a.count; ++y) {
      for (Index x = 0; x < width + side - 1; ++x) {
        const double p = moments[0][x] = a.data[y * a.stride + first + x] * unit;
        const double q = moments[1][x] = b.data[y * b.stride + first + x] * unit;
        moments[2][x] = p * q;
        moments[3][x] = p * p + q * q;
      }
      const auto add_up = [](const auto& value) LBPCORE_INLINE_LAMBDA {
        double sum = value(0);
        LBPCORE_UNROLL
        for (int i = 1; i < side; ++i) sum += value(i);
        return sum;
      };
      for (int m = 0; m < 4; ++m) {
        for (Index x = 0; x < width; ++x) across[y % side][m][x] = add_up([&](int i) { return moments[m][x + i]; });
      }
      if (y + 1 < side) continue;
      total += sum_of(width, [&](Index x) LBPCORE_INLINE_LAMBDA {
        const auto mean = [&](int m) { return add_up([&](int i) { return across[i][m][x]; }) * (1 / area); };
        const double product = mean(0) * mean(1);
        const double squares = mean(0) * mean(0) + mean(1) * mean(1);
        constexpr double unbiased = area / (area - 1);
        return (2 * product + 1e-4) * (2 * unbiased * (mean(2) - product) + 9e-4) /
               ((squares + 1e-4) * (unbiased * (mean(3) - squares) + 9e-4));
      });
    }
  }
  return total;
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
