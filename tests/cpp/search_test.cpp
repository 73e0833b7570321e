// Distances, searches and clusters.
#include <algorithm>

#include "check.hpp"

namespace {

using namespace lbpcore;

template <typename Scalar>
void check_distances(Index rows, Index features) {
  const RowMatrix<Scalar> a = gaussian<Scalar>(rows, features).cwiseAbs();
  const RowMatrix<Scalar> b = gaussian<Scalar>(70, features).cwiseAbs();
  const RowMatrix<Scalar> expected = RowMatrix<Scalar>::NullaryExpr(rows, 70, [&](Index i, Index j) {
    return ((a.row(i) - b.row(j)).array().square() / (a.row(i) + b.row(j)).array()).sum();
  });
  check(to_eigen(pairwise_distances(view(a), view(b), {Metric::chi2, {}})).isApprox(expected),
        "chi-square follows its definition");
  const Neighbors<Scalar> found = nearest_neighbors(view(b), view(b), 2, {Metric::correlation, {}});
  check(found.indices.row(69)[0] == 69 && found.distances.row(69)[0] == 0, "a row is nearest to itself");
}

template <typename Scalar>
void check_clusters(Metric metric, Index features, Index count) {
  const RowMatrix<Scalar> samples = gaussian<Scalar>(std::max<Index>(300, count + 99), features);
  for (const Seeding seeding : {Seeding::plus_plus, Seeding::sample, Seeding::uniform, Seeding::cluster}) {
    KmeansOptions options;
    options.metric = metric;
    options.seeding = seeding;
    options.max_iterations = 4;
    const Clusters<Scalar> clusters = kmeans(view(samples), count, options);
    const Neighbors<Scalar> nearest = nearest_neighbors(view(samples), clusters.centroids.view(), 1, {metric, {}});
    check(std::equal(clusters.labels.begin(), clusters.labels.end(), nearest.indices.values.begin()),
          "each sample has its nearest centroid");
    check(assign_clusters(view(samples), clusters.centroids.view(), options).inertia == clusters.inertia,
          "assigning the samples again costs the same");
  }
}

template <typename Scalar>
void check_search(Index queries, Index gallery, Index features, Index count) {
  const RowMatrix<Scalar> a = gaussian<Scalar>(queries, features);
  const RowMatrix<Scalar> b = gaussian<Scalar>(gallery, features);
  const Neighbors<Scalar> found = nearest_neighbors(view(a), view(b), count);
  RowMatrix<Scalar> all = to_eigen(pairwise_distances(view(a), view(b)));
  check(all.row(0).transpose().isApprox((b.rowwise() - a.row(0)).rowwise().norm()), "distances are Euclidean");
  for (Index row = 0; row < queries; ++row)
    std::partial_sort(&all(row, 0), &all(row, 0) + count, &all(row, 0) + gallery);
  check(to_eigen(found.distances) == all.leftCols(count), "a search finds the least distances");
}

template <typename Scalar>
void check_all() {
  for (const Index features : {3, 301}) {
    check_distances<Scalar>(1, features);
    check_distances<Scalar>(40, features);
  }
  check_search<Scalar>(513, 4100, 3, 5);
  check_search<Scalar>(131, 17, 19, 1);
  check_search<Scalar>(131, 5, 70, 2);
  check_search<Scalar>(97, 700, 67, 3);
  for (const Metric metric : {Metric::euclidean, Metric::l1, Metric::cosine, Metric::correlation}) {
    check_clusters<Scalar>(metric, 7, 37);
    check_clusters<Scalar>(metric, 45, 3);
    check_clusters<Scalar>(metric, 45, 50);
  }
  check_clusters<Scalar>(Metric::euclidean, 3, 600);
}

}  // namespace

void check_searches() {
  check_all<float>();
  check_all<double>();
}
