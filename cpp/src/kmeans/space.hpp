/// Weighted samples, in a space where the metric is Euclidean or L1.
#pragma once

#include <cmath>

#include "distance/directions.hpp"

namespace lbpcore {

/// For cosine and correlation, the samples are unit vectors: the nearest by angle is then the nearest in space.
template <typename Scalar>
struct Space {
  MatrixView<const Scalar> samples;
  const double* weights;
  Metric metric;

  bool l1() const { return metric == Metric::l1; }
  bool spherical() const { return is_angle(metric); }
  double weight(Index sample) const { return weights != nullptr ? weights[sample] : 1; }

  /// The L1 distance or the squared Euclidean one, from each of `rows` to `point`.
  void costs(const kernels::Rows<Scalar>& rows, const Scalar* point, Scalar* out) const {
    compare(cost_term(metric), rows, point, out);
  }

  Scalar cost(const Scalar* a, const Scalar* b) const {
    Scalar result = 0;
    costs({a, 0, samples.cols, nullptr, 1}, b, &result);
    return result;
  }

  /// The distance that obeys the triangle inequality.
  Scalar length(Scalar cost) const { return l1() ? cost : std::sqrt(std::max<Scalar>(cost, 0)); }

  decltype(kernels::RealKernels<Scalar>::compare_rows) compare = real_kernels<Scalar>().compare_rows;
};

}  // namespace lbpcore
