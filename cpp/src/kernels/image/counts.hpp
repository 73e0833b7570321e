/// Counts labels, and turns the counts into histograms.
#pragma once

#include "kernels/simd/simd.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

/// Pixel x of each four goes to the table `x % 4 * table_stride` further on.
template <bool Masked, typename Code>
LBPCORE_INLINE void tally_rows(const Rows<Code> labels, const std::uint8_t* mask, Index mask_stride,
                               std::uint32_t* __restrict counts, Index table_stride) {
  for (Index y = 0; y < labels.count; ++y) {
    const Code* row = labels.data + y * labels.stride;
    const auto weight = [&](Index x) { return !Masked || mask[y * mask_stride + x] != 0 ? 1U : 0U; };
    Index x = 0;
    for (; x + 4 <= labels.length; x += 4) {
      LBPCORE_UNROLL
      for (int i = 0; i < 4; ++i) counts[row[x + i] + i * table_stride] += weight(x + i);
    }
    for (; x < labels.length; ++x) counts[row[x]] += weight(x);
  }
}

template <typename Code>
void tally(const Rows<Code>& labels, const std::uint8_t* mask, Index mask_stride, std::uint32_t* counts, Index bins) {
  const auto count_into = [&](std::uint32_t* tables, Index table_stride) LBPCORE_INLINE_LAMBDA {
    if (mask != nullptr) return tally_rows<true>(labels, mask, mask_stride, tables, table_stride);
    tally_rows<false>(labels, mask, mask_stride, tables, table_stride);
  };
  // Neighbours often share a label, and each increment then waits for the last. Four tables take turns.
  constexpr Index most_bins = 600;
  if (bins > most_bins || labels.count * labels.length < 3 * bins) return count_into(counts, 0);
  std::uint32_t tables[4 * most_bins];
  for (int table = 0; table < 4; ++table) {
    for (Index bin = 0; bin < bins; ++bin) tables[table * most_bins + bin] = 0;
  }
  count_into(tables, most_bins);
  for (Index bin = 0; bin < bins; ++bin) {
    counts[bin] += tables[bin] + tables[most_bins + bin] + tables[2 * most_bins + bin] + tables[3 * most_bins + bin];
  }
}

template <typename Code>
void join(const Code* first, int first_step, const Code* second, int second_step, const std::uint8_t* levels,
          Index count, std::uint16_t* __restrict out) {
  for (Index i = 0; i < count; ++i)
    out[i] = static_cast<std::uint16_t>(first[i] * first_step + second[i] * second_step + levels[i]);
}

inline void slide_window(std::int32_t* __restrict sums, const Rows<std::int32_t>& entering,
                         const Rows<std::int32_t>& leaving, const float* factors, float* out, Index stride) {
  const Index bins = entering.length;
  for (Index x = 0; x < entering.count; ++x) {
    const std::int32_t* added = entering.data + x * entering.stride;
    const std::int32_t* taken = leaving.data + x * leaving.stride;
    float* __restrict to = out + x * stride;
    const float factor = factors[x];
    for (Index bin = 0; bin < bins; ++bin) {
      sums[bin] += added[bin] - taken[bin];
      to[bin] = static_cast<float>(sums[bin]) * factor;
    }
  }
}

inline std::uint64_t sum_counts(const std::uint32_t* counts, Index bins, bool squared) {
  std::uint32_t sum = 0;
  std::uint64_t squares = 0;
  if (squared) {
    for (Index bin = 0; bin < bins; ++bin) squares += std::uint64_t{counts[bin]} * counts[bin];
  } else {
    for (Index bin = 0; bin < bins; ++bin) sum += counts[bin];
  }
  return squares + sum;
}

inline void scale_counts(const std::uint32_t* counts, Index bins, double factor, bool take_root,
                         float* __restrict out) {
  for (Index bin = 0; bin < bins; ++bin) out[bin] = static_cast<float>(counts[bin] * factor);
  if (!take_root) return;
  using V = Vector<float>;
  Index bin = 0;
  for (; bin + V::lanes <= bins; bin += V::lanes) sqrt(V::load(out + bin)).store(out + bin);
  for (; bin < bins; ++bin) out[bin] = root(out[bin]);
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
