// Both sets are sorted by id, so that a query's genuine pairs are one run of columns. A first pass over the tiles that
// hold such runs finds the genuine scores, and a second over all tiles counts the impostors between them.
#include "lbpcore/all_pairs.hpp"

#include <numeric>
#include <utility>

#include "distance/tiles.hpp"
#include "metrics/cuts.hpp"
#include "metrics/score_tiles.hpp"

namespace lbpcore {
namespace {

constexpr Index max_pairs_kept = 1 << 18;

template <typename Scalar>
class Comparison {
 public:
  Comparison(LabelledRows<Scalar> queries, LabelledRows<Scalar> gallery, const AllPairsOptions& options, Job& job)
      : queries_(queries, "queries", options.metric, job),
        gallery_(gallery, "gallery", options.metric, job),
        exclude_self_(options.exclude_self),
        everyone_{0, gallery.rows.rows},
        tiles_(queries_, gallery_, options.metric, job),
        job_(job) {
    if (is_angle(options.metric)) gallery_.rows = {};  // The tiles have a packed copy.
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
    std::vector<std::atomic<Index>> ahead(rows);
    tiles_.scan([&](Index /*row*/) { return everyone_; },
                [&](Index row, Run columns, const Scalar* scores, int worker) {
                  for (const Run side : {Run{0, mates_[row].first}, Run{mates_[row].end, everyone_.end}}) {
                    const Run part = side.within(columns);
                    if (part.size() == 0) continue;
                    const Scalar* first = scores + (part.first - columns.first);
                    cuts.count(first, part.size(), impostors[worker]);
                    if (const Index count = count_ahead(first, part, best[row]); count > 0) ahead[row] += count;
                  }
                  job_.advance(columns.size());
                });

    AllPairs result{curve(cuts, genuine, impostors, tiles_.unit())};
    result.ranks.resize(rows);
    for (Index row = 0; row < rows; ++row) {
      result.mated += best[row].origin >= 0;
      result.identified += best[row].origin >= 0 && ahead[row] == 0;
      result.ranks[queries_.origins[row]] = best[row].origin >= 0 ? 1 + ahead[row] : 0;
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

  Index count_ahead(const Scalar* scores, Run columns, Match mate) const {
    int higher = 0;
    int equal = 0;
    for (Index i = 0, size = columns.size(); i < size; ++i) {
      higher += scores[i] > mate.score;
      equal += scores[i] == mate.score;
    }
    for (Index i = 0; equal > 0 && i < columns.size(); ++i)
      higher += scores[i] == mate.score && gallery_.origins[columns.first + i] < mate.origin;
    return higher;
  }

  static std::vector<RocPoint> curve(const Cuts<Scalar>& cuts, const std::vector<Scalar>& genuine_scores,
                                     const std::vector<Tally>& impostors, double unit) {
    Tally genuine;
    cuts.count(genuine_scores.data(), static_cast<Index>(genuine_scores.size()), genuine);
    constexpr double infinity = std::numeric_limits<double>::infinity();
    std::vector<RocPoint> points{{unit * infinity, unit * infinity, 0, 0}};
    points.reserve(cuts.cells() + 1);
    for (Index cell = cuts.cells() - 1; cell >= 0; --cell) {
      Index added = 0;
      for (const Tally& tally : impostors) added += tally[cell];
      if (added + genuine[cell] == 0) continue;
      const RocPoint& last = points.back();
      points.push_back(
          {unit * cuts.floor(cell), unit * cuts.ceiling(cell), last.genuine + genuine[cell], last.impostors + added});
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
  AllPairs result = Comparison<Scalar>(queries, gallery, options, job).run();
  job.report();
  return result;
}

template AllPairs all_pairs(LabelledRows<float>, LabelledRows<float>, const AllPairsOptions&);
template AllPairs all_pairs(LabelledRows<double>, LabelledRows<double>, const AllPairsOptions&);

}  // namespace lbpcore
