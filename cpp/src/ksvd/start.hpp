/// K-SVD's first atoms.
#pragma once

#include "lbpcore/ksvd.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace lbpcore {

/// `count` different unit atoms from the non-zero samples, and random directions if those run out.
template <typename Scalar>
Matrix<Scalar> first_atoms(MatrixView<const Scalar> samples, const Buffer<double>& norms, Index count,
                           const KsvdOptions& options, Random& random, Job& job);

}  // namespace lbpcore
