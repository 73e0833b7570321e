/// Correlations with unit atoms by 16-bit products, and the bounds on their errors.
///
/// Faces and glyphs share a direction, the axis, along which most of each lies. Those parts are multiplied in full
/// precision and only the rest is rounded, so the bounds shrink with the rest of both signal and atom.
#pragma once

#include <vector>

#include "linalg/quantised.hpp"

namespace lbpcore {

template <typename Scalar>
class Screen {
 public:
  Screen(MatrixView<const Scalar> atoms, Job& job)
      : axis_(axis_of(atoms)), shares_(shares_of(atoms, job)), rest_(atoms, axis_.data(), job, shares_.data()) {}

  /// One thread's products, for a tile of signals at a time.
  class Tile {
   public:
    Tile(const Screen& screen, Index capacity)
        : screen_(screen),
          quanta_(capacity, divide_up(screen.axis_.size(), 2)),
          products_(capacity, screen.rest_.packed.padded()),
          rows_(capacity) {}

    void correlate(MatrixView<const Scalar> signals) {
      const QuantisedRows<Scalar>& atoms = screen_.rest_;
      for (Index i = 0; i < signals.rows; ++i) {
        Quantiser<Scalar> quantiser(screen_.axis_.data(), signals.cols);  // No signal's bound depends on another's.
        Scalar share = 0;
        real_kernels<Scalar>().dot_rows(all_rows(row_range(signals, i, 1)), screen_.axis_.data(), &share);
        const Scalar rest = quantiser(signals.row(i), quanta_.row(i), share);
        rows_[i] = {products_.row(i),
                    screen_.shares_.data(),
                    atoms.norms.data(),
                    share,
                    rest,
                    cosine_error(quantiser.error(), atoms.error),
                    sum_slack<Scalar>(64 + signals.cols / 16)};
      }
      atoms.packed.multiply(row_range(quanta_.view(), 0, signals.rows), products_.view());
    }

    const kernels::Screened<Scalar>& row(Index index) const { return rows_[index]; }

   private:
    const Screen& screen_;
    PaddedMatrix<std::int32_t> quanta_;
    PaddedMatrix<std::int32_t> products_;
    std::vector<kernels::Screened<Scalar>> rows_;
  };

 private:
  /// The direction of the sum of a few hundred atoms, or zeros.
  static std::vector<Scalar> axis_of(MatrixView<const Scalar> atoms) {
    const kernels::RealKernels<Scalar>& kernels = real_kernels<Scalar>();
    const Index step = divide_up(atoms.rows, 256);
    const std::vector<Scalar> ones(atoms.rows / step, 1);
    std::vector<Scalar> axis(atoms.cols);
    kernels.add_rows({atoms.data, atoms.stride * step, atoms.cols, nullptr, atoms.rows / step}, ones.data(), 1,
                     axis.data());
    normalise(axis.data(), atoms.cols);
    return axis;
  }

  std::vector<Scalar> shares_of(MatrixView<const Scalar> atoms, Job& job) const {
    std::vector<Scalar> shares(round_up(atoms.rows, kernels::max_lanes));
    job.for_each_range(atoms.rows, atoms.cols, [&](Index first, Index end) {
      real_kernels<Scalar>().dot_rows(all_rows(row_range(atoms, first, end - first)), axis_.data(), &shares[first]);
    });
    return shares;
  }

  std::vector<Scalar> axis_;
  std::vector<Scalar> shares_;
  QuantisedRows<Scalar> rest_;
};

}  // namespace lbpcore
