/// Lower bounds on the distances from many samples to one panel of centroids.
#pragma once

#include "kernels/search/screen.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

/// Sums the terms of each of `rows` with the panel's centroids, and calls `finish(i, sums)`.
template <Term Kind, typename T, typename Finish>
LBPCORE_INLINE void scan_panel(const Rows<T> rows, const T* panel, const Finish& finish) {
  using V = Vector<T>;
  constexpr int vectors = panel_centroids / V::lanes;
  constexpr int together = vectors >= 8 ? 1 : 8 / vectors;
  for (Index first = 0; first < rows.count; first += together) {
    const T* group[together];
    V sums[together][vectors];
    LBPCORE_UNROLL
    for (int r = 0; r < together; ++r) {
      group[r] = rows.data + rows.indices[lesser(first + r, rows.count - 1)] * rows.stride;
      LBPCORE_UNROLL
      for (int v = 0; v < vectors; ++v) sums[r][v] = V::repeat(0);
    }
    Index i = 0;
    do {
      LBPCORE_UNROLL
      for (int v = 0; v < vectors; ++v) {
        const V centroids = V::load(panel + i * panel_centroids + v * V::lanes);
        LBPCORE_UNROLL
        for (int r = 0; r < together; ++r) sums[r][v] = add_term<Kind>(V::repeat(group[r][i]), centroids, sums[r][v]);
      }
    } while (++i < rows.length);
    T stored[together][panel_centroids];
    LBPCORE_UNROLL
    for (int r = 0; r < together; ++r) {
      LBPCORE_UNROLL
      for (int v = 0; v < vectors; ++v) sums[r][v].store(stored[r] + v * V::lanes);
    }
    for (int r = 0; r < together && first + r < rows.count; ++r) finish(first + r, stored[r]);
  }
}

template <typename T>
void bound_panel(const PanelScan<T>& given) {
  using V = Vector<T>;
  const PanelScan<T> scan = given;
  // Leaves out the sample's own centroid, and notes the least of the rest.
  const auto close = [&](Index i, const auto& bound_at) LBPCORE_INLINE_LAMBDA {
    const V own = V::repeat(static_cast<T>(scan.own_places[scan.samples.indices[i]] - scan.first_place));
    V least = V::repeat(largest<T>);
    LBPCORE_UNROLL
    for (Index at = 0; at < panel_centroids; at += V::lanes) {
      const V bound =
          if_less(abs(V::count_from(static_cast<T>(at)) - own), V::repeat(1), V::repeat(largest<T>), bound_at(at));
      bound.store(scan.bounds + i * panel_centroids + at);
      least = min(least, bound);
    }
    scan.least[i] = least.lowest();
  };
  if (scan.quanta == nullptr) {
    scan_panel<Term::absolute_difference>(scan.samples, scan.panel, [&](Index i, const T* sums) LBPCORE_INLINE_LAMBDA {
      close(i, [&](Index at) {
        return V::load(sums + at) * V::repeat(scan.screening.shrink) + V::load(scan.screening.offsets + at);
      });
    });
    return;
  }
  const Rows<std::int32_t> quanta{scan.quanta, scan.quanta_length, scan.quanta_length, scan.samples.indices,
                                  scan.samples.count};
  scan_panel<Term::product>(quanta, scan.quantised_panel,
                            [&](Index i, const std::int32_t* products) LBPCORE_INLINE_LAMBDA {
                              const T norm = scan.sample_norms[quanta.indices[i]];
                              close(i, [&](Index at) { return least_cost(scan.screening, norm, products, at); });
                            });
}

template <typename T>
T loosen(T* bounds, const T* drifts, Index count) {
  using V = Vector<T>;
  V least = V::repeat(largest<T>);
  for (Index i = 0; i < count; i += V::lanes) {
    // Shrinking a little keeps it a bound through any number of roundings.
    const V bound = V::load(bounds + i) * V::repeat(1 - 2 * epsilon<T>) - V::load(drifts + i);
    bound.store(bounds + i);
    least = min(least, bound);
  }
  return least.lowest();
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
