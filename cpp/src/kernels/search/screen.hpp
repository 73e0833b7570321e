/// Rules rows out by the products of their quantised directions, and computes the costs of the rest.
#pragma once

#include "kernels/linalg/rows.hpp"
#include "kernels/search/heap.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

/// |a - b|^2 = |a|^2 + |b|^2 - 2 |a| |b| cos, at the highest cosine that rounding allows.
template <typename T>
LBPCORE_INLINE Vector<T> least_cost(const Screening<T>& screening, T norm, const std::int32_t* products, Index at) {
  using V = Vector<T>;
  const V cosine =
      multiply_add(V::convert(products + at), V::repeat(product_unit<T>), V::repeat(screening.cosine_error));
  return multiply_subtract(cosine * V::load(screening.norms + at), V::repeat(2 * norm),
                           V::load(screening.offsets + at) + V::repeat(norm * norm * screening.shrink));
}

template <typename T>
void search_screened(const Queries<T>& queries, const ScreenedTile<T>& tile) {
  using V = Vector<T>;
  const Screening<T> screening = tile.screening;
  const Index length = tile.products.length;
  alignas(vector_bytes) T bounds[screen_columns];
  for (Index query = 0; query < queries.rows.count; ++query) {
    Neighbour<T>* heap = queries.heaps + query * queries.count;
    if (heap->cost == 0) continue;  // Later rows lose ties.
    const T norm = tile.query_norms[query];
    const std::int32_t* products = row_at(tile.products, query);
    V low = V::repeat(infinity<T>);
    for (Index at = 0; at < length; at += V::lanes) {
      const V bound = least_cost(screening, norm, products, at);
      bound.store(bounds + at);
      low = min(low, bound);
    }
    const auto check = [&](Index place) {
      const T* row = row_at(tile.gallery, tile.first + place);
      T cost;
      sum_group<Term::squared_difference, 1>(&row, row_at(queries.rows, query), queries.rows.length, &cost,
                                             Unchecked{});
      offer(heap, queries.count, {cost, tile.first + place});
    };
    const Neighbour<T> likeliest{low.lowest(), 0};
    if (likeliest.cost > heap->cost) continue;
    // It goes first, as its cost rules most others out.
    for_each_within(bounds, length, &likeliest, check);
    for_each_within(bounds, length, heap, [&](Index place) {
      if (bounds[place] > likeliest.cost) check(place);
    });
  }
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
