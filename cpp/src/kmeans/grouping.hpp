/// Orders centroids so that nearby ones fall into the same group.
#pragma once

#include <algorithm>
#include <vector>

#include "kmeans/space.hpp"
#include "support/arithmetic.hpp"

namespace lbpcore {

/// Halves `order` again and again between two far-apart centroids, always at a multiple of `group_size`.
template <typename Scalar>
void order_in_groups(const Space<Scalar>& space, MatrixView<const Scalar> centroids, std::int32_t* order, Index count,
                     Index group_size) {
  if (count <= group_size) return;
  std::vector<Scalar> near(count);
  std::vector<Scalar> far(count);
  const auto from_furthest = [&](const std::vector<Scalar>& costs, std::vector<Scalar>& out) {
    const std::int32_t pole = order[std::max_element(costs.begin(), costs.end()) - costs.begin()];
    space.costs(pick_rows(centroids, order, count), centroids.row(pole), out.data());
  };
  from_furthest(near, far);
  from_furthest(far, near);
  from_furthest(near, far);
  std::vector<std::pair<Scalar, std::int32_t>> sides(count);
  for (Index i = 0; i < count; ++i) sides[i] = {near[i] - far[i], order[i]};
  std::sort(sides.begin(), sides.end());
  for (Index i = 0; i < count; ++i) order[i] = sides[i].second;
  const Index half = divide_up(count, group_size) / 2 * group_size;
  order_in_groups(space, centroids, order, half, group_size);
  order_in_groups(space, centroids, order + half, count - half, group_size);
}

}  // namespace lbpcore
