#include "kmeans/group_assigner.hpp"

#include <limits>
#include <mutex>
#include <numeric>

#include "kmeans/grouping.hpp"
#include "support/prefetch.hpp"

namespace lbpcore {
namespace {

constexpr Index width = kernels::panel_centroids;
constexpr Index max_groups = 128;
constexpr Index tile_size = 256;

template <typename Scalar>
constexpr Scalar unbounded = std::numeric_limits<Scalar>::max();

}  // namespace

template <typename Scalar>
GroupAssigner<Scalar>::GroupAssigner(const Space<Scalar>& space, std::vector<Scalar> mean, Index cluster_count,
                                     Job& job)
    : Base(space, cluster_count, job),
      cluster_count_(cluster_count),
      panels_(divide_up(cluster_count, width)),
      panels_per_group_(divide_up(panels_, max_groups)),
      groups_(divide_up(panels_, panels_per_group_)),
      lower_stride_(round_up(groups_, width)),
      pairs_(divide_up(space.samples.cols, 2)),
      workers_(job.threads()),
      mean_(std::move(mean)),
      own_places_(space.samples.rows),
      upper_(space.samples.rows),
      lower_(space.samples.rows * lower_stride_),
      by_place_(cluster_count),
      places_(cluster_count),
      group_drifts_(lower_stride_),
      panel_values_(space.l1() ? panels_ * width * space.samples.cols : 0),
      panel_quanta_(space.l1() ? 0 : panels_ * width * pairs_),
      panel_norms_(panels_ * width),
      panel_offsets_(panels_ * width, unbounded<Scalar> / 2) {
  std::fill(panel_values_.begin(), panel_values_.end(), Scalar{0});
  std::fill(panel_quanta_.begin(), panel_quanta_.end(), 0);
  if (!space.l1()) quantise_samples();
}

Index group_assigner_row_bytes(const SampleShape& samples, Index cluster_count) {
  const Index bounds = round_up(std::min(max_groups, divide_up(cluster_count, width)), width);
  return samples.features * Index{sizeof(std::int16_t)} + (bounds + 8) * samples.scalar_bytes;
}

template <typename Scalar>
void GroupAssigner<Scalar>::quantise_samples() {
  const MatrixView<const Scalar> samples = space_.samples;
  quanta_ = Buffer<std::int32_t>(samples.rows * pairs_);
  norms_ = Buffer<Scalar>(samples.rows);
  std::mutex mutex;
  job_.for_each_range(samples.rows, samples.cols, [&](Index first, Index end) {
    Quantiser<Scalar> quantiser(mean_.data(), samples.cols);
    for (Index row = first; row < end; ++row) norms_[row] = quantiser(samples.row(row), &quanta_[row * pairs_]);
    const std::lock_guard<std::mutex> lock(mutex);
    sample_error_ = std::max(sample_error_, quantiser.error());
  });
}

template <typename Scalar>
void GroupAssigner<Scalar>::forget_all() {
  std::iota(by_place_.begin(), by_place_.end(), 0);
  order_in_groups(space_, centroids_.view(), by_place_.data(), cluster_count_, panels_per_group_ * width);
  for (std::int32_t place = 0; place < cluster_count_; ++place) places_[by_place_[place]] = place;
  job_.for_each_row(space_.samples.rows, lower_stride_, [&](Index sample) { forget(sample); });
}

template <typename Scalar>
void GroupAssigner<Scalar>::forget(Index sample) {
  own_places_[sample] = labels_[sample] < 0 ? -1 : places_[labels_[sample]];
  upper_[sample] = unbounded<Scalar>;
  std::fill_n(lower(sample), groups_, Scalar{0});
  std::fill_n(lower(sample) + groups_, lower_stride_ - groups_, std::numeric_limits<Scalar>::infinity());
}

template <typename Scalar>
Index GroupAssigner<Scalar>::prepare() {
  const Index length = centroids_.cols;
  std::vector<Scalar> errors(panels_);
  job_.for_each_row(panels_, 16 * width * length, [&](Index panel) {
    Quantiser<Scalar> quantiser(mean_.data(), length);
    std::vector<std::int32_t> quanta(pairs_);
    for (Index place = panel * width; place < std::min(cluster_count_, (panel + 1) * width); ++place) {
      const Scalar* centroid = centroids_.row(by_place_[place]);
      const Scalar norm = panel_norms_[place] = quantiser(centroid, quanta.data());
      panel_offsets_[place] = space_.l1() ? 0 : norm * norm * (1 - 4 * slack_);
      if (space_.l1()) {
        for (Index i = 0; i < length; ++i) panel_values_[(panel * length + i) * width + place % width] = centroid[i];
      } else {
        for (Index i = 0; i < pairs_; ++i) panel_quanta_[(panel * pairs_ + i) * width + place % width] = quanta[i];
      }
    }
    errors[panel] = quantiser.error();
  });
  cosine_error_ = cosine_error(sample_error_, *std::max_element(errors.begin(), errors.end()));
  std::fill(group_drifts_.begin(), group_drifts_.end(), Scalar{0});
  for (Index place = 0; place < cluster_count_; ++place) {
    Scalar& drift = group_drifts_[place / width / panels_per_group_];
    drift = std::max(drift, drifts_[by_place_[place]]);
  }
  return tile_size * std::clamp<Index>((1 << 15) / (panels_ * width * (pairs_ + 8)), 1, 16);
}

template <typename Scalar>
void GroupAssigner<Scalar>::assign_range(Index first, Index end, int index) {
  Worker& worker = workers_[index];
  worker.listed.resize(groups_ * (tile_size + 1));
  worker.costs.resize(tile_size);
  worker.bounds.resize(tile_size * width);
  worker.least.resize(tile_size);
  for (; first < end; first += tile_size) assign_tile(first, std::min(end, first + tile_size), worker);
}

template <typename Scalar>
void GroupAssigner<Scalar>::assign_tile(Index first, Index end, Worker& worker) {
  const auto loosen = search_kernels<Scalar>().loosen;
  const auto list_at_most = real_kernels<Scalar>().list_at_most;
  worker.counts.assign(groups_, 0);
  std::int32_t doubtful[tile_size];
  Scalar nearest_others[tile_size];
  Index doubts = 0;
  for (Index sample = first; sample < end; ++sample) {
    const Scalar drift = drifts_[std::max(0, labels_[sample])];
    nearest_others[doubts] = labels_[sample] < 0 ? 0 : loosen(lower(sample), group_drifts_.data(), lower_stride_);
    upper_[sample] =
        std::min(unbounded<Scalar>, (upper_[sample] + drift) * (1 + 2 * std::numeric_limits<Scalar>::epsilon()));
    doubtful[doubts] = static_cast<std::int32_t>(sample);
    doubts += upper_[sample] >= nearest_others[doubts];
  }
  for (Index doubt = 0; doubt < doubts; ++doubt) {
    if (doubt + 4 < doubts) prefetch(space_.samples.row(doubtful[doubt + 4]), centroids_.cols);
    const Index sample = doubtful[doubt];
    Scalar* bounds = lower(sample);
    Scalar& cost = worker.costs[sample - first] = unbounded<Scalar> / 4;
    if (const std::int32_t label = labels_[sample]; label >= 0) {
      cost = space_.cost(space_.samples.row(sample), centroids_.row(label));
      upper_[sample] = space_.length(cost) * (1 + 2 * slack_);
      if (upper_[sample] < nearest_others[doubt]) continue;
      if (!space_.l1()) prefetch(&quanta_[sample * pairs_], pairs_);
    }
    std::int32_t reached[max_groups + width];
    const Index count = list_at_most(bounds, lower_stride_, upper_[sample], reached);
    for (Index i = 0; i < count; ++i) {
      worker.listed[reached[i] * (tile_size + 1) + worker.counts[reached[i]]++] = static_cast<std::int32_t>(sample);
      bounds[reached[i]] = unbounded<Scalar>;
    }
  }
  for (Index panel = 0; panel < panels_; ++panel) {
    const Index group = panel / panels_per_group_;
    if (worker.counts[group] > 0) scan(panel, group, first, worker.counts[group], worker);
  }
}

template <typename Scalar>
void GroupAssigner<Scalar>::scan(Index panel, Index group, Index first, Index count, Worker& worker) {
  const std::int32_t* listed = &worker.listed[group * (tile_size + 1)];
  const bool l1 = space_.l1();
  search_kernels<Scalar>().bound_panel(
      {pick_rows(space_.samples, listed, count),
       l1 ? nullptr : quanta_.data(),
       pairs_,
       norms_.data(),
       own_places_.data(),
       l1 ? &panel_values_[panel * width * space_.samples.cols] : nullptr,
       l1 ? nullptr : &panel_quanta_[panel * width * pairs_],
       {&panel_norms_[panel * width], &panel_offsets_[panel * width], cosine_error_, 1 - 4 * slack_},
       panel * width,
       worker.bounds.data(),
       worker.least.data()});
  for (Index i = 0; i < count; ++i) {
    Scalar& cost = worker.costs[listed[i] - first];
    const Scalar least =
        worker.least[i] > cost ? worker.least[i] : settle(listed[i], panel, &worker.bounds[i * width], cost);
    Scalar& bound = lower(listed[i])[group];
    bound = std::min(bound, space_.length(least));
  }
}

template <typename Scalar>
Scalar GroupAssigner<Scalar>::settle(Index sample, Index panel, Scalar* bounds, Scalar& cost) {
  Scalar losers = unbounded<Scalar>;
  while (true) {
    Index lane = 0;
    Scalar least = bounds[0];
    for (Index other = 1; other < width; ++other) {
      lane = bounds[other] < least ? other : lane;
      least = std::min(least, bounds[other]);
    }
    if (least > cost) return std::min(least, losers);
    bounds[lane] = unbounded<Scalar>;
    const std::int32_t label = by_place_[panel * width + lane];
    const Scalar exact = space_.cost(space_.samples.row(sample), centroids_.row(label));
    if (exact > cost || (exact == cost && label > labels_[sample])) {
      losers = std::min(losers, exact * (1 - 2 * slack_));
      continue;
    }
    if (labels_[sample] >= 0) {
      Scalar& bound = lower(sample)[own_places_[sample] / width / panels_per_group_];
      bound = std::min(bound, space_.length(cost * (1 - 2 * slack_)));
    }
    cost = exact;
    labels_[sample] = label;
    own_places_[sample] = places_[label];
    upper_[sample] = space_.length(cost) * (1 + 2 * slack_);
  }
}

template class GroupAssigner<float>;
template class GroupAssigner<double>;

}  // namespace lbpcore
