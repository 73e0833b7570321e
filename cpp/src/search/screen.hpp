/// A Euclidean search that screens the gallery in 16-bit integers.
#pragma once

#include "distance/origin.hpp"
#include "linalg/quantised.hpp"
#include "search/search.hpp"

namespace lbpcore {

template <typename Scalar>
class ScreenSearch : public Search<Scalar> {
 public:
  ScreenSearch(MatrixView<const Scalar> gallery, Job& job)
      : gallery_(gallery),
        job_(job),
        shrink_(1 - 4 * sum_slack<Scalar>(gallery.cols)),
        origin_(central_point(gallery)),
        quantised_(gallery, origin_.data(), job),
        offsets_(quantised_.norms.size(), std::numeric_limits<Scalar>::infinity()) {
    for (Index row = 0; row < gallery.rows; ++row)
      offsets_[row] = quantised_.norms[row] * quantised_.norms[row] * shrink_;
  }

  void find(const kernels::Queries<Scalar>& queries) const override {
    const Index count = queries.rows.count;
    Quantiser<Scalar> quantiser(origin_.data(), gallery_.cols);
    PaddedMatrix<std::int32_t> pairs(count, divide_up(gallery_.cols, 2));
    std::vector<Scalar> norms(count);
    for (Index i = 0; i < count; ++i) norms[i] = quantiser(queries.rows.data + i * queries.rows.stride, pairs.row(i));
    const Scalar error = cosine_error(quantiser.error(), quantised_.error);
    PaddedMatrix<std::int32_t> products(count, std::min(kernels::screen_columns, quantised_.packed.padded()));
    this->with_heaps(queries, [&] {
      for (Index first = 0; first < gallery_.rows; first += kernels::screen_columns) {
        job_.checkpoint();
        const Index columns = std::min(kernels::screen_columns, gallery_.rows - first);
        MatrixView<std::int32_t> tile = products.view();
        tile.cols = columns;
        quantised_.packed.multiply(pairs.view(), tile, kernels::Term::product, first);
        search_kernels<Scalar>().search_screened(queries, {{tile.data, tile.stride, columns, nullptr, count},
                                                           norms.data(),
                                                           {&quantised_.norms[first], &offsets_[first], error, shrink_},
                                                           all_rows(gallery_),
                                                           first});
      }
    });
  }

 private:
  MatrixView<const Scalar> gallery_;
  Job& job_;
  Scalar shrink_;
  std::vector<Scalar> origin_;
  QuantisedRows<Scalar> quantised_;
  std::vector<Scalar> offsets_;
};

}  // namespace lbpcore
