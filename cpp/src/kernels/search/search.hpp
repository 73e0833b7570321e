/// Searches that compute the cost of every row that they reach.
#pragma once

#include "kernels/linalg/transpose.hpp"
#include "kernels/search/heap.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

/// Calls `body` with one of the two costs' terms as a compile-time constant.
template <typename Body>
LBPCORE_INLINE void with_cost(Term term, const Body& body) {
  if (term == Term::absolute_difference) return body(std::integral_constant<Term, Term::absolute_difference>{});
  body(std::integral_constant<Term, Term::squared_difference>{});
}

template <typename T>
void search_rows(const Queries<T>& queries, const Rows<T>& gallery) {
  constexpr Index most = 256;
  const Index step = greater<Index>(4, lesser(most, 8192 / gallery.length));  // These stay in cache for all queries.
  T costs[most] = {};
  with_cost(queries.term, [&](auto kind) {
    for (Index first = 0; first < gallery.count; first += step) {
      const Rows<T> some = part_of(gallery, first, lesser(step, gallery.count - first));
      for (Index query = 0; query < queries.rows.count; ++query) {
        if (first == 0 && query + 4 < queries.rows.count) prefetch_row(queries.rows, query + 4);
        sum_rows<decltype(kind)::value>(some, row_at(queries.rows, query), costs, Unchecked{});
        Neighbour<T>* heap = queries.heaps + query * queries.count;
        for (Index i = 0; some.count < 32 && i < some.count; ++i) offer(heap, queries.count, {costs[i], first + i});
        if (some.count >= 32) offer_costs(costs, some.count, first, heap, queries.count);
      }
    }
  });
}

/// Each lane holds a query, so short rows fill the vectors and nothing branches.
template <Term Kind, typename T>
void search_in_lanes(const Queries<T> queries, const Rows<T> gallery) {
  using V = Vector<T>;
  constexpr int vectors = vector_registers / 8;
  constexpr Index width = vectors * V::lanes;
  alignas(vector_bytes) T columns[max_lane_features * width];
  for (Index first = 0; first < queries.rows.count; first += width) {
    const Index size = lesser(width, queries.rows.count - first);
    if (size < width) std::memset(columns, 0, gallery.length * width * sizeof(T));
    // No hardware prefetcher can guess which of the listed rows come next.
    for (Index r = first + width;
         queries.rows.indices != nullptr && gallery.length > 8 && r < lesser(queries.rows.count, first + 2 * width);
         ++r)
      prefetch_row(queries.rows, r);
    transpose(part_of(queries.rows, first, size), columns, width);
    V best[vectors];
    V second[vectors];
    V indices[vectors];
    LBPCORE_UNROLL
    for (int v = 0; v < vectors; ++v) best[v] = second[v] = indices[v] = V::repeat(infinity<T>);
    V index = V::repeat(0);
    for (Index r = 0; r < gallery.count; ++r, index = index + V::repeat(1)) {
      const T* row = gallery.data + r * gallery.stride;
      V sums[vectors] = {};
      Index i = 0;
      do {
        LBPCORE_UNROLL
        for (int v = 0; v < vectors; ++v)
          sums[v] = add_term<Kind>(V::load(columns + i * width + v * V::lanes), V::repeat(row[i]), sums[v]);
      } while (++i < gallery.length);
      LBPCORE_UNROLL
      for (int v = 0; v < vectors; ++v) {
        if (queries.rooted) sums[v] = sqrt(sums[v]);
        indices[v] = if_less(sums[v], best[v], index, indices[v]);
        second[v] = min(second[v], max(best[v], sums[v]));
        best[v] = min(best[v], sums[v]);
      }
    }
    T results[3][width];
    LBPCORE_UNROLL
    for (int v = 0; v < vectors; ++v) {
      best[v].store(results[0] + v * V::lanes);
      second[v].store(results[1] + v * V::lanes);
      min(indices[v], index - V::repeat(1)).store(results[2] + v * V::lanes);
    }
    for (Index lane = 0; lane < size; ++lane) {
      Neighbour<T>* found = queries.heaps + (first + lane) * queries.count;
      found[queries.count - 1].cost = results[1][lane];
      found[0] = {results[0][lane], static_cast<Index>(results[2][lane])};
    }
  }
}

template <typename T>
void search_lanes(const Queries<T>& queries, const Rows<T>& gallery) {
  with_cost(queries.term, [&](auto kind) { search_in_lanes<decltype(kind)::value>(queries, gallery); });
}

/// Enters boxes from the nearest. A box's cost is that of its nearest point, and rounding never reverses two such sums.
template <Term Kind, typename T>
struct TreeWalk {
  const TreeLevel<T>* levels;
  const T* query;
  Index length;
  Neighbour<T>* heap;
  Index count;
  bool rooted;

  void enter(int height, Index node) const {  // NOLINT(misc-no-recursion): each level is 16 times the last.
    using V = Vector<T>;
    constexpr int vectors = tree_fan / V::lanes;
    const TreeLevel<T>& level = levels[height];
    V costs[vectors] = {};
    for (Index i = 0; i < length; ++i) {
      const V value = V::repeat(query[i]);
      LBPCORE_UNROLL
      for (int v = 0; v < vectors; ++v) {
        const Index at = (node * length + i) * tree_fan + v * V::lanes;
        costs[v] =
            add_term<Kind>(value, max(V::load(level.lows + at), min(value, V::load(level.highs + at))), costs[v]);
      }
    }
    LBPCORE_UNROLL
    for (int v = 0; v < vectors; ++v) costs[v] = rooted ? sqrt(costs[v]) : costs[v];
    const auto lanes_within = [&](T bound) LBPCORE_INLINE_LAMBDA {
      unsigned lanes = 0;
      LBPCORE_UNROLL
      for (int v = 0; v < vectors; ++v) lanes |= at_most(costs[v], V::repeat(bound)) << v * V::lanes;
      return lanes;
    };
    while (lanes_within(lesser(heap->cost, largest<T>)) != 0) {
      V low = costs[0];
      LBPCORE_UNROLL
      for (int v = 1; v < vectors; ++v) low = min(low, costs[v]);
      const T least = low.lowest();
      for (unsigned lanes = lanes_within(least); lanes != 0; lanes &= lanes - 1) {
        const Index box = node * tree_fan + lowest_bit(lanes);
        const Neighbour<T> best_inside{least, level.firsts[box]};
        if (before(best_inside, *heap)) height == 0 ? sink(heap, count, best_inside) : enter(height - 1, box);
      }
      LBPCORE_UNROLL
      for (int v = 0; v < vectors; ++v)
        costs[v] = if_less(V::repeat(least), costs[v], costs[v], V::repeat(infinity<T>));
    }
  }
};

template <typename T>
void search_tree(const Queries<T>& queries, const TreeLevel<T>* levels, int top) {
  with_cost(queries.term, [&](auto kind) {
    for (Index query = 0; query < queries.rows.count; ++query) {
      TreeWalk<decltype(kind)::value, T>{levels,
                                         row_at(queries.rows, query),
                                         queries.rows.length,
                                         queries.heaps + query * queries.count,
                                         queries.count,
                                         queries.rooted}
          .enter(top, 0);
    }
  });
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
