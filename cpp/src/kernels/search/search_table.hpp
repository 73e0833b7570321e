/// The kernels that search a gallery. A cost is an L1 distance or a squared Euclidean one.
#pragma once

#include "kernels/linalg/matrix_table.hpp"

namespace lbpcore::kernels {

/// Ordered by cost and then by index, so candidates may come in any order.
template <typename T>
struct Neighbour {
  T cost;
  Index index;
};

/// Some queries, each with a heap of `count` neighbours whose worst is on top.
template <typename T>
struct Queries {
  Rows<T> rows;
  Term term;
  Index count;
  Neighbour<T>* heaps;
  bool rooted = false;  ///< Lanes and trees then rank by the costs' roots, which can tie where the costs do not.
};

constexpr Index max_lane_features = 96;
constexpr Index tree_fan = 16;

/// One level of a tree of boxes, where those of level 0 are the gallery's rows. Each `tree_fan` boxes lie together as
/// columns, and make one box of the next level. Boxes at infinity fill the gaps.
template <typename T>
struct TreeLevel {
  const T* lows;
  const T* highs;
  const Index* firsts;  ///< The lowest index in each box.
};

/// What turns the product of two quantised directions into a lower bound on the squared distance.
template <typename T>
struct Screening {
  const T* norms;    ///< Of the rows that a query is compared with.
  const T* offsets;  ///< Added to each bound: the squared norm, and a huge number where there is no row.
  T cosine_error;
  T shrink;  ///< A factor just below 1 that allows for rounding.
};

constexpr Index screen_columns = 512;

/// Quantised products of some queries with up to `screen_columns` rows of a gallery, from `first`.
template <typename T>
struct ScreenedTile {
  Rows<std::int32_t> products;
  const T* query_norms;
  Screening<T> screening;
  Rows<T> gallery;
  Index first;
};

constexpr Index panel_centroids = 16;

/// Lower bounds on the costs of some samples against a panel of centroids. Arrays by sample are indexed like the rows
/// of `samples`, and those by centroid have `panel_centroids` entries.
template <typename T>
struct PanelScan {
  Rows<T> samples;
  const std::int32_t* quanta;  ///< The samples' quantised directions, or null for L1.
  Index quanta_length;
  const T* sample_norms;
  const std::int32_t* own_places;  ///< Of each sample's own centroid, which is left out.

  const T* panel;  ///< The centroids as columns, for L1.
  const std::int32_t* quantised_panel;
  Screening<T> screening;
  Index first_place;

  T* bounds;  ///< `panel_centroids` for each listed sample.
  T* least;   ///< The least of those.
};

template <typename T>
struct SearchKernels {
  /// Offers `length` costs, of the rows from `first`, to a heap of `count`.
  void (*offer_costs)(const T* costs, Index length, Index first, Neighbour<T>* heap, Index count);
  /// Puts each heap in order, nearest first.
  void (*order_heaps)(Neighbour<T>* heaps, Index heap_count, Index count);

  // These two sum a cost as `compare_rows` does.
  void (*search_rows)(const Queries<T>& queries, const Rows<T>& gallery);
  void (*search_screened)(const Queries<T>& queries, const ScreenedTile<T>& tile);
  // These two sum it feature by feature.
  void (*search_tree)(const Queries<T>& queries, const TreeLevel<T>* levels, int top);
  /// For a `count` of 1 or 2. It writes the neighbours in order, and gives the second no index.
  void (*search_lanes)(const Queries<T>& queries, const Rows<T>& gallery);

  void (*bound_panel)(const PanelScan<T>& scan);
  /// bounds -= drifts, and returns the least. `count` is a multiple of 16.
  T (*loosen)(T* bounds, const T* drifts, Index count);
};

struct AllSearchKernels : SearchKernels<float>, SearchKernels<double> {};

}  // namespace lbpcore::kernels
