/// The arithmetic of distances: how two sets of rows are compared, a block of each at a time.
#pragma once

#include <optional>
#include <vector>

#include "distance/directions.hpp"
#include "linalg/packed_matrix.hpp"
#include "support/scratch.hpp"

namespace lbpcore {

/// What decides how a distance is rounded. It follows from the two whole sets, so no block or thread changes it.
template <typename Scalar>
struct DistancePlan {
  DistancePlan(NamedRows<Scalar> first, NamedRows<Scalar> second, Metric wanted);

  NamedRows<Scalar> a;
  NamedRows<Scalar> b;
  Metric metric;
  /// Products take half the work of squared differences, and |a - b|^2 = |a|^2 + |b|^2 - 2 a.b. Close pairs lose digits
  /// that way, and are summed again. So Euclidean distances use products only if a trial finds few of those.
  kernels::Term term;
  std::vector<Scalar> origin;  ///< For those products, if measuring from 0 would leave too many pairs close.
  bool pack;                   ///< It pays unless one set is tiny, and sums feature by feature.
};

/// One thread's working memory. A row that the metric does not take is an error.
template <typename Scalar>
class Comparer {
 public:
  explicit Comparer(const DistancePlan<Scalar>& plan) : plan_(plan) {}

  /// Takes rows of either set.
  void set_columns(MatrixView<const Scalar> rows);

  /// The distances from rows of the other set to those. They go to `out` if that has data. Otherwise they last until
  /// the next call, and have room for whole vectors.
  MatrixView<const Scalar> compare(MatrixView<const Scalar> rows, MatrixView<Scalar> out = {});

 private:
  /// Rows as the kernels take them: directions for an angle, and measured from any origin.
  struct Prepared {
    MatrixView<const Scalar> values;
    MatrixView<const Scalar> exact;  ///< For differences.
    Scalar* squares = nullptr;       ///< For Euclidean distances from products.
    Scratch<Scalar> storage;
  };

  void prepare(MatrixView<const Scalar> rows, Prepared& prepared) const;
  void refine(const Scalar* row, Scalar* distances, Scalar least);
  void check(bool fine) const;

  const DistancePlan<Scalar>& plan_;
  Prepared rows_;
  Prepared columns_;
  std::optional<PackedMatrix<Scalar>> packed_;
  Scratch<Scalar> sums_;
  Scratch<Scalar> difference_;
};

}  // namespace lbpcore
