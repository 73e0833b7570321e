// Both sets are sorted by id, so that a query's genuine pairs are one run of columns. A first pass over the tiles that
// hold such runs finds the genuine scores, and a second over all tiles counts the impostors between them.
#include "lbpcore/all_pairs.hpp"

#include <numeric>
#include <utility>

#include "distance/tiles.hpp"
#include "linalg/packed_matrix.hpp"
#include "metrics/cuts.hpp"
#include "support/scratch.hpp"

namespace lbpcore {
namespace {

constexpr Index max_pairs_kept = 1 << 18;
constexpr Index tile_rows = 192;
constexpr Index tile_columns = 256;
constexpr Index task_columns = 16 * tile_columns;

/// Rows of norm 1, in the order of their ids.
template <typename Scalar>
struct SortedRows {
  SortedRows(LabelledRows<Scalar> given, const char* name, Job& job)
      : origins(given.rows.rows), rows(given.rows.rows, given.rows.cols) {
    std::iota(origins.begin(), origins.end(), 0);
    std::sort(origins.begin(), origins.end(),
              [&](Index a, Index b) { return std::pair(given.ids[a], a) < std::pair(given.ids[b], b); });
    for (const Index origin : origins) ids.push_back(given.ids[origin]);
    job.for_each_row(given.rows.rows, 4 * given.rows.cols, [&](Index row) {
      if (!to_direction(given.rows.row(origins[row]), Metric::cosine, rows.row(row), given.rows.cols))
        fail_on_bad_row<Scalar>({{given.rows, name}}, Metric::cosine);
    });
  }

  std::vector<Index> origins;
  std::vector<Index> ids;
  PaddedMatrix<Scalar> rows;
};

struct Run {
  Index first;
  Index end;

  Index size() const { return std::max<Index>(0, end - first); }
  Run within(Run other) const { return {std::max(first, other.first), std::min(end, other.end)}; }
};

/// The scores of every pair. Each is summed in the same order in any tile, so equal pairs tie in both passes.
template <typename Scalar>
class ScoreTiles {
 public:
  ScoreTiles(MatrixView<const Scalar> queries, MatrixView<const Scalar> gallery, Job& job)
      : queries_(queries), columns_(gallery.rows), packed_(gallery, job), tiles_(job.threads()), job_(job) {}

  /// Calls `visit(row, columns, scores, worker)` for pieces of rows. They cover `wanted(row)`, which must not move left
  /// as the row grows.
  template <typename Wanted, typename Visit>
  void scan(const Wanted& wanted, const Visit& visit) {
    const Index across = divide_up(columns_, task_columns);
    job_.for_each(divide_up(queries_.rows, tile_rows) * across, [&](Index task, int worker) {
      const Run rows = Run{task / across * tile_rows, (task / across + 1) * tile_rows}.within({0, queries_.rows});
      const Run span =
          Run{wanted(rows.first).first / kernels::max_lanes * kernels::max_lanes, wanted(rows.end - 1).end}.within(
              {task % across * task_columns, (task % across + 1) * task_columns});
      constexpr Index stride = spread_stride<Scalar>(tile_columns);
      for (Index first = span.first; first < span.end; first += tile_columns) {
        job_.checkpoint();
        const Run columns = span.within({first, first + tile_columns});
        const MatrixView<Scalar> tile{tiles_[worker].reserve(rows.size() * stride), rows.size(),
                                      round_up(columns.size(), kernels::max_lanes), stride};
        packed_.multiply(row_range(queries_, rows.first, rows.size()), tile, kernels::Term::product, first);
        for (Index row = rows.first; row < rows.end; ++row) visit(row, columns, tile.row(row - rows.first), worker);
      }
    });
  }

 private:
  MatrixView<const Scalar> queries_;
  Index columns_;
  PackedMatrix<Scalar> packed_;
  std::vector<Scratch<Scalar>> tiles_;
  Job& job_;
};

template <typename Scalar>
class Comparison {
 public:
  Comparison(LabelledRows<Scalar> queries, LabelledRows<Scalar> gallery, bool exclude_self, Job& job)
      : queries_(queries, "queries", job),
        gallery_(gallery, "gallery", job),
        exclude_self_(exclude_self),
        everyone_{0, gallery.rows.rows},
        tiles_(std::as_const(queries_).rows.view(), std::as_const(gallery_).rows.view(), job),
        job_(job) {
    gallery_.rows = {};
    for (const Index id : queries_.ids) {
      const auto [first, end] = std::equal_range(gallery_.ids.begin(), gallery_.ids.end(), id);
      mates_.push_back({first - gallery_.ids.begin(), end - gallery_.ids.begin()});
    }
  }

