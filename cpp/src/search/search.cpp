#include "search/search.hpp"

#include "search/screen.hpp"
#include "search/tree.hpp"

namespace lbpcore {
namespace {

/// The two methods that prepare nothing.
template <typename Scalar>
class PlainSearch : public Search<Scalar> {
 public:
  PlainSearch(MatrixView<const Scalar> gallery, bool lanes) : gallery_(all_rows(gallery)), lanes_(lanes) {}

  void find(const kernels::Queries<Scalar>& queries) const override {
    if (lanes_) return search_kernels<Scalar>().search_lanes(queries, gallery_);
    this->with_heaps(queries, [&] { search_kernels<Scalar>().search_rows(queries, gallery_); });
  }

 private:
  kernels::Rows<Scalar> gallery_;
  bool lanes_;
};

}  // namespace

template <typename Scalar>
Method choose_method(const SearchShape& shape) {
  const auto [queries, gallery, features, count, term] = shape;
  const Index lanes = matrix_kernels().vector_bytes / Index{sizeof(Scalar)};
  const bool in_lanes = count == 1 && features <= kernels::max_lane_features && gallery <= 1 << 24;
  if (in_lanes && gallery * (2 * features + 4) <= (features <= 4 ? 320 : features <= 32 ? 480 : 280) * lanes)
    return Method::lanes;
  // A tree saves work once the gallery is large for its features.
  if (features <= 4 || (features <= 12 && gallery >= 4 * (8 + count) << features))
    return in_lanes && queries < 256 ? Method::lanes : Method::tree;
  const bool worth_screening = queries >= 48 && gallery * Index{sizeof(Scalar)} >= 96;
  return term == kernels::Term::squared_difference && worth_screening ? Method::screen : Method::rows;
}

template <typename Scalar>
std::unique_ptr<Search<Scalar>> Search<Scalar>::of(Method method, MatrixView<const Scalar> gallery, Job& job) {
  if (method == Method::tree) return std::make_unique<TreeSearch<Scalar>>(gallery, job);
  if (method == Method::screen) return std::make_unique<ScreenSearch<Scalar>>(gallery, job);
  return std::make_unique<PlainSearch<Scalar>>(gallery, method == Method::lanes);
}

Index queries_in_a_task(const SearchShape& shape, Method method, const Job& job) {
  const Index cost = (method == Method::tree ? 256 * (4 + shape.count) : shape.gallery + 16) * (shape.features + 4);
  const Index least = round_up(divide_up(1 << 19, cost), method == Method::lanes ? kernels::max_lanes : 1);
  if (method != Method::screen) return std::max(least, std::min<Index>(16, (Index{1} << 28) / cost));
  // A task reads the whole gallery, so a large one wants many queries. The threads get equally many tasks.
  const Index most = std::clamp<Index>(
      std::min((1 << 18) / shape.count, std::max<Index>(shape.gallery / 2, (1 << 15) / shape.features)), 6, 192);
  return std::max(least, divide_up(shape.queries, round_up(divide_up(shape.queries, most), job.threads())));
}

template <typename Scalar>
void search_all(NamedRows<Scalar> queries, MatrixView<const Scalar> gallery, SearchRequest request, Job& job,
                const std::function<void(Index, Index, kernels::Neighbour<Scalar>*)>& take) {
  const Metric metric = request.metric;
  const Method method = request.method;
  const Index count = request.count;
  const SearchShape shape{queries.rows.rows, gallery.rows, gallery.cols, count, cost_term(metric)};
  const auto search = Search<Scalar>::of(method, gallery, job);
  const Index step = std::min(shape.queries, queries_in_a_task(shape, method, job));
  job.for_each(divide_up(shape.queries, step), [&](Index task, int /*worker*/) {
    const Index first = task * step;
    MatrixView<const Scalar> rows = row_range(queries.rows, first, std::min(step, shape.queries - first));
    Matrix<Scalar> directions{is_angle(metric) ? rows.rows : 0, rows.cols};
    for (Index row = 0; row < directions.rows; ++row) {
      if (!to_direction(rows.row(row), metric, directions.row(row), rows.cols)) fail_on_bad_row({queries}, metric);
    }
    if (is_angle(metric)) rows = directions.view();
    const auto check = [&] {
      if (real_kernels<Scalar>().contains_nan(all_rows(rows), true)) fail_on_bad_row({queries}, metric);
    };
    if (method == Method::lanes || method == Method::tree) check();  // The others notice by themselves.
    Buffer<kernels::Neighbour<Scalar>> found(rows.rows * count);
    try {
      search->find({all_rows(rows), shape.term, count, found.data(), request.rooted});
      if (!std::all_of(found.begin(), found.end(), [](auto each) { return std::isfinite(each.cost); }))
        throw OutOfRange();
    } catch (const OutOfRange&) {
      check();
      throw;
    }
    take(first, rows.rows, found.data());
    job.advance(rows.rows * gallery.rows);
  });
}

#define LBPCORE_INSTANTIATE(Scalar)                                                          \
  template Method choose_method<Scalar>(const SearchShape&);                                 \
  template class Search<Scalar>;                                                             \
  template void search_all(NamedRows<Scalar>, MatrixView<const Scalar>, SearchRequest, Job&, \
                           const std::function<void(Index, Index, kernels::Neighbour<Scalar>*)>&);
LBPCORE_INSTANTIATE(float)
LBPCORE_INSTANTIATE(double)

}  // namespace lbpcore
