#include "sparse_coding/residual_coder.hpp"

#include <utility>

#include "kernels/pursuit/precision.hpp"

namespace lbpcore {

template <typename Scalar>
Index ResidualCoder<Scalar>::group_size(Index length, const PursuitLimits& limits) {
  constexpr Index basis_budget = Index{1} << 24;
  return std::clamp<Index>(basis_budget / (limits.max_nonzero * length), 1, 48);
}

template <typename Scalar>
double ResidualCoder<Scalar>::bytes(Index padded, Index length, const PursuitLimits& limits) {
  return static_cast<double>(sizeof(Scalar) * group_size(length, limits)) *
         (2 * static_cast<double>(limits.max_nonzero + 2) * static_cast<double>(length) +
          4 * static_cast<double>(padded));
}

template <typename Scalar>
void ResidualCoder<Scalar>::code(const std::vector<Signal*>& signals, Job& job) {
  const Index length = atoms_.view().cols;
  const auto capacity = static_cast<std::size_t>(group_size(length, limits_));
  std::vector<State> group;
  for (Signal* signal : signals) {
    if (!signal->needs_atoms()) continue;
    State& state = group.emplace_back();
    state.signal = signal;
    state.given = std::exchange(signal->nonzero, 0);
    state.norm = signal->norm;
    state.coherent = state.given > 0;
    state.residual.assign(signal->values, signal->values + length);
    if (limits_.by_residual) state.remaining.assign(atoms_.padded(), 1);
    if (group.size() == capacity) code_group(group, job);
  }
  if (!group.empty()) code_group(group, job);
}

template <typename Scalar>
void ResidualCoder<Scalar>::code_group(std::vector<State>& active, Job& job) {
  const kernels::RealKernels<Scalar>& kernels = real_kernels<Scalar>();
  const Index length = atoms_.view().cols;
  const Index padded = atoms_.padded();
  constexpr double max_fall = 8;  // Updated correlations keep the rounding errors of the residual that they began with.
  const auto most_rows = static_cast<Index>(active.size()) * (limits_.by_residual ? 2 : 1);
  PaddedMatrix<Scalar> vectors(most_rows, length);
  PaddedMatrix<Scalar> products(most_rows, padded);
  for (Index step = 0; !active.empty(); ++step) {
    job.checkpoint();
    // The residual rule needs every atom's projection on the newest direction, which updates the correlations too.
    const bool project = limits_.by_residual && step > 0;
    const auto count = static_cast<Index>(active.size());
    const auto stale = [&](const State& state) {
      return !project || state.coherent || max_fall * state.norm < state.correlated_norm;
    };
    Index rows = project ? count : 0;
    for (Index i = 0; i < count; ++i) {
      if (project) std::copy_n(&active[i].basis[(step - 1) * length], length, vectors.row(i));
      if (stale(active[i])) std::copy_n(active[i].residual.data(), length, vectors.row(rows++));
    }
    atoms_.correlate(row_range(vectors.view(), 0, rows), products.view());
    rows = project ? count : 0;
    Index kept = 0;
    for (Index i = 0; i < count; ++i) {
      State& state = active[i];
      if (project) {
        kernels.take_direction(products.row(i), state.components[step - 1], state.correlations.data(),
                               state.remaining.data(), padded);
        state.remaining[state.signal->support[step - 1]] = kernels::taken<Scalar>;
      }
      const auto best = [&] {
        return kernels.best_atom(state.correlations.data(), project ? state.remaining.data() : nullptr, padded);
      };
      if (stale(state)) {
        state.correlations.assign(products.row(rows), products.row(rows) + padded);
        state.correlated_norm = state.norm;
        ++rows;
      }
      Index atom = step < state.given ? state.signal->support[step] : best();
      if (project && !state.coherent && state.remaining[atom] < kernels::min_gram_pivot<Scalar>) {
        state.coherent = true;
        atoms_.correlate({state.residual.data(), 1, length}, {state.correlations.data(), 1, padded});
        if (step >= state.given) atom = best();
      }
      if (extend(state, atom)) {
        std::swap(active[kept++], state);
      } else {
        kernels.solve(state.factor.data(), state.components.data(), state.signal->coefficients, state.signal->nonzero);
      }
    }
    active.resize(kept);
  }
}

template <typename Scalar>
bool ResidualCoder<Scalar>::extend(State& state, Index atom) {
  const kernels::RealKernels<Scalar>& kernels = real_kernels<Scalar>();
  Signal& signal = *state.signal;
  const Index length = atoms_.view().cols;
  const Index step = signal.nonzero;
  state.basis.resize((step + 1) * length);
  state.factor.resize((step + 1) * (step + 2) / 2);
  state.components.resize(step + 1);
  Scalar* direction = &state.basis[step * length];
  atoms_.copy(atom, direction);
  Scalar* row = &state.factor[step * (step + 1) / 2];

  // Gram-Schmidt twice leaves only rounding error, where once leaves that times the condition number.
  project_out(state.basis.data(), step, direction, row);
  project_out(state.basis.data(), step, direction, row);
  const double pivot = kernels.norm(direction, length);
  if (pivot <= kernels::min_pivot<Scalar>) return false;
  kernels.divide(direction, pivot, direction, length);
  row[step] = static_cast<Scalar>(1 / pivot);

  project_out(state.basis.data(), step + 1, state.residual.data(), state.components.data());
  const Scalar noise = kernels::rounding_level<Scalar> * signal.norm;
  if (step >= state.given && std::abs(state.components[step]) <= noise) return false;
  signal.support[signal.nonzero++] = static_cast<std::int32_t>(atom);
  state.norm = kernels.norm(state.residual.data(), length);
  return signal.nonzero < limits_.max_nonzero && state.norm > std::max(signal.max_error, noise);
}

template <typename Scalar>
void ResidualCoder<Scalar>::project_out(const Scalar* basis, Index count, Scalar* vector, Scalar* coordinates) {
  const Index length = atoms_.view().cols;
  const kernels::Rows<Scalar> rows{basis, length, length, nullptr, count};
  overlaps_.resize(count);
  real_kernels<Scalar>().dot_rows(rows, vector, overlaps_.data());
  real_kernels<Scalar>().add_rows(rows, overlaps_.data(), -1, vector);
  for (Index i = 0; i < count; ++i) coordinates[i] += overlaps_[i];
}

template class ResidualCoder<float>;
template class ResidualCoder<double>;

}  // namespace lbpcore
