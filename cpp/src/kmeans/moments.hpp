/// The mean and variance of some rows, and the refusal of those that k-means cannot work on.
#pragma once

#include <numeric>
#include <vector>

#include "distance/directions.hpp"
#include "linalg/quantised.hpp"

namespace lbpcore {

template <typename Scalar>
struct Moments {
  Moments(NamedRows<Scalar> set, Job& job) : mean(set.rows.cols) {
    using Limits = std::numeric_limits<Scalar>;
    const MatrixView<const Scalar> rows = set.rows;
    const Index step = std::max<Index>(64, (1 << 18) / (rows.cols + 8));
    Matrix<double> parts{divide_up(rows.rows, step), 2 * rows.cols};
    job.for_each(parts.rows, [&](Index part, int /*worker*/) {
      std::vector<double> sums(parts.cols);
      real_kernels<Scalar>().add_moments(
          all_rows(row_range(rows, part * step, std::min(step, rows.rows - part * step))), rows.row(0), sums.data());
      std::copy(sums.begin(), sums.end(), parts.row(part));
    });
    std::vector<double> sums(parts.cols);
    for (Index part = 0; part < parts.rows; ++part)
      std::transform(sums.begin(), sums.end(), parts.row(part), sums.begin(), std::plus<>());
    for (Index i = 0; i < rows.cols; ++i) {
      const double shift = sums[i] / static_cast<double>(rows.rows);
      mean[i] = static_cast<Scalar>(rows.row(0)[i] + shift);
      variance += sums[rows.cols + i] / static_cast<double>(rows.rows) - shift * shift;
    }
    if (!(variance * static_cast<double>(rows.rows) < Limits::max() / 16)) {  // Else no row is too far out.
      finite_row_norms(rows, set.name, job);
      if (!std::isfinite(variance)) throw OutOfRange();
      Quantiser<Scalar> check(mean.data(), rows.cols);
      std::vector<std::int32_t> pairs(rows.cols);
      for (Index row = 0; row < rows.rows; ++row) check(rows.row(row), pairs.data());
    }
    for (Index row = 1; variance < Limits::min() * 0x1p24 && row < rows.rows; ++row) {
      require(std::equal(rows.row(0), rows.row(0) + rows.cols, rows.row(row)),
              "squared distances would underflow; scale the values up");
    }
  }

  std::vector<Scalar> mean;
  double variance = 0;  ///< The sum of the columns'.
};

}  // namespace lbpcore
