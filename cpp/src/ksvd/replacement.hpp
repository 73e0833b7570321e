/// The replacement of atoms that do no work.
#pragma once

#include <vector>

#include "lbpcore/containers.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace lbpcore {

/// Gives the place of each unused or duplicate atom to one of the worst-fitted samples, and lists them.
///
/// Two atoms are duplicates if their |cosine| is above 0.99. The weaker goes only if that costs less than the
/// new atom gains, since all the atoms for uncentred data may rightly be that close.
///
/// `strengths` has the norm of each atom's coefficients, and `errors` the norm of each sample's residual.
template <typename Scalar>
std::vector<Index> replace_idle_atoms(MatrixView<const Scalar> samples, const Buffer<double>& norms,
                                      const Buffer<double>& errors, const std::vector<double>& strengths,
                                      Matrix<Scalar>& dictionary, Random& random, Job& job);

}  // namespace lbpcore
