/// The steps of direct inversion, in loops that the compiler vectorises.
#pragma once

#include "kernels/simd/simd.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

constexpr Index pull_run = 1024;

/// The force on each difference, which is what it falls short of its target by, within limits.
template <int Taps>
LBPCORE_INLINE void find_forces(const Pull& pull, const Link& link, Index first, Index count,
                                float* __restrict forces) {
  using V = Vector<float>;
  const float* levels = pull.levels + first;
  const float* margins = pull.margins + first;
  const Relation* relations = link.relations + first;
  for (Index x = 0; x < count; ++x) forces[x] = static_cast<float>(static_cast<int>(relations[x]));
  const Link taps = link;
  const V zero = V::repeat(0);
  const V one = V::repeat(1);
  const V slack = V::repeat(pull.slack);
  const V loose_share = V::repeat(pull.loose_share);
  for (Index x = 0; x < count; x += V::lanes) {
    V shortfall = V::load(levels + x);
    LBPCORE_UNROLL
    for (int tap = 0; tap < Taps; ++tap)
      shortfall = multiply_subtract(V::repeat(taps.weights[tap]), V::load(levels + x + taps.offsets[tap]), shortfall);
    const V relation = V::load(forces + x);
    const V sign = max(zero - one, min(relation, one));
    const V margin = V::load(margins + x) + V::load(margins + x + taps.offsets[0]);
    shortfall = multiply_add(if_less(one, abs(relation), sign * loose_share, sign), margin, shortfall);
    const V low = if_less(zero, relation, slack, V::repeat(max_force)) * margin;
    const V high = if_less(relation, zero, slack, V::repeat(max_force)) * margin;
    if_less(V::repeat(2), relation, zero, max(zero - low, min(shortfall, high))).store(forces + x);
  }
}

LBPCORE_INLINE void add_scaled(const float* __restrict values, float weight, Index count, float* __restrict sums) {
  for (Index x = 0; x < count; ++x) sums[x] += weight * values[x];
}

inline void pull_links(const Pull& pull, Index begin, Index end) {
  alignas(vector_bytes) float forces[pull_run] = {};
  for (Index first = begin; first < end; first += pull_run) {
    const Index count = lesser(pull_run, end - first);
    for (const Link* link = pull.links; link < pull.links + pull.link_count; ++link) {
      if (link->taps == 1) {
        find_forces<1>(pull, *link, first, count, forces);
      } else {
        find_forces<4>(pull, *link, first, count, forces);
      }
      add_scaled(forces, -1, count, pull.forces + first);
      for (int tap = 0; tap < link->taps; ++tap)
        add_scaled(forces, link->weights[tap], count, pull.forces + first + link->offsets[tap]);
    }
  }
}

inline void shrink_rows(const Resampling& planes, Index begin, Index end) {
  const Index width = planes.width;
  const Index last = planes.height - 1;
  float* __restrict row = planes.scratch + 1;
  for (Index y = begin; y < end; ++y) {
    const float* a = planes.fine + greater<Index>(2 * y - 1, 0) * planes.stride;
    const float* b = planes.fine + 2 * y * planes.stride;
    const float* c = planes.fine + lesser(2 * y + 1, last) * planes.stride;
    const float* d = planes.fine + lesser(2 * y + 2, last) * planes.stride;
    const float lower = 2 * y < last ? 1 : 0;
    for (Index x = 0; x < width; ++x) row[x] = a[x] + 3 * b[x] + lower * (3 * c[x] + d[x]);
    row[-1] = row[0];
    row[width] = width % 2 == 0 ? row[width - 1] : 0;
    row[width + 1] = 0;
    float* __restrict out = planes.coarse + y * ((width + 1) / 2);
    for (Index x = 0; x < (width + 1) / 2; ++x)
      out[x] = (row[2 * x - 1] + row[2 * x + 2] + 3 * (row[2 * x] + row[2 * x + 1])) * (1.0F / 16);
  }
}

inline void grow_rows(const Resampling& planes, float weight, Index begin, Index end) {
  const Index half = (planes.width + 1) / 2;
  float* __restrict row = planes.scratch + 1;
  for (Index y = begin; y < end; ++y) {
    const Index other = y % 2 == 0 ? greater<Index>(y / 2 - 1, 0) : lesser(y / 2 + 1, (planes.height - 1) / 2);
    const float* own = planes.coarse + y / 2 * half;
    const float* beside = planes.coarse + other * half;
    for (Index x = 0; x < half; ++x) row[x] = (3 * own[x] + beside[x]) * (1.0F / 16);
    row[-1] = row[0];
    row[half] = row[half - 1];
    float* __restrict out = planes.fine + y * planes.stride;
    for (Index x = 0; x < planes.width / 2; ++x) {
      out[2 * x] = weight * out[2 * x] + (3 * row[x] + row[x - 1]);
      out[2 * x + 1] = weight * out[2 * x + 1] + (3 * row[x] + row[x + 1]);
    }
    if (planes.width % 2 == 1) out[2 * half - 2] = weight * out[2 * half - 2] + (3 * row[half - 1] + row[half - 2]);
  }
}

inline void step_ahead(float* __restrict steps, float momentum, float* __restrict levels, float* __restrict ahead,
                       Index count) {
  for (Index x = 0; x < count; ++x) {
    const float next = ahead[x] + steps[x];
    ahead[x] = next + momentum * (next - levels[x]);
    levels[x] = next;
    steps[x] = 0;
  }
}

inline void step_rounded(float* __restrict steps, float rate, float* __restrict levels, float* __restrict rounded,
                         Index count) {
  constexpr float rounder = 1.5F / epsilon<float>;
  for (Index x = 0; x < count; ++x) {
    levels[x] = greater(0.0F, lesser(255.0F, levels[x] + rate * steps[x]));
    rounded[x] = (levels[x] + rounder) - rounder;
    steps[x] = 0;
  }
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
