/// The search for a pursuit's next atom.
///
/// An atom's score is |c| under the correlation rule, and c^2 / remaining under the residual rule. c is its
/// correlation with the residual, and `remaining` is the squared norm of its part outside the chosen atoms' span.
#pragma once

#include "kernels/simd/simd.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

/// Atoms are scanned in groups of this many vectors.
constexpr int group_vectors = 4;
template <typename T>
constexpr Index group_atoms = group_vectors * Vector<T>::lanes;

/// An atom's score in each lane. A quotient is kept as a fraction, because division would triple the cost of a scan.
template <bool ByResidual, typename T>
struct Scores {
  using V = Vector<T>;
  V numerator;
  V denominator;
  V atoms;  ///< Exact as floats, since a dictionary has at most 2^24 atoms.

  static LBPCORE_INLINE Scores of(V correlation, [[maybe_unused]] V remaining, V atoms) {
    if constexpr (ByResidual) {
      // Below the floor, `remaining` is rounding error and may be negative.
      return {correlation * correlation, max(remaining, V::repeat(8 * epsilon<T>)), atoms};
    } else {
      return {abs(correlation), V::repeat(1), atoms};
    }
  }

  /// The higher in each lane. Ties go to this one.
  LBPCORE_INLINE Scores against(const Scores& other) const {
    if constexpr (ByResidual) {
      const V mine = numerator * other.denominator;
      const V theirs = other.numerator * denominator;
      return {if_less(mine, theirs, other.numerator, numerator), if_less(mine, theirs, other.denominator, denominator),
              if_less(mine, theirs, other.atoms, atoms)};
    } else {
      return {max(numerator, other.numerator), denominator, if_less(numerator, other.numerator, other.atoms, atoms)};
    }
  }

  LBPCORE_INLINE V values() const { return ByResidual ? numerator / denominator : numerator; }
};

/// The best atom so far.
template <bool ByResidual, typename T>
class Leader {
  using V = Vector<T>;
  using Score = Scores<ByResidual, T>;

 public:
  /// Groups are offered from the one at atom `first`, `stride` atoms apart, upwards or downwards.
  LBPCORE_INLINE Leader(Index first, Index stride)
      : first_(V::repeat(static_cast<T>(first))), stride_(V::repeat(static_cast<T>(stride))), upwards_(stride > 0) {}

  LBPCORE_INLINE void offer(const V* correlations, const V* remaining) {
    const auto at = [&](int v) {
      return Score::of(correlations[v], remaining[v], V::count_from(static_cast<T>(v * V::lanes)));
    };
    Score group = at(0).against(at(1)).against(at(2).against(at(3)));
    group.atoms = group.atoms + first_;
    first_ = first_ + stride_;
    best_ = upwards_ ? best_.against(group) : group.against(best_);
  }

  LBPCORE_INLINE Index atom() const {
    const V values = best_.values();
    return static_cast<Index>(
        if_less(values, V::repeat(values.highest()), V::repeat(largest<T>), best_.atoms).lowest());
  }

 private:
  Score best_{V::repeat(0), V::repeat(1), V::repeat(0)};
  V first_;
  V stride_;
  bool upwards_;
};

template <bool ByResidual, typename T>
LBPCORE_INLINE Index search(const T* correlations, const T* remaining, Index padded) {
  using V = Vector<T>;
  Leader<ByResidual, T> leader(0, group_atoms<T>);
  for (Index first = 0; first < padded; first += group_atoms<T>) {
    V values[group_vectors];
    V left[group_vectors] = {};
    LBPCORE_UNROLL
    for (int v = 0; v < group_vectors; ++v) {
      values[v] = V::load(correlations + first + v * V::lanes);
      if constexpr (ByResidual) left[v] = V::load(remaining + first + v * V::lanes);
    }
    leader.offer(values, left);
  }
  return leader.atom();
}

template <typename T>
Index best_atom(const T* correlations, const T* remaining, Index padded) {
  return remaining != nullptr ? search<true>(correlations, remaining, padded)
                              : search<false>(correlations, remaining, padded);
}

template <typename T>
void take_direction(const T* projections, T component, T* __restrict correlations, T* __restrict remaining,
                    Index padded) {
  for (Index atom = 0; atom < padded; ++atom) {
    correlations[atom] -= component * projections[atom];
    remaining[atom] -= projections[atom] * projections[atom];
  }
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
