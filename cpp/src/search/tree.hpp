/// A search of short rows through a tree of boxes, each of which holds as many boxes as a few vectors have lanes.
#pragma once

#include <numeric>
#include <vector>

#include "search/search.hpp"

namespace lbpcore {

template <typename Scalar>
class TreeSearch : public Search<Scalar> {
  static constexpr Index fan = kernels::tree_fan;
  using Entry = kernels::Neighbour<Scalar>;  // A row's value on the axis that is being split, and its index.

 public:
  TreeSearch(MatrixView<const Scalar> gallery, Job& job) : gallery_(gallery) {
    std::vector<Entry> order(gallery.rows);
    for (Index row = 0; row < gallery.rows; ++row) order[row].index = row;
    Index unit = 1;
    while (unit * fan < gallery.rows) unit *= fan;
    for (; unit > 1; unit /= fan) {
      job.for_each_row(divide_up(gallery.rows, unit * fan), 128 * unit * fan, [&](Index node) {
        split(&order[node * unit * fan], std::min(unit * fan, gallery.rows - node * unit * fan), unit, job);
      });
    }
    add_level(gallery.rows);
    for (Index box = 0; box < gallery.rows; ++box) {
      levels_[0].firsts[box] = order[box].index;
      for (Index i = 0; i < gallery.cols; ++i) levels_[0].lows[place(box, i)] = gallery.row(order[box].index)[i];
    }
    for (Index boxes = gallery.rows; boxes > fan; boxes = divide_up(boxes, fan)) enclose(boxes);
  }

  void find(const kernels::Queries<Scalar>& queries) const override {
    const int top = static_cast<int>(views_.size()) - 1;
    this->with_heaps(queries, [&] { search_kernels<Scalar>().search_tree(queries, views_.data(), top); });
  }

 private:
  struct Level {
    std::vector<Scalar> lows;
    std::vector<Scalar> highs;  ///< Empty for rows.
    std::vector<Index> firsts;
  };

  Index place(Index box, Index feature) const { return (box / fan * gallery_.cols + feature) * fan + box % fan; }

  /// Halves the rows across their widest side again and again, always at a multiple of `unit`.
  void split(Entry* rows, Index count, Index unit, Job& job) const {  // NOLINT(misc-no-recursion): it is 4 deep.
    if (count <= unit) return;
    if (count > 1 << 16) job.checkpoint();
    const Index step = divide_up(count, 16);
    Index axis = 0;
    Scalar widest = 0;
    for (Index i = 0; i < gallery_.cols; ++i) {
      Scalar low = gallery_.row(rows->index)[i];
      Scalar high = low;
      for (Index r = step; r < count; r += step) {
        low = std::min(low, gallery_.row(rows[r].index)[i]);
        high = std::max(high, gallery_.row(rows[r].index)[i]);
      }
      axis = high - low > widest ? i : axis;
      widest = std::max(widest, high - low);
    }
    for (Entry* row = rows; row < rows + count; ++row) row->cost = gallery_.row(row->index)[axis];
    const Index half = divide_up(count, unit) / 2 * unit;
    std::nth_element(rows, rows + half, rows + count, is_before<Scalar>);
    split(rows, half, unit, job);
    split(rows + half, count - half, unit, job);
  }

  void add_level(Index boxes) {
    const std::vector<Scalar> far(round_up(boxes, fan) * gallery_.cols, sentinel<Scalar>.cost);
    const bool of_rows = levels_.empty();
    const Level& level =
        levels_.emplace_back(Level{far, of_rows ? std::vector<Scalar>() : far, std::vector<Index>(boxes)});
    views_.push_back({level.lows.data(), (of_rows ? level.lows : level.highs).data(), level.firsts.data()});
  }

  /// Adds the level above one of this many boxes.
  void enclose(Index boxes) {
    const kernels::TreeLevel<Scalar> below = views_.back();
    add_level(divide_up(boxes, fan));
    Level& level = levels_.back();
    for (Index first = 0; first < boxes; first += fan) {
      const Index count = std::min(fan, boxes - first);
      level.firsts[first / fan] = *std::min_element(below.firsts + first, below.firsts + first + count);
      for (Index i = 0; i < gallery_.cols; ++i) {
        const Index at = place(first, i);
        level.lows[place(first / fan, i)] = *std::min_element(below.lows + at, below.lows + at + count);
        level.highs[place(first / fan, i)] = *std::max_element(below.highs + at, below.highs + at + count);
      }
    }
  }

  MatrixView<const Scalar> gallery_;
  std::vector<Level> levels_;
  std::vector<kernels::TreeLevel<Scalar>> views_;
};

}  // namespace lbpcore
