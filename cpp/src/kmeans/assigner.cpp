#include "kmeans/assigner.hpp"

#include <limits>
#include <mutex>
#include <numeric>

#include "kmeans/grouping.hpp"
#include "support/check.hpp"
#include "support/packed_matrix.hpp"

namespace lbpcore {
namespace {

constexpr Index width = kernels::panel_centroids;
constexpr Index max_groups = 128;
constexpr Index tile_size = 256;

template <typename Scalar>
constexpr Scalar unbounded = std::numeric_limits<Scalar>::max();

}  // namespace

template <typename Scalar>
struct Assigner<Scalar>::Worker {
  std::vector<std::int32_t> listed;  ///< For each group, room for a tile's samples.
  std::vector<Index> counts;
  std::vector<Scalar> costs = std::vector<Scalar>(tile_size);
  std::vector<std::int32_t> before = std::vector<std::int32_t>(tile_size);
  std::vector<Scalar> bounds = std::vector<Scalar>(tile_size * width);
  std::vector<Scalar> least = std::vector<Scalar>(tile_size);
};

template <typename Scalar>
Assigner<Scalar>::Assigner(const Space<Scalar>& space, Index cluster_count, Job& job)
    : space_(space),
      job_(job),
      cluster_count_(cluster_count),
      panels_(divide_up(cluster_count, width)),
      panels_per_group_(divide_up(panels_, max_groups)),
      groups_(divide_up(panels_, panels_per_group_)),
      lower_stride_(round_up(groups_, width)),
      pairs_(divide_up(space.samples.cols, 2)),
      slack_(static_cast<Scalar>(std::min<Index>(space.samples.cols + 16, 1 << 20)) *
             std::numeric_limits<Scalar>::epsilon()),
      labels_(space.samples.rows),
      own_places_(space.samples.rows),
      upper_(space.samples.rows),
      lower_(space.samples.rows * lower_stride_),
      by_place_(cluster_count),
      places_(cluster_count),
      drifts_(cluster_count),
      group_drifts_(lower_stride_),
      panel_values_(space.l1() ? panels_ * width * space.samples.cols : 0),
      panel_quanta_(space.l1() ? 0 : panels_ * width * pairs_),
      panel_norms_(panels_ * width),
      panel_offsets_(panels_ * width, unbounded<Scalar> / 2) {
  std::fill(panel_values_.begin(), panel_values_.end(), Scalar{0});
  std::fill(panel_quanta_.begin(), panel_quanta_.end(), 0);
  measure_samples();
}

template <typename Scalar>
double Assigner<Scalar>::bytes(Index samples, Index features, Index cluster_count) {
  const Index bounds = round_up(std::min(max_groups, divide_up(cluster_count, width)), width);
  return static_cast<double>(samples) * static_cast<double>(2 * features + (bounds + 8) * Index{sizeof(Scalar)}) +
         static_cast<double>(cluster_count) * static_cast<double>(features) * 48;
}

template <typename Scalar>
Scalar Assigner<Scalar>::quantise(const Scalar* row, Scalar* scratch, std::int32_t* quanta, Scalar& error) const {
  const Index length = space_.samples.cols;
  std::transform(row, row + length, mean_.begin(), scratch, std::minus<>());
  const double norm = real_kernels<Scalar>().norm(scratch, length);
  require(norm < std::sqrt(unbounded<Scalar>) / 4, "squared distances could overflow; scale the values down");
  // A row this close to the mean adds nothing that a sum of squares can hold.
  const Scalar kept = norm > std::numeric_limits<Scalar>::min() * 65536 ? static_cast<Scalar>(norm) : 0;
  if (quanta != nullptr) error = std::max(error, real_kernels<Scalar>().quantise(scratch, kept, quanta, length));
  return kept;
}

template <typename Scalar>
void Assigner<Scalar>::measure_samples() {
  const MatrixView<const Scalar> samples = space_.samples;
  const Index step = std::max<Index>(1, (1 << 18) / samples.cols);
  const Index parts = divide_up(samples.rows, step);
  std::vector<double> sums(parts * samples.cols);
  job_.for_each(parts, [&](Index part, int /*worker*/) {
    double* sum = &sums[part * samples.cols];
    for (Index row = part * step; row < std::min(samples.rows, (part + 1) * step); ++row) {
      real_kernels<Scalar>().accumulate(samples.row(row), samples.row(0), 1, sum, samples.cols);
    }
  });
  mean_.resize(samples.cols);
  for (Index column = 0; column < samples.cols; ++column) {
    double sum = 0;
    for (Index part = 0; part < parts; ++part) sum += sums[part * samples.cols + column];
    mean_[column] = static_cast<Scalar>(samples.row(0)[column] + sum / static_cast<double>(samples.rows));
  }

  quanta_ = Buffer<std::int32_t>(space_.l1() ? 0 : samples.rows * pairs_);
  norms_ = Buffer<Scalar>(samples.rows);
  std::mutex mutex;
  job_.for_each_range(samples.rows, 4 * samples.cols, [&](Index first, Index end) {
    std::vector<Scalar> scratch(samples.cols);
    Scalar error = 0;
    for (Index row = first; row < end; ++row) {
      norms_[row] = quantise(samples.row(row), scratch.data(), space_.l1() ? nullptr : &quanta_[row * pairs_], error);
    }
    const std::lock_guard<std::mutex> lock(mutex);
    sample_error_ = std::max(sample_error_, error);
  });
  const double spread = real_kernels<Scalar>().norm(norms_.data(), samples.rows) / std::sqrt(samples.rows);
  require(spread == 0 || spread > std::sqrt(std::numeric_limits<Scalar>::min()) * 4096,
          "squared distances would underflow; scale the values up");
  variance_ = spread * spread;
}

template <typename Scalar>
void Assigner<Scalar>::restart(MatrixView<const Scalar> centroids) {
  std::iota(by_place_.begin(), by_place_.end(), 0);
  order_in_groups(space_, centroids, by_place_.data(), cluster_count_, panels_per_group_ * width);
  for (std::int32_t place = 0; place < cluster_count_; ++place) places_[by_place_[place]] = place;
  centroids_ = copy_of(centroids);
  job_.for_each_row(space_.samples.rows, lower_stride_, [&](Index sample) { relabel(sample, -1); });
}

template <typename Scalar>
void Assigner<Scalar>::relabel(Index sample, std::int32_t label) {
  labels_[sample] = label;
  own_places_[sample] = label < 0 ? -1 : places_[label];
  upper_[sample] = unbounded<Scalar>;
  std::fill_n(lower(sample), groups_, Scalar{0});
  std::fill_n(lower(sample) + groups_, lower_stride_ - groups_, std::numeric_limits<Scalar>::infinity());
}

template <typename Scalar>
void Assigner<Scalar>::track(MatrixView<const Scalar> centroids) {
  const Index length = centroids.cols;
  std::vector<Scalar> errors(panels_);
  job_.for_each_row(panels_, 16 * width * length, [&](Index panel) {
    std::vector<Scalar> scratch(length);
    std::vector<std::int32_t> quanta(pairs_);
    for (Index place = panel * width; place < std::min(cluster_count_, (panel + 1) * width); ++place) {
      const Index label = by_place_[place];
      const Scalar* centroid = centroids.row(label);
      drifts_[label] = space_.length(space_.cost(centroid, centroids_.row(label))) * (1 + slack_);
      std::copy_n(centroid, length, centroids_.row(label));
      const Scalar norm = quantise(centroid, scratch.data(), space_.l1() ? nullptr : quanta.data(), errors[panel]);
      panel_norms_[place] = norm;
      panel_offsets_[place] = space_.l1() ? 0 : norm * norm * (1 - 4 * slack_);
      if (space_.l1()) {
        for (Index i = 0; i < length; ++i) panel_values_[(panel * length + i) * width + place % width] = centroid[i];
      } else {
        for (Index i = 0; i < pairs_; ++i) panel_quanta_[(panel * pairs_ + i) * width + place % width] = quanta[i];
      }
    }
  });
  // By Cauchy-Schwarz, unit vectors moved by a and b change their product by at most a + b + ab.
  const Scalar error = *std::max_element(errors.begin(), errors.end());
  cosine_error_ = sample_error_ + error + sample_error_ * error + 8 * std::numeric_limits<Scalar>::epsilon();
  std::fill(group_drifts_.begin(), group_drifts_.end(), Scalar{0});
  for (Index place = 0; place < cluster_count_; ++place) {
    Scalar& drift = group_drifts_[place / width / panels_per_group_];
    drift = std::max(drift, drifts_[by_place_[place]]);
  }
}

template <typename Scalar>
std::vector<Move> Assigner<Scalar>::assign(MatrixView<const Scalar> centroids) {
  track(centroids);
  const Index rows = space_.samples.rows;
  const Index step = tile_size * std::clamp<Index>((1 << 15) / (panels_ * width * (pairs_ + 8)), 1, 16);
  std::vector<std::vector<Move>> by_task(divide_up(rows, step));
  std::vector<std::unique_ptr<Worker>> workers(job_.threads());
  job_.for_each(by_task.size(), [&](Index task, int index) {
    if (!workers[index])
      workers[index] = std::make_unique<Worker>(Worker{std::vector<std::int32_t>(groups_ * (tile_size + 1)), {}});
    for (Index first = task * step; first < std::min(rows, (task + 1) * step); first += tile_size) {
      assign_tile(first, std::min(rows, first + tile_size), *workers[index], by_task[task]);
    }
  });
  std::vector<Move> moves;
  for (const std::vector<Move>& some : by_task) moves.insert(moves.end(), some.begin(), some.end());
  return moves;
}

template <typename Scalar>
void Assigner<Scalar>::assign_tile(Index first, Index end, Worker& worker, std::vector<Move>& moves) {
  const kernels::RealKernels<Scalar>& kernels = real_kernels<Scalar>();
  worker.counts.assign(groups_, 0);
  std::copy(&labels_[first], labels_.data() + end, worker.before.begin());
  for (Index sample = first; sample < end; ++sample) {
    Scalar* bounds = lower(sample);
    Scalar& cost = worker.costs[sample - first] = unbounded<Scalar> / 4;
    if (const std::int32_t label = labels_[sample]; label >= 0) {
      const Scalar nearest_other = kernels.loosen(bounds, group_drifts_.data(), lower_stride_);
      upper_[sample] = (upper_[sample] + drifts_[label]) * (1 + 2 * std::numeric_limits<Scalar>::epsilon());
      if (upper_[sample] < nearest_other) continue;
      cost = space_.cost(space_.samples.row(sample), centroids_.row(label));
      upper_[sample] = space_.length(cost) * (1 + 2 * slack_);
      if (upper_[sample] < nearest_other) continue;
    }
    std::int32_t reached[max_groups + width];
    const Index count = kernels.list_at_most(bounds, lower_stride_, upper_[sample], reached);
    for (Index i = 0; i < count; ++i) {
      worker.listed[reached[i] * (tile_size + 1) + worker.counts[reached[i]]++] = static_cast<std::int32_t>(sample);
      bounds[reached[i]] = unbounded<Scalar>;
    }
  }
  for (Index panel = 0; panel < panels_; ++panel) {
    const Index group = panel / panels_per_group_;
    if (worker.counts[group] > 0) scan(panel, group, first, worker.counts[group], worker);
  }
  for (Index sample = first; sample < end; ++sample) {
    const std::int32_t before = worker.before[sample - first];
    if (labels_[sample] != before) moves.push_back({static_cast<std::int32_t>(sample), before});
  }
}

template <typename Scalar>
void Assigner<Scalar>::scan(Index panel, Index group, Index first, Index count, Worker& worker) {
  const std::int32_t* listed = &worker.listed[group * (tile_size + 1)];
  const bool l1 = space_.l1();
  real_kernels<Scalar>().bound_panel({pick_rows(space_.samples, listed, count), l1 ? nullptr : quanta_.data(), pairs_,
                                      norms_.data(), own_places_.data(),
                                      l1 ? &panel_values_[panel * width * space_.samples.cols] : nullptr,
                                      l1 ? nullptr : &panel_quanta_[panel * width * pairs_],
                                      &panel_norms_[panel * width], &panel_offsets_[panel * width], panel * width,
                                      cosine_error_, 1 - 4 * slack_, worker.bounds.data(), worker.least.data()});
  for (Index i = 0; i < count; ++i) {
    Scalar& cost = worker.costs[listed[i] - first];
    const Scalar least =
        worker.least[i] > cost ? worker.least[i] : settle(listed[i], panel, &worker.bounds[i * width], cost);
    Scalar& bound = lower(listed[i])[group];
    bound = std::min(bound, space_.length(least));
  }
}

template <typename Scalar>
Scalar Assigner<Scalar>::settle(Index sample, Index panel, Scalar* bounds, Scalar& cost) {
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

template <typename Scalar>
Buffer<Scalar> Assigner<Scalar>::costs(MatrixView<const Scalar> centroids) const {
  Buffer<Scalar> result(space_.samples.rows);
  job_.for_each_row(space_.samples.rows, centroids.cols, [&](Index sample) {
    result[sample] = space_.cost(space_.samples.row(sample), centroids.row(labels_[sample]));
  });
  return result;
}

template class Assigner<float>;
template class Assigner<double>;

}  // namespace lbpcore
