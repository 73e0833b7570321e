/// Orthogonal matching pursuit of one signal y, from its correlations c = D y and the Gram matrix G = D D^T.
///
/// Let q_0, q_1, ... be the chosen atoms, orthonormalised. They are never formed; their projections u_j = D q_j
/// are enough. Choosing atom k at step j gives
///   u_j = (G[k] - sum_i u_i[k] u_i) / pivot,   pivot^2 = 1 - sum_i u_i[k]^2,
///   z_j = c[k] / pivot,   c -= z_j u_j,   |residual|^2 -= z_j^2,
/// and one pass over the atoms does that and finds the next. The u_i[k] are the Cholesky factor L of the chosen
/// atoms' Gram matrix, and the coefficients x solve L^T x = z.
#pragma once

#include <cstring>

#include "kernels/linalg/rows.hpp"
#include "kernels/pursuit/precision.hpp"
#include "kernels/pursuit/selection.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

template <typename T>
void solve(const T* factor, const T* components, T* coefficients, Index count) {
  for (Index j = count - 1; j >= 0; --j) {
    T sum = components[j];
    for (Index i = count - 1; i > j; --i) sum -= factor[i * (i + 1) / 2 + j] * coefficients[i];
    coefficients[j] = sum * factor[j * (j + 3) / 2];
  }
}

template <bool ByResidual, typename T>
class Pursuit {
  using V = Vector<T>;
  static constexpr Index group = group_atoms<T>;

 public:
  LBPCORE_INLINE Pursuit(const GramProblem<T>& problem, const GramSignal<T>& signal) : p_(problem), s_(signal) {}

  GramOutcome run() {
    T error = s_.norm * s_.norm;
    Index atom = begin();
    while (true) {
      if (s_.screened != nullptr) {
        // No correlation exceeds the residual. Where that is nothing, every atom would be rechecked in vain.
        if (is_small(error, 0) && residual_norm() < min_gram_correlation<T> * s_.norm) return stop_short();
        atom = confirm(atom);
      }
      T* row = p_.factor + count_ * (count_ + 1) / 2;
      T pivot_squared = ByResidual ? p_.remaining[atom] : 1;
      const T* projections = projections_of(atom);
      for (Index i = 0; i < count_; ++i) {
        const T projection = row[i] = projections[i * group];
        if constexpr (!ByResidual) pivot_squared -= projection * projection;
      }
      const T correlation = s_.correlations[atom];
      if (pivot_squared < min_gram_pivot<T> || magnitude(correlation) < min_gram_correlation<T> * s_.norm)
        return stop_short();
      if constexpr (ByResidual) p_.remaining[atom] = taken<T>;
      const T scale = row[count_] = root(pivot_squared) * (1 / pivot_squared);
      const T component = p_.components[count_] = correlation * scale;
      s_.support[count_++] = static_cast<std::int32_t>(atom);
      if (count_ == p_.max_nonzero) return finish(true);

      error -= component * component;
      if (s_.max_error > 0 && is_small(error, s_.max_error) && residual_norm() <= s_.max_error) return finish(true);
      atom = advance(p_.gram + atom * p_.gram_stride, row, V::repeat(scale), V::repeat(component));
    }
  }

 private:
  /// u_0[atom]; u_i[atom] is i * group further on. The projections of a group of atoms lie together, at an
  /// odd stride so that groups do not compete for cache sets.
  LBPCORE_INLINE T* projections_of(Index atom) const {
    const auto at = static_cast<std::size_t>(atom);
    return p_.projections + at / group * group * (p_.max_nonzero | 1) + at % group;
  }

  void estimate(const Screened<T> screened, T* __restrict correlations, T* __restrict margins) const {
    const T slack = screened.slack * s_.norm;
    for (Index k = 0, padded = p_.padded; k < padded; ++k) {
      const T rests = screened.rest * screened.rests[k];
      correlations[k] =
          screened.share * screened.shares[k] + rests * (product_unit<T> * static_cast<T>(screened.products[k]));
      margins[k] = rests * screened.error + slack;
    }
    for (Index k = p_.atoms.count; k < p_.padded; ++k) margins[k] = 0;
  }

  LBPCORE_INLINE Index begin() {
    const Index padded = p_.padded;
    if (s_.screened != nullptr) estimate(*s_.screened, s_.correlations, p_.margins);
    if constexpr (ByResidual) {
      for (Index k = 0; k < padded; k += V::lanes) V::repeat(1).store(p_.remaining + k);
    }
    return search<false, T>(s_.correlations, nullptr, padded);
  }

