/// A query's best neighbours so far, as a heap with the worst on top.
#pragma once

#include "kernels/simd/simd.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

template <typename T>
LBPCORE_INLINE bool before(Neighbour<T> a, Neighbour<T> b) {
  return (a.cost < b.cost) | ((a.cost == b.cost) & (a.index < b.index));
}

/// A heap this small is kept sorted, which mispredicts fewer branches.
constexpr Index max_sorted = 24;

/// Replaces the top of a heap that need not stay sorted.
template <typename T>
LBPCORE_INLINE void sift(Neighbour<T>* heap, Index count, Neighbour<T> entry) {
  Index place = 0;
  for (Index child = 1; child < count; child = 2 * place + 1) {
    if (child + 1 < count) child += before(heap[child], heap[child + 1]);
    if (!before(entry, heap[child])) break;
    heap[place] = heap[child];
    place = child;
  }
  heap[place] = entry;
}

/// Replaces the top.
template <typename T>
LBPCORE_INLINE void sink(Neighbour<T>* heap, Index count, Neighbour<T> entry) {
  if (count > max_sorted) return sift(heap, count, entry);
  Index place = 0;
  for (; place + 1 < count && before(entry, heap[place + 1]); ++place) heap[place] = heap[place + 1];
  heap[place] = entry;
}

template <typename T>
LBPCORE_INLINE void offer(Neighbour<T>* heap, Index count, Neighbour<T> entry) {
  if (before(entry, *heap)) sink(heap, count, entry);
}

/// Calls `visit(place)` for the values that are at most the heap's worst cost, which it may lower. `values` has room
/// for a whole number of vectors.
template <typename T, typename Visit>
LBPCORE_INLINE void for_each_within(const T* values, Index length, const Neighbour<T>* heap, const Visit& visit) {
  using V = Vector<T>;
  for (Index first = 0; first < length; first += V::lanes) {
    for (unsigned lanes = at_most(V::load(values + first), V::repeat(heap->cost)); lanes != 0; lanes &= lanes - 1) {
      const Index place = first + lowest_bit(lanes);
      if (place < length && values[place] <= heap->cost) visit(place);
    }
  }
}

template <typename T>
void offer_costs(const T* costs, Index length, Index first, Neighbour<T>* heap, Index count) {
  for_each_within(costs, length, heap, [&](Index place) { offer(heap, count, {costs[place], first + place}); });
}

template <typename T>
void order_heaps(Neighbour<T>* heaps, Index heap_count, Index count) {
  for (Neighbour<T>* heap = heaps; heap < heaps + heap_count * count; heap += count) {
    for (Index end = count - 1, start = 0; end > start; --end, start += count <= max_sorted) {
      const Neighbour<T> last = heap[end];
      heap[end] = heap[start];
      count <= max_sorted ? void(heap[start] = last) : sift(heap, end, last);
    }
  }
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
