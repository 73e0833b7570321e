/// The whole public API, but for the optional adapters in eigen.hpp.
///
/// Bad input throws `std::invalid_argument`. Every function may be called from several threads at once.
#pragma once

#include "lbpcore/alignment.hpp"
#include "lbpcore/all_pairs.hpp"
#include "lbpcore/compat.hpp"
#include "lbpcore/distance.hpp"
#include "lbpcore/face_model.hpp"
#include "lbpcore/face_template.hpp"
#include "lbpcore/fidelity.hpp"
#include "lbpcore/histogram.hpp"
#include "lbpcore/inversion.hpp"
#include "lbpcore/kmeans.hpp"
#include "lbpcore/ksvd.hpp"
#include "lbpcore/lbp.hpp"
#include "lbpcore/sparse_coding.hpp"
#include "lbpcore/streaming.hpp"
#include "lbpcore/variants.hpp"
