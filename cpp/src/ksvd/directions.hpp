/// Unit vectors that are fit to become atoms.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "kernels/pursuit/precision.hpp"
#include "lbpcore/containers.hpp"
#include "support/cpu.hpp"
#include "support/random.hpp"

namespace lbpcore {

template <typename Scalar>
void randomise(Scalar* atom, Index length, Random& random) {
  std::generate_n(atom, length, [&] { return static_cast<Scalar>(random.signed_unit()); });
  normalise(atom, length);
}

/// Recognises a unit vector that it has seen before, or its negative, by two random projections.
template <typename Scalar>
class SeenDirections {
 public:
  SeenDirections(Index length, Random& random) : probes_{2, length} {
    for (Index i = 0; i < probes_.rows; ++i) randomise(probes_.row(i), length, random);
  }

  /// Remembers `direction`, and returns whether it is new. Rarely, a new one passes for an old one.
  bool add(const Scalar* direction) {
    std::array<Scalar, 2> products{};
    real_kernels<Scalar>().dot_rows(pick_rows(probes_.view(), nullptr, 2), direction, products.data());
    const double first = std::abs(products[0]);
    const double second = std::abs(products[1]);
    for (auto it = seen_.lower_bound(first - tolerance); it != seen_.end() && it->first <= first + tolerance; ++it) {
      if (std::abs(it->second - second) <= tolerance) return false;
    }
    seen_.emplace(first, second);
    return true;
  }

 private:
  static constexpr double tolerance = kernels::rounding_level<Scalar>;

  Matrix<Scalar> probes_;
  std::multimap<double, double> seen_;
};

}  // namespace lbpcore