  AllPairs run() {
    const auto rows = static_cast<Index>(mates_.size());
    std::vector<Index> starts(rows + 1, 0);
    for (Index row = 0; row < rows; ++row) starts[row + 1] = starts[row] + mates_[row].size();
    const Index pairs = rows * everyone_.end;
    require(starts.back() > (exclude_self_ ? rows : 0), "there is no genuine pair: no ",
            exclude_self_ ? "two rows share an id" : "query has the id of a gallery row");
    require(starts.back() < pairs, "there is no impostor pair: every row has the same id");
    require(starts.back() < Index{1} << 29, "there are ", starts.back(), " genuine pairs, and the limit is 2^29");
    require_memory(static_cast<double>(starts.back()) * (4 * sizeof(Scalar) + 18 * (5.0 + job_.threads())),
                   "the ROC of this many genuine pairs", job_.execution());

    std::vector<Scalar> genuine = keep(starts, [&](Index row) { return mates_[row]; });
    const std::vector<Match> best = best_mates(genuine, starts);
    if (exclude_self_) drop_self_matches(genuine, starts);
    const bool few = pairs <= max_pairs_kept;
    for (Index row = 0; few && row <= rows; ++row) starts[row] = row * everyone_.end;
    const Cuts<Scalar> cuts(few ? keep(starts, [&](Index /*row*/) { return everyone_; }) : genuine, !few);

    std::vector<Tally> impostors(job_.threads());
    std::vector<std::atomic<bool>> beaten(rows);
    tiles_.scan([&](Index /*row*/) { return everyone_; },
                [&](Index row, Run columns, const Scalar* scores, int worker) {
                  for (const Run side : {Run{0, mates_[row].first}, Run{mates_[row].end, everyone_.end}}) {
                    const Run part = side.within(columns);
                    if (part.size() == 0) continue;
                    const Scalar* first = scores + (part.first - columns.first);
                    cuts.count(first, part.size(), impostors[worker]);
                    if (!beaten[row] && beats(first, part, best[row])) beaten[row] = true;
                  }
                  job_.advance(columns.size());
                });

    AllPairs result{curve(cuts, genuine, impostors)};
    for (Index row = 0; row < rows; ++row) {
      result.mated += best[row].origin >= 0;
      result.identified += best[row].origin >= 0 && !beaten[row];
    }
    return result;
  }

 private:
  struct Match {
    Scalar score = -2;
    Index origin = -1;
  };

  /// The scores of `wanted(row)` for each row, from `starts[row]`.
  template <typename Wanted>
  std::vector<Scalar> keep(const std::vector<Index>& starts, const Wanted& wanted) {
    std::vector<Scalar> kept(starts.back());
    tiles_.scan(wanted, [&](Index row, Run columns, const Scalar* scores, int /*worker*/) {
      if (const Run part = wanted(row).within(columns); part.size() > 0)
        std::copy_n(scores + (part.first - columns.first), part.size(),
                    &kept[starts[row] + part.first - wanted(row).first]);
    });
    return kept;
  }

  std::vector<Match> best_mates(const std::vector<Scalar>& genuine, const std::vector<Index>& starts) const {
    std::vector<Match> best(mates_.size());
    for (Index row = 0; row < static_cast<Index>(best.size()); ++row) {
      for (Index column = mates_[row].first; column < mates_[row].end; ++column) {
        const Scalar score = genuine[starts[row] + column - mates_[row].first];
        if (score > best[row].score && (!exclude_self_ || column != row)) best[row] = {score, gallery_.origins[column]};
      }
    }
    return best;
  }

  void drop_self_matches(std::vector<Scalar>& genuine, const std::vector<Index>& starts) const {
    constexpr Scalar dropped = -2;
    for (size_t row = 0; row < mates_.size(); ++row) genuine[starts[row] + row - mates_[row].first] = dropped;
    genuine.erase(std::remove(genuine.begin(), genuine.end(), dropped), genuine.end());
  }

  bool beats(const Scalar* scores, Run columns, Match mate) const {
    for (Index i = 0; i < columns.size(); ++i) {
      if (scores[i] >= mate.score && (scores[i] > mate.score || gallery_.origins[columns.first + i] < mate.origin))
        return true;
    }
    return false;
  }

  static std::vector<RocPoint> curve(const Cuts<Scalar>& cuts, const std::vector<Scalar>& genuine_scores,
                                     const std::vector<Tally>& impostors) {
    Tally genuine;
    cuts.count(genuine_scores.data(), static_cast<Index>(genuine_scores.size()), genuine);
    constexpr double infinity = std::numeric_limits<double>::infinity();
    std::vector<RocPoint> points{{infinity, infinity, 0, 0}};
    points.reserve(cuts.cells() + 1);
    for (Index cell = cuts.cells() - 1; cell >= 0; --cell) {
      Index added = 0;
      for (const Tally& tally : impostors) added += tally[cell];
      if (added + genuine[cell] == 0) continue;
      const RocPoint& last = points.back();
      points.push_back({cuts.floor(cell), cuts.ceiling(cell), last.genuine + genuine[cell], last.impostors + added});
    }
    return points;
  }

  SortedRows<Scalar> queries_;
  SortedRows<Scalar> gallery_;
  bool exclude_self_;
  Run everyone_;
  std::vector<Run> mates_;
  ScoreTiles<Scalar> tiles_;
  Job& job_;
};

}  // namespace

template <typename Scalar>
AllPairs all_pairs(LabelledRows<Scalar> queries, LabelledRows<Scalar> gallery, const AllPairsOptions& options) {
  const Index rows = queries.rows.rows;
  Job job(options.execution, count_pairs<Scalar>({queries.rows, "queries"}, {gallery.rows, "gallery"}));
  require(
      !options.exclude_self || (rows == gallery.rows.rows && std::equal(queries.ids, queries.ids + rows, gallery.ids)),
      "exclude_self needs the queries and the gallery to have the same ids, in the same order");
  require_memory(
      static_cast<double>(rows + 2 * gallery.rows.rows) * spread_stride<Scalar>(gallery.rows.cols) * sizeof(Scalar),
      "comparing these rows", options.execution);
  AllPairs result = Comparison<Scalar>(queries, gallery, options.exclude_self, job).run();
  job.report();
  return result;
}

template AllPairs all_pairs(LabelledRows<float>, LabelledRows<float>, const AllPairsOptions&);
template AllPairs all_pairs(LabelledRows<double>, LabelledRows<double>, const AllPairsOptions&);

}  // namespace lbpcore
