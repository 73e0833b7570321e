/// Exact searches of one gallery for many queries, by L1 or squared Euclidean cost. Every value must be finite.
#pragma once

#include <functional>
#include <memory>

#include "distance/directions.hpp"

namespace lbpcore {

/// What fills a heap of neighbours at first.
template <typename Scalar>
constexpr kernels::Neighbour<Scalar> sentinel{std::numeric_limits<Scalar>::infinity(), 0};

template <typename Scalar>
constexpr auto is_before = [](kernels::Neighbour<Scalar> a, kernels::Neighbour<Scalar> b) {
  return a.cost < b.cost || (a.cost == b.cost && a.index < b.index);
};

enum class Method : std::uint8_t {
  lanes,   ///< Short rows and a small gallery. Of two neighbours, the second has only its cost.
  tree,    ///< Short rows and a large gallery.
  rows,    ///< Few rows on either side.
  screen,  ///< The rest, for the Euclidean cost.
};

struct SearchShape {
  Index queries;
  Index gallery;
  Index features;
  Index count;  ///< Of neighbours.
  kernels::Term term;
};

/// The quickest. Methods round in two ways, and the number of queries never decides which.
template <typename Scalar>
Method choose_method(const SearchShape& shape);

template <typename Scalar>
class Search {
 public:
  /// `gallery` must outlive it.
  static std::unique_ptr<Search> of(Method method, MatrixView<const Scalar> gallery, Job& job);

  virtual ~Search() = default;

  /// Writes each query's neighbours, nearest first, where ties go to the lower index. Any thread may call it.
  virtual void find(const kernels::Queries<Scalar>& queries) const = 0;

 protected:
  /// Runs `fill()` on empty heaps, and then puts them in order.
  template <typename Fill>
  static void with_heaps(const kernels::Queries<Scalar>& queries, const Fill& fill) {
    std::fill_n(queries.heaps, queries.rows.count * queries.count, sentinel<Scalar>);
    fill();
    search_kernels<Scalar>().order_heaps(queries.heaps, queries.rows.count, queries.count);
  }
};

/// How many queries make a task.
Index queries_in_a_task(const SearchShape& shape, Method method, const Job& job);

struct SearchRequest {
  Metric metric;
  Method method;
  Index count;          ///< Of neighbours.
  bool rooted = false;  ///< As in `kernels::Queries`.
};

/// Calls `take(first, rows, found)` in parallel for runs of queries, with `count` neighbours for each of the `rows`.
///
/// For an angle, the gallery must hold directions. A query that the metric does not take is an error, and an infinite
/// cost is `OutOfRange`. Each query adds the gallery's size to the progress.
template <typename Scalar>
void search_all(NamedRows<Scalar> queries, MatrixView<const Scalar> gallery, SearchRequest request, Job& job,
                const std::function<void(Index, Index, kernels::Neighbour<Scalar>*)>& take);

}  // namespace lbpcore
