/// Medians, sums and ranges of pixels, in loops that the compiler vectorises.
#pragma once

#include <cstring>

#include "kernels/simd/simd.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

/// Forgetful selection: of more than half of the values, neither the least nor the greatest can be the median. So
/// those two are dropped, and the next value joins the rest.
template <typename Pixel>
void median(const Rows<Pixel>& rows, int side, Pixel* out, Index stride) {
  constexpr Index run = vector_bytes / sizeof(Pixel);
  Index places[most_median_side * most_median_side];
  const int count = side * side;
  for (int i = 0; i < count; ++i) places[i] = (i / side - side / 2) * rows.stride + i % side - side / 2;
  Pixel kept[most_median_side * most_median_side / 2][run];
  for (Index y = 0; y < rows.count; ++y) {
    for (Index x = 0; x < rows.length; x += run) {
      const Pixel* centres = rows.data + y * rows.stride + x;
      int next = 0;
      for (; next < count / 2; ++next) std::memcpy(kept[next], centres + places[next], vector_bytes);
      const Pixel* spare = centres + places[next++];
      for (int left = count / 2; left > 0; spare = kept[--left]) {
        const Pixel* joining = centres + places[next++];
        Pixel low[run];
        Pixel high[run];
        LBPCORE_VECTORISE
        for (Index i = 0; i < run; ++i) {
          low[i] = lesser(spare[i], joining[i]);
          high[i] = greater(spare[i], joining[i]);
        }
        for (int k = 0; k < left; ++k) {
          LBPCORE_VECTORISE
          for (Index i = 0; i < run; ++i) {
            const Pixel above = greater(low[i], kept[k][i]);
            low[i] = lesser(low[i], kept[k][i]);
            kept[k][i] = lesser(above, high[i]);
            high[i] = greater(above, high[i]);
          }
        }
      }
      std::memcpy(out + y * stride + x, spare, vector_bytes);
    }
  }
}

template <typename Pixel>
void reach_level(const Rows<Pixel>& rows, Pixel level, std::uint8_t* __restrict out) {
  const Index width = rows.length;
  for (Index y = 0; y < rows.count; ++y) {
    const Pixel* row = rows.data + y * rows.stride;
    for (Index x = 0; x < width; ++x) out[y * width + x] = row[x] >= level ? 1 : 0;
  }
}

LBPCORE_INLINE void add_to(Summary& summary, double count, double sum, double lowest, double highest) {
  summary = {summary.count + count, summary.sum + sum, lesser(summary.lowest, lowest),
             greater(summary.highest, highest)};
}

/// Floats are summed in a fixed number of lanes, so that every instruction set gives the same bits.
template <typename Pixel>
void summarise_row(const Pixel* row, Index length, Summary& summary) {
  Index x = 0;
  if constexpr (std::is_integral_v<Pixel>) {
    std::uint32_t sum = 0;  // A tile's row is too short to overflow it.
    Pixel lowest = largest<Pixel>;
    Pixel highest = 0;
    for (; x < length; ++x) {
      sum += row[x];
      lowest = lesser(lowest, row[x]);
      highest = greater(highest, row[x]);
    }
    add_to(summary, static_cast<double>(length), sum, lowest, highest);
  } else {
    using V = Vector<Pixel>;
    constexpr Index run = 16;
    double sums[run] = {};
    V lowest = V::repeat(row[0]);
    V highest = lowest;
    for (; x + run <= length; x += run) {
      LBPCORE_VECTORISE
      for (Index i = 0; i < run; ++i) sums[i] += row[x + i];
      for (Index i = 0; i < run; i += V::lanes) {
        lowest = min(lowest, V::load(row + x + i));
        highest = max(highest, V::load(row + x + i));
      }
    }
    double sum = 0;
    for (const double each : sums) sum += each;
    add_to(summary, static_cast<double>(x), sum, lowest.lowest(), highest.highest());
    for (; x < length; ++x) add_to(summary, 1, row[x], row[x], row[x]);
  }
}

template <typename Pixel>
void summarise(const Rows<Pixel>& rows, const std::uint8_t* mask, Index mask_stride, Summary& summary) {
  Summary total = summary;
  for (Index y = 0; y < rows.count; ++y) {
    const Pixel* row = rows.data + y * rows.stride;
    if (mask == nullptr) summarise_row(row, rows.length, total);
    for (Index x = 0; mask != nullptr && x < rows.length; ++x) {
      const double value = row[x];
      if (mask[y * mask_stride + x] != 0 && magnitude(value) <= largest<double>) add_to(total, 1, value, value, value);
    }
  }
  summary = total;
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
