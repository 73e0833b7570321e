/// The ROC of every query against every row of a gallery. `Scalar` is float or double.
#pragma once

#include <vector>

#include "lbpcore/distance.hpp"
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
  /// For cosine and correlation, a score is that similarity. For the others it is the distance, and lower is better.
  Metric metric = Metric::cosine;
};

/// What a threshold accepts: the pairs whose score is at least as good.
struct RocPoint {
  double threshold;
  double ceiling;  ///< No score that this point is the first to accept is better.
  Index genuine;
  Index impostors;
};

struct AllPairs {
  /// From the strictest threshold, which is infinite. Each genuine score has a point to itself, so the curve is exact.
  /// Impostor scores have too if there are at most 2^18 pairs, and otherwise share points that are at most 2^-15 apart;
  /// for a distance, in units of at most four times the rows' largest L1 norm, or of 4.
  std::vector<RocPoint> roc;
  Index mated = 0;       ///< The queries that are in a genuine pair.
  Index identified = 0;  ///< Those whose best match is genuine. Ties go to the lower row.
  /// For each query, 1 plus the number of impostors that come before its best mate, or 0 if it has no mate.
  // NOLINTNEXTLINE(readability-redundant-member-init): the braces let an initialiser leave it out.
  std::vector<Index> ranks{};
};

/// The impostors' scores are not stored: memory grows with the rows and the genuine pairs.
template <typename Scalar>
AllPairs all_pairs(LabelledRows<Scalar> queries, LabelledRows<Scalar> gallery, const AllPairsOptions& options = {});

}  // namespace lbpcore
