/// For few centroids or short rows, where a whole search costs less than keeping many bounds.
///
/// A sample remembers how much further its second centroid was than its own, and is searched for again once the
/// centroids may have moved that far (after Hamerly).
#pragma once

#include "kmeans/assigner.hpp"
#include "search/search.hpp"

namespace lbpcore {

template <typename Scalar>
class MarginAssigner : public Assigner<Scalar> {
  using Base = Assigner<Scalar>;
  using Base::centroids_, Base::drifts_, Base::job_, Base::labels_, Base::slack_, Base::space_;

 public:
  MarginAssigner(const Space<Scalar>& space, const SearchShape& shape, Method method, Job& job)
      : Base(space, shape.gallery, job), shape_(shape), method_(method), margins_(shape.queries) {}

  std::pair<Buffer<std::int32_t>, Buffer<Scalar>> conclude(MatrixView<const Scalar> centroids) override {
    forget_all();
    costs_ = Buffer<Scalar>(shape_.queries);
    this->assign(centroids);
    return {std::move(labels_), std::move(costs_)};
  }

 private:
  void forget(Index sample) override { margins_[sample] = 0; }
  void forget_all() override { std::fill(margins_.begin(), margins_.end(), Scalar{0}); }

  Index prepare() override {
    search_ = Search<Scalar>::of(method_, centroids_.view(), job_);
    furthest_drift_ = *std::max_element(drifts_.begin(), drifts_.end());
    return std::max<Index>(queries_in_a_task(shape_, method_, job_), std::min<Index>(256, shape_.queries / 16));
  }

  void assign_range(Index first, Index end, int /*worker*/) override {
    constexpr Scalar shrink = 1 - 2 * std::numeric_limits<Scalar>::epsilon();
    Buffer<std::int32_t> listed(end - first);
    Index count = 0;
    const Scalar furthest = furthest_drift_;
    for (Index sample = first; sample < end; ++sample) {
      margins_[sample] = margins_[sample] * shrink - (drifts_[std::max(0, labels_[sample])] + furthest);
      listed[count] = static_cast<std::int32_t>(sample);
      count += margins_[sample] <= 0;
    }
    Buffer<kernels::Neighbour<Scalar>> found(2 * count);
    search_->find({pick_rows(space_.samples, listed.data(), count), shape_.term, 2, found.data()});
    const Scalar low = 1 - 2 * slack_;
    const Scalar high = 1 + 2 * slack_;
    for (Index i = 0; i < count; ++i) {
      if (!std::isfinite(found[2 * i].cost)) throw OutOfRange();
      labels_[listed[i]] = static_cast<std::int32_t>(found[2 * i].index);
      if (costs_.data() != nullptr) costs_[listed[i]] = found[2 * i].cost;
      const Scalar second = std::min(found[2 * i + 1].cost, std::numeric_limits<Scalar>::max());
      margins_[listed[i]] = space_.length(second) * low - space_.length(found[2 * i].cost) * high;
    }
  }

  SearchShape shape_;
  Method method_;
  Buffer<Scalar> margins_;
  Buffer<Scalar> costs_;  ///< Only while it concludes.
  std::unique_ptr<Search<Scalar>> search_;
  Scalar furthest_drift_ = 0;
};

}  // namespace lbpcore
