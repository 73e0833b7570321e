#include "sparse_coding/unit_atoms.hpp"

#include <vector>

#include "support/check.hpp"

namespace lbpcore {

template <typename Scalar>
UnitAtoms<Scalar>::UnitAtoms(MatrixView<const Scalar> dictionary, Job& job, bool in_place)
    : job_(job), norms_(finite_row_norms(dictionary, "dictionary", job)), rows_(dictionary) {
  const auto moderate = [](double norm) { return norm == 0 || (norm > 0x1p-50 && norm < 0x1p50); };
  if (in_place && std::all_of(norms_.begin(), norms_.end(), moderate)) {
    scales_.resize(dictionary.rows);
    for (Index atom = 0; atom < dictionary.rows; ++atom)
      scales_[atom] = static_cast<Scalar>(norms_[atom] > 0 ? 1 / norms_[atom] : 0);
    return;
  }
  constexpr Index block = kernels::max_lanes;
  const auto divide = real_kernels<Scalar>().divide;
  atoms_ = PaddedMatrix<Scalar>(dictionary.rows, dictionary.cols);
  rows_ = atoms_.view();
  // A few long atoms would leave the packed panels mostly empty.
  if (dictionary.rows > 24 || dictionary.cols < 128) packed_.emplace(dictionary.rows, dictionary.cols);
  job.for_each_row(padded() / block, 2 * block * dictionary.cols, [&](Index part) {
    const Index end = std::min(dictionary.rows, (part + 1) * block);
    for (Index atom = part * block; atom < end; ++atom)
      divide(dictionary.row(atom), norms_[atom] > 0 ? norms_[atom] : 1, atoms_.row(atom), dictionary.cols);
    if (packed_) packed_->pack(part * block, row_range(rows_, part * block, end - part * block));
  });
}

template <typename Scalar>
void UnitAtoms<Scalar>::copy(Index atom, Scalar* out) const {
  real_kernels<Scalar>().divide(rows_.row(atom), scales_.empty() || norms_[atom] == 0 ? 1 : norms_[atom], out,
                                rows_.cols);
}

template <typename Scalar>
void UnitAtoms<Scalar>::correlate(MatrixView<const Scalar> vectors, MatrixView<Scalar> out) const {
  if (packed_) return packed_->multiply(vectors, out);
  const auto multiply = [&](Index first, Index end) {
    real_kernels<Scalar>().dot_pairs(all_rows(row_range(rows_, first, end - first)), all_rows(vectors),
                                     out.data + first, out.stride);
    for (Index i = 0; !scales_.empty() && i < vectors.rows; ++i)
      std::transform(out.row(i) + first, out.row(i) + end, &scales_[first], out.row(i) + first, std::multiplies<>());
  };
  scales_.empty() ? multiply(0, rows_.rows) : job_.for_each_range(rows_.rows, 2 * vectors.rows * rows_.cols, multiply);
  for (Index i = 0; i < vectors.rows; ++i) std::fill(out.row(i) + rows_.rows, out.row(i) + padded(), Scalar{0});
}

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
  const Index band = std::min(count, std::clamp<Index>((Index{1} << 32) / work, 24, count < 1024 ? 64 : 96));
  const Index bands = divide_up(count, band);
  std::vector<PaddedMatrix<Scalar>> scratch(job.threads());
  const auto multiply_band = [&](Index task, int worker) {
    const Index first = (bands - 1 - task) * band;  // The longest first.
    const Index rows = std::min(band, count - first);
    if (scratch[worker].view().rows == 0) scratch[worker] = PaddedMatrix<Scalar>(band, padded());
    MatrixView<Scalar> cosines = row_range(scratch[worker].view(), 0, rows);
    cosines.cols = round_up(first + rows, kernels::max_lanes);
    correlate(row_range(view(), first, rows), cosines);
    body(first, cosines);
  };
  job.for_each(bands, multiply_band, count * work > (1 << 21));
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
    real_kernels<Scalar>().transpose({cosines.data, cosines.stride, first, nullptr, cosines.rows}, gram.row(0) + first,
                                     gram.stride());
  });
  return gram;
}

template class UnitAtoms<float>;
template class UnitAtoms<double>;

}  // namespace lbpcore
