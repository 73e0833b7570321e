#include "sparse_coding/residual_coder.hpp"

#include <utility>

#include "kernels/precision.hpp"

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
          3 * static_cast<double>(padded));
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
  const auto most_rows = static_cast<Index>(active.size()) * (limits_.by_residual ? 2 : 1);
  PaddedMatrix<Scalar> vectors(most_rows, length);
  PaddedMatrix<Scalar> products(most_rows, padded);
  for (Index step = 0; !active.empty(); ++step) {
    job.checkpoint();
    // The residual rule also needs every atom's projection on the newest direction.
    const bool project = limits_.by_residual && step > 0;
    const auto count = static_cast<Index>(active.size());
    for (Index i = 0; i < count; ++i) {
      std::copy_n(active[i].residual.data(), length, vectors.row(i));
      if (project) std::copy_n(&active[i].basis[(step - 1) * length], length, vectors.row(count + i));
    }
    atoms_.packed().multiply(row_range(vectors.view(), 0, project ? 2 * count : count), products.view());

    Index kept = 0;
    for (Index i = 0; i < count; ++i) {
      State& state = active[i];
      Scalar* remaining = project ? state.remaining.data() : nullptr;
      if (project) {
        const Scalar* projections = products.row(count + i);
        for (Index atom = 0; atom < padded; ++atom) remaining[atom] -= projections[atom] * projections[atom];
        remaining[state.signal->support[step - 1]] = kernels::taken<Scalar>;
      }
      const Index atom =
          step < state.given ? state.signal->support[step] : kernels.best_atom(products.row(i), remaining, padded);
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
  state.basis.insert(state.basis.end(), atoms_.view().row(atom), atoms_.view().row(atom) + length);
  state.factor.resize((step + 1) * (step + 2) / 2);
  state.components.resize(step + 1);
  Scalar* direction = &state.basis[step * length];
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
  return signal.nonzero < limits_.max_nonzero &&
         kernels.norm(state.residual.data(), length) > std::max(signal.max_error, noise);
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
