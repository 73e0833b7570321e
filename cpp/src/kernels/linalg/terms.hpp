/// What a pair of rows sums over its features. Each term is 0 for two zeros, so rows may be padded with them.
#pragma once

#include "kernels/simd/simd.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

/// sum + the term for a and b.
template <Term Kind, typename T>
LBPCORE_INLINE Vector<T> add_term(Vector<T> a, Vector<T> b, Vector<T> sum) {
  if constexpr (Kind == Term::product) {
    return multiply_add(a, b, sum);
  } else if constexpr (Kind == Term::squared_difference) {
    return multiply_add(a - b, a - b, sum);
  } else if constexpr (Kind == Term::absolute_difference) {
    return sum + abs(a - b);
  } else if constexpr (Kind == Term::chi_square) {
    return multiply_add(a - b, (a - b) / max(a + b, Vector<T>::repeat(smallest<T>)), sum);
  } else {
    return sum + min(a, b);
  }
}

/// Calls `body` with `term` as a compile-time constant.
template <typename Body>
LBPCORE_INLINE auto with_term(Term term, const Body& body) {
  if (term == Term::product) return body(std::integral_constant<Term, Term::product>{});
  if (term == Term::squared_difference) return body(std::integral_constant<Term, Term::squared_difference>{});
  if (term == Term::absolute_difference) return body(std::integral_constant<Term, Term::absolute_difference>{});
  if (term == Term::chi_square) return body(std::integral_constant<Term, Term::chi_square>{});
  return body(std::integral_constant<Term, Term::minimum>{});
}

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
