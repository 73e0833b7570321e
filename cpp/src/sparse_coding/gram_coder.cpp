#include "sparse_coding/gram_coder.hpp"

#include "kernels/precision.hpp"

namespace lbpcore {

template <typename Scalar>
GramCoder<Scalar>::GramCoder(const UnitAtoms<Scalar>& atoms, MatrixView<const Scalar> gram,
                             const Screen<Scalar>* screen, const PursuitLimits& limits, Index capacity)
    : atoms_(atoms), screen_(screen), correlations_(screen != nullptr ? 1 : capacity, atoms.padded()) {
  const Index padded = atoms.padded();
  const Index length = atoms.view().cols;
  const Index most = limits.max_nonzero;
  if (screen != nullptr) {
    quanta_ = PaddedMatrix<std::int32_t>(capacity, divide_up(length, 2));
    quantised_correlations_ = PaddedMatrix<std::int32_t>(capacity, padded);
    rounding_errors_.resize(capacity);
  }
  const auto scratch = [&](Index size) { return scratch_.emplace_back(size).data(); };
  problem_ = {all_rows(atoms.view()),
              gram.data,
              gram.stride,
              padded,
              most,
              limits.by_residual,
              scratch((most | 1) * padded),
              scratch(padded),
              scratch(padded),
              scratch(most * (most + 1) / 2),
              scratch(most),
              scratch(length)};
}

template <typename Scalar>
double GramCoder<Scalar>::bytes(Index padded, const PursuitLimits& limits, Index capacity) {
  return static_cast<double>(sizeof(Scalar) * padded) * static_cast<double>(2 * limits.max_nonzero + capacity);
}

template <typename Scalar>
void GramCoder<Scalar>::correlate(SignalTile<Scalar>& tile) {
  const MatrixView<const Scalar> values = tile.values();
  if (screen_ == nullptr) {
    atoms_.correlate(values, correlations_.view());
    return;
  }
  for (Index i = 0; i < values.rows; ++i) {
    rounding_errors_[i] =
        real_kernels<Scalar>().quantise(values.row(i), tile.signals()[i].norm, quanta_.row(i), values.cols);
  }
  screen_->packed.multiply(row_range(quanta_.view(), 0, values.rows), quantised_correlations_.view());
}

template <typename Scalar>
kernels::GramSignal<Scalar> GramCoder<Scalar>::prepare(const Signal& signal, Index row) {
  Scalar* correlations = correlations_.row(screen_ != nullptr ? 0 : row);
  Scalar margin = 0;
  if (screen_ != nullptr) {
    real_kernels<Scalar>().dequantise(quantised_correlations_.row(row), signal.norm * kernels::product_unit<Scalar>,
                                      correlations, atoms_.padded());
    margin =
        signal.norm * (cosine_error(rounding_errors_[row], screen_->error) + kernels::min_gram_correlation<Scalar>);
  }
  return {signal.values, signal.norm, signal.max_error, correlations, margin, signal.support, signal.coefficients};
}

template <typename Scalar>
std::vector<typename SignalTile<Scalar>::Signal*> GramCoder<Scalar>::code(SignalTile<Scalar>& tile, Job& job) {
  correlate(tile);
  const auto pursue = real_kernels<Scalar>().pursue;
  std::vector<Signal*> doubtful;
  Index row = -1;
  for (Signal& signal : tile.signals()) {
    ++row;
    if (!signal.needs_atoms()) continue;
    const kernels::GramOutcome outcome = pursue(problem_, prepare(signal, row));
    signal.nonzero = outcome.nonzero;
    rechecks_ += outcome.rechecks;
    if (!outcome.reliable) doubtful.push_back(&signal);
    if (outcome.nonzero > 32) job.checkpoint();
  }
  return doubtful;
}

template class GramCoder<float>;
template class GramCoder<double>;

}  // namespace lbpcore
