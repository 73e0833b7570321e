/// K-SVD's sweep over the atoms.
#pragma once

#include <vector>

#include "lbpcore/ksvd.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace lbpcore {

/// Refits each atom in turn, with its coefficients, to what the other atoms leave of the samples that use it.
/// Returns the norm of each atom's coefficients, which is 0 for an unused atom.
template <typename Scalar>
std::vector<double> update_atoms(MatrixView<const Scalar> samples, SparseCodes<Scalar>& codes,
                                 Matrix<Scalar>& dictionary, AtomUpdate update, Random& random, Job& job);

}  // namespace lbpcore
