#include "sparse_coding/gram_coder.hpp"

namespace lbpcore {

template <typename Scalar>
GramCoder<Scalar>::GramCoder(const UnitAtoms<Scalar>& atoms, MatrixView<const Scalar> gram,
                             const Screen<Scalar>* screen, const PursuitLimits& limits, Index capacity)
    : atoms_(atoms), correlations_(screen != nullptr ? 1 : capacity, atoms.padded()) {
  const Index padded = atoms.padded();
  const Index length = atoms.view().cols;
  const Index most = limits.max_nonzero;
  if (screen != nullptr) screened_.emplace(*screen, capacity);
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
std::vector<typename SignalTile<Scalar>::Signal*> GramCoder<Scalar>::code(SignalTile<Scalar>& tile, Job& job) {
  screened_ ? screened_->correlate(tile.values()) : atoms_.correlate(tile.values(), correlations_.view());
  const auto pursue = real_kernels<Scalar>().pursue;
  std::vector<Signal*> doubtful;
  Index row = -1;
  for (Signal& signal : tile.signals()) {
    ++row;
    if (!signal.needs_atoms()) continue;
    const kernels::GramOutcome outcome =
        pursue(problem_, {signal.values, signal.norm, signal.max_error, correlations_.row(screened_ ? 0 : row),
                          screened_ ? &screened_->row(row) : nullptr, signal.support, signal.coefficients});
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
