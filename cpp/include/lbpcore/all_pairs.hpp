/// The ROC of every query against every row of a gallery, by cosine. `Scalar` is float or double.
#pragma once

#include <vector>

#include "lbpcore/execution.hpp"
#include "lbpcore/views.hpp"

namespace lbpcore {

template <typename Scalar>
struct LabelledRows {
  MatrixView<const Scalar> rows;
  const Index* ids = nullptr;  ///< One for each row. A pair with equal ids is genuine, and any other an impostor.
};

struct AllPairsOptions {
  bool exclude_self = false;  ///< Leave out query i against gallery row i.
  Execution execution;        ///< Progress counts pairs.
};

/// What a threshold accepts: the pairs whose score is at least as high.
struct RocPoint {
  double threshold;
  double ceiling;  ///< No score that this point is the first to accept is higher.
  Index genuine;
  Index impostors;
};

struct AllPairs {
  /// By falling threshold, from infinity. Each genuine score has a point to itself, so the curve is exact. Impostor
  /// scores have too if there are at most 2^18 pairs, and otherwise share points that are at most 2^-15 apart.
  std::vector<RocPoint> roc;
  Index mated = 0;       ///< The queries that are in a genuine pair.
  Index identified = 0;  ///< Those whose best match is genuine. Ties go to the lower row.
};

/// The impostors' scores are not stored: memory grows with the rows and the genuine pairs.
template <typename Scalar>
AllPairs all_pairs(LabelledRows<Scalar> queries, LabelledRows<Scalar> gallery, const AllPairsOptions& options = {});

}  // namespace lbpcore
