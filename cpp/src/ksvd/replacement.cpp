#include "ksvd/replacement.hpp"

#include <cmath>
#include <limits>

#include "ksvd/directions.hpp"
#include "sparse_coding/unit_atoms.hpp"

namespace lbpcore {
namespace {

constexpr double duplicate_cosine = 0.99;

/// The norm of the error that dropping each atom would add, where that is known to be small; else infinity.
template <typename Scalar>
std::vector<double> removal_costs(const Matrix<Scalar>& dictionary, const std::vector<double>& strengths, Job& job) {
  struct Twin {
    Index atom = -1;
    double cosine = duplicate_cosine;
  };
  std::vector<Twin> twins(dictionary.rows);
  UnitAtoms<Scalar>(dictionary.view(), job).for_each_gram_band(job, [&](Index first, MatrixView<const Scalar> band) {
    for (Index atom = first; atom < first + band.rows; ++atom) {
      const Scalar* cosines = band.row(atom - first);
      Twin twin;
      for (Index other = 0; other < atom; ++other) {
        if (std::abs(cosines[other]) > twin.cosine && strengths[other] > 0) twin = {other, std::abs(cosines[other])};
      }
      twins[atom] = twin;
    }
  });

  std::vector<double> costs(dictionary.rows, std::numeric_limits<double>::infinity());
  std::vector<bool> paired(dictionary.rows);
  for (Index atom = 0; atom < dictionary.rows; ++atom) {
    const Twin twin = twins[atom];
    if (strengths[atom] == 0) {
      costs[atom] = 0;
    } else if (twin.atom >= 0 && !paired[twin.atom]) {
      // The weaker one's samples can move to the other, and lose the part that is orthogonal to it.
      const Index weaker = strengths[twin.atom] < strengths[atom] ? twin.atom : atom;
      const double sine_squared = 1 - twin.cosine * twin.cosine;
      costs[weaker] = sine_squared > kernels::rounding_level<Scalar> ? strengths[weaker] * std::sqrt(sine_squared) : 0;
      paired[atom] = paired[twin.atom] = true;
    }
  }
  return costs;
}

}  // namespace

template <typename Scalar>
std::vector<Index> replace_idle_atoms(MatrixView<const Scalar> samples, const Buffer<double>& norms,
                                      const Buffer<double>& errors, const std::vector<double>& strengths,
                                      Matrix<Scalar>& dictionary, Random& random, Job& job) {
  const std::vector<double> costs = removal_costs(dictionary, strengths, job);
  std::vector<Index> idle;
  for (Index atom = 0; atom < dictionary.rows; ++atom) {
    if (std::isfinite(costs[atom])) idle.push_back(atom);
  }
  if (idle.empty()) return idle;
  std::sort(idle.begin(), idle.end(),
            [&](Index a, Index b) { return std::pair(costs[a], a) < std::pair(costs[b], b); });

  std::vector<Index> worst;  // A heap of the samples that are not yet fitted.
  for (Index sample = 0; sample < samples.rows; ++sample) {
    if (errors[sample] > kernels::min_pivot<Scalar> * norms[sample]) worst.push_back(sample);
  }
  const auto better = [&](Index a, Index b) { return errors[a] < errors[b] || (errors[a] == errors[b] && a > b); };
  std::make_heap(worst.begin(), worst.end(), better);

  SeenDirections<Scalar> seen(samples.cols, random);
  std::vector<Scalar> candidate(samples.cols);
  std::vector<Index> replaced;
  for (const Index atom : idle) {
    bool found = false;
    while (!found && !worst.empty() && errors[worst.front()] > costs[atom]) {
      const Index sample = worst.front();
      std::pop_heap(worst.begin(), worst.end(), better);
      worst.pop_back();
      real_kernels<Scalar>().divide(samples.row(sample), norms[sample], candidate.data(), samples.cols);
      found = seen.add(candidate.data());
    }
    if (found) {
      std::copy(candidate.begin(), candidate.end(), dictionary.row(atom));
    } else if (costs[atom] == 0) {
      randomise(dictionary.row(atom), samples.cols, random);
    } else {
      break;
    }
    replaced.push_back(atom);
  }
  return replaced;
}

template std::vector<Index> replace_idle_atoms(MatrixView<const float>, const Buffer<double>&, const Buffer<double>&,
                                               const std::vector<double>&, Matrix<float>&, Random&, Job&);
template std::vector<Index> replace_idle_atoms(MatrixView<const double>, const Buffer<double>&, const Buffer<double>&,
                                               const std::vector<double>&, Matrix<double>&, Random&, Job&);

}  // namespace lbpcore