  /// Takes the newest atom's direction out of every atom, and returns the best of them.
  LBPCORE_INLINE Index advance(const T* gram, const T* row, V scale, V component) {
    const Index step = count_ - 1;
    const Index padded = p_.padded;
    const Index depth = p_.max_nonzero | 1;
    T* correlations = s_.correlations;
    T* remaining = p_.remaining;
    T* const all_projections = p_.projections;
    // Each pass begins where the last one ended, among the projections that are still in the nearest cache.
    const Index stride = step % 2 == 0 ? -group : group;
    const Index start = stride > 0 ? 0 : padded - group;
    Leader<ByResidual, T> leader(start, stride);
    for (Index first = start; first >= 0 && first < padded; first += stride) {
      T* projections = all_projections + first * depth;
      LBPCORE_UNROLL
      for (Index at = 0; at < group * Index{sizeof(T)}; at += 64) {
        prefetch(gram, (first + stride * (2048 / vector_bytes / group_vectors)) * Index{sizeof(T)} + at);
      }
      V sums[group_vectors];
      LBPCORE_UNROLL
      for (int v = 0; v < group_vectors; ++v) sums[v] = V::load(gram + first + v * V::lanes);
      for (Index i = 0; i < step; ++i) {
        const V weight = V::repeat(row[i]);
        LBPCORE_UNROLL
        for (int v = 0; v < group_vectors; ++v) {
          sums[v] = multiply_subtract(V::load(projections + i * group + v * V::lanes), weight, sums[v]);
        }
      }
      V values[group_vectors];
      V left[group_vectors] = {};
      LBPCORE_UNROLL
      for (int v = 0; v < group_vectors; ++v) {
        const Index at = first + v * V::lanes;
        const V projection = sums[v] * scale;
        projection.store(projections + step * group + v * V::lanes);
        values[v] = multiply_subtract(projection, component, V::load(correlations + at));
        values[v].store(correlations + at);
        if constexpr (ByResidual) {
          left[v] = multiply_subtract(projection, projection, V::load(remaining + at));
          left[v].store(remaining + at);
        }
      }
      leader.offer(values, left);
    }
    return leader.atom();
  }

  LBPCORE_INLINE GramOutcome finish(bool reliable) const {
    solve(p_.factor, p_.components, s_.coefficients, count_);
    return {count_, rechecks_, reliable};
  }

  /// Either nothing is left to explain, or the Gram matrix is too coarse to say what is.
  GramOutcome stop_short() const { return finish(residual_norm() <= rounding_level<T> * s_.norm); }

  /// The running squared error loses digits as it shrinks, so near a bound the residual itself must decide.
  LBPCORE_INLINE bool is_small(T error, T bound) const {
    return error <= bound * bound + min_gram_pivot<T> * s_.norm * s_.norm;
  }

  T residual_norm() const {
    solve(p_.factor, p_.components, s_.coefficients, count_);
    const Index length = p_.atoms.length;
    std::memcpy(p_.residual, s_.values, length * sizeof(T));
    add_rows<T>({p_.atoms.data, p_.atoms.stride, length, s_.support, count_}, s_.coefficients, -1, p_.residual);
    return root(dot(p_.residual, p_.residual, length));
  }

  /// Makes an atom's correlation exact, for the rest of this pursuit, and returns its score.
  T recheck(Index atom) {
    if (p_.margins[atom] > 0) {
      T correlation = dot(p_.atoms.data + atom * p_.atoms.stride, s_.values, p_.atoms.length);
      const T* projections = projections_of(atom);
      for (Index i = 0; i < count_; ++i) correlation -= p_.components[i] * projections[i * group];
      s_.correlations[atom] = correlation;
      p_.margins[atom] = 0;
      ++rechecks_;
    }
    const V left = V::repeat(ByResidual ? p_.remaining[atom] : 1);
    return Scores<ByResidual, T>::of(V::repeat(s_.correlations[atom]), left, V{}).values().highest();
  }

  /// The truly best atom, given the best by approximate correlations: every atom that could match it within
  /// its margin is rechecked.
  Index confirm(Index best) {
    T best_score = recheck(best);
    for (Index first = 0; first < p_.padded; first += group) {
      V leads[group_vectors];  // Negative where an atom cannot match.
      LBPCORE_UNROLL
      for (int v = 0; v < group_vectors; ++v) {
        const Index at = first + v * V::lanes;
        const auto most = Scores<ByResidual, T>::of(abs(V::load(s_.correlations + at)) + V::load(p_.margins + at),
                                                    ByResidual ? V::load(p_.remaining + at) : V{}, V{});
        leads[v] = multiply_subtract(V::repeat(best_score), most.denominator, most.numerator);
      }
      if (max(max(leads[0], leads[1]), max(leads[2], leads[3])).highest() < 0) continue;
      T by_atom[group];
      for (int v = 0; v < group_vectors; ++v) leads[v].store(by_atom + v * V::lanes);
      for (Index atom = first; atom < first + group; ++atom) {
        if (by_atom[atom - first] < 0) continue;
        const T score = recheck(atom);
        if (score > best_score || (score == best_score && atom < best)) {
          best = atom;
          best_score = score;
        }
      }
    }
    return best;
  }

  const GramProblem<T>& p_;
  const GramSignal<T>& s_;
  Index count_ = 0;
  Index rechecks_ = 0;
};

template <typename T>
GramOutcome pursue(const GramProblem<T>& problem, const GramSignal<T>& signal) {
  return problem.by_residual ? Pursuit<true, T>(problem, signal).run() : Pursuit<false, T>(problem, signal).run();
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
