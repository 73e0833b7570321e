/// Where a pursuit stops trusting its arithmetic. Atoms have norm 1, and the rest is relative to the signal.
#pragma once

#include <limits>

namespace lbpcore::kernels {

/// A residual, or an atom's part in it, that is this small is rounding error.
template <typename T>
constexpr T rounding_level = 8 * std::numeric_limits<T>::epsilon();

/// An atom this close to the span of the chosen ones would need coefficients too large to store accurately.
template <typename T>
constexpr T min_pivot = 128 * std::numeric_limits<T>::epsilon();

/// The Gram matrix squares the condition number. It is trusted while each chosen atom has this much of its
/// squared norm outside the span of the others, and this much correlation with the residual.
template <typename T>
constexpr T min_gram_pivot = sizeof(T) == 4 ? T(1e-4) : T(1e-9);
template <typename T>
constexpr T min_gram_correlation = 64 * std::numeric_limits<T>::epsilon();

/// Stands for a chosen atom's distance from the span, so that the residual rule never takes it again.
template <typename T>
constexpr T taken = T(1e20);

}  // namespace lbpcore::kernels
