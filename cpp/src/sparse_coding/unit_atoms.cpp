#include "sparse_coding/unit_atoms.hpp"

#include <vector>

#include "support/check.hpp"

namespace lbpcore {
namespace {

template <typename Scalar>
PaddedMatrix<Scalar> unit_rows(MatrixView<const Scalar> dictionary, const Buffer<double>& norms, Job& job) {
  PaddedMatrix<Scalar> atoms(dictionary.rows, dictionary.cols);
  job.for_each_row(dictionary.rows, dictionary.cols, [&](Index atom) {
    real_kernels<Scalar>().divide(dictionary.row(atom), norms[atom] > 0 ? norms[atom] : 1, atoms.row(atom),
                                  dictionary.cols);
  });
  return atoms;
}

}  // namespace

template <typename Scalar>
UnitAtoms<Scalar>::UnitAtoms(MatrixView<const Scalar> dictionary, Job& job)
    : norms_(finite_row_norms(dictionary, "dictionary", job)),
      atoms_(unit_rows(dictionary, norms_, job)),
      packed_(view(), &job) {}

template <typename Scalar>
double UnitAtoms<Scalar>::bytes(Index count, Index length) {
  return 2.0 * sizeof(Scalar) * static_cast<double>(round_up(count, kernels::max_lanes)) *
         static_cast<double>(spread_stride<Scalar>(length));
}

template <typename Scalar>
void UnitAtoms<Scalar>::for_each_gram_band(Job& job,
                                           const std::function<void(Index, MatrixView<const Scalar>)>& body) const {
  const Index count = view().rows;
  const Index work = count * view().cols;
  // Bands are narrow for a huge dictionary, so that each is quick to cancel.
  const Index band = std::min(count, std::clamp<Index>((Index{1} << 32) / work, 24, 96));
  const Index bands = divide_up(count, band);
  std::vector<PaddedMatrix<Scalar>> scratch(job.threads());
  const auto multiply_band = [&](Index task, int worker) {
    const Index first = (bands - 1 - task) * band;  // The longest first.
    const Index rows = std::min(band, count - first);
    if (scratch[worker].view().rows == 0) scratch[worker] = PaddedMatrix<Scalar>(band, padded());
    MatrixView<Scalar> cosines = row_range(scratch[worker].view(), 0, rows);
    cosines.cols = round_up(first + rows, kernels::max_lanes);
    packed_.multiply(row_range(view(), first, rows), cosines);
    body(first, cosines);
  };
  job.for_each(bands, multiply_band, count * work > (1 << 23));
}

template <typename Scalar>
PaddedMatrix<Scalar> UnitAtoms<Scalar>::gram(Job& job) const {
  const Index count = view().rows;
  PaddedMatrix<Scalar> gram(count, padded());
  for_each_gram_band(job, [&](Index first, MatrixView<const Scalar> cosines) {
    for (Index i = 0; i < cosines.rows; ++i) {
      std::copy_n(cosines.row(i), first + cosines.rows, gram.row(first + i));
      std::fill(gram.row(first + i) + count, gram.row(first + i) + padded(), Scalar{0});
    }
    for (Index earlier = 0; earlier < first; ++earlier) {
      Scalar* mirror = gram.row(earlier) + first;
      for (Index i = 0; i < cosines.rows; ++i) mirror[i] = cosines.row(i)[earlier];
    }
  });
  return gram;
}

template class UnitAtoms<float>;
template class UnitAtoms<double>;

}  // namespace lbpcore
