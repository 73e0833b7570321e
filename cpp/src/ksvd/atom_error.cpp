#include "ksvd/atom_error.hpp"

#include <Eigen/Core>
#include <numeric>

#include "support/cpu.hpp"

namespace lbpcore {
namespace {

constexpr Index max_parts = 16;
constexpr Index part_cost = 1 << 17;

}  // namespace

template <typename Scalar>
AtomUsers::AtomUsers(const SparseCodes<Scalar>& codes)
    : starts(codes.atom_count + 1), samples(codes.atoms.size()), entries(codes.atoms.size()) {
  for (const std::int32_t atom : codes.atoms) ++starts[atom + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Index> next(starts);
  for (Index sample = 0; sample < codes.signal_count(); ++sample) {
    for (Index entry = codes.starts[sample], end = codes.starts[sample + 1]; entry < end; ++entry) {
      const Index place = next[codes.atoms[entry]]++;
      samples[place] = static_cast<std::int32_t>(sample);
      entries[place] = entry;
    }
  }
}

template <typename Scalar>
AtomError<Scalar>::AtomError(MatrixView<const Scalar> samples, const SparseCodes<Scalar>& codes,
                             MatrixView<const Scalar> dictionary, Job& job)
    : samples_(samples),
      codes_(codes),
      dictionary_(dictionary),
      job_(job),
      atoms_(dictionary.rows),
      atom_values_(dictionary.rows),
      overlaps_(dictionary.rows) {}

template <typename Scalar>
void AtomError<Scalar>::select(const std::int32_t* users, Index count) {
  users_ = users;
  user_count_ = count;
  spans_.resize(count);
  for (Index i = 0; i < count; ++i) spans_[i] = {codes_.starts[users[i]], codes_.starts[users[i] + 1]};
}

template <typename Scalar>
template <typename Body>
Index AtomError<Scalar>::for_each_part(Index count, const Body& body) {
  const Index wanted = std::min({count * (samples_.cols + 64) / part_cost, count / 8, max_parts});
  Index parts = 1;
  while (2 * parts <= wanted) parts *= 2;  // Shares evenly among the usual numbers of threads.
  if (static_cast<Index>(parts_.size()) < parts) {
    parts_.resize(parts, {std::vector<Scalar>(samples_.cols), std::vector<Tally>(dictionary_.rows)});
  }
  job_.for_each(parts, [&](Index part, int /*worker*/) {
    const Index first = count * part / parts;
    body(parts_[part], first, count * (part + 1) / parts - first);
  });
  return parts;
}

template <typename Scalar>
void AtomError<Scalar>::gather_atoms(Index parts) {
  Tally* totals = parts_[0].tallies.data();
  for (Index part = 1; part < parts; ++part) {
    std::transform(totals, totals + dictionary_.rows, parts_[part].tallies.data(), totals,
                   [](Tally a, Tally b) { return Tally{a.weight + b.weight, a.uses + b.uses}; });
  }
  Index count = 0;
  for (Index atom = 0; atom < dictionary_.rows; ++atom) {
    atoms_[count] = static_cast<std::int32_t>(atom);
    atom_values_[count] = totals[atom].weight;
    count += totals[atom].uses > 0 ? 1 : 0;
  }
  atom_count_ = count;
}

// E^T w = Y^T w - D^T (X^T w)
template <typename Scalar>
void AtomError<Scalar>::multiply_transposed(const Scalar* weights, Scalar* direction) {
  const auto add_rows = real_kernels<Scalar>().add_rows;
  const auto collect = [&](Index parts) {
    for (Index part = 0; part < parts; ++part) {
      const Scalar* addend = parts_[part].direction.data();
      for (Index i = 0; i < samples_.cols; ++i) direction[i] += addend[i];
    }
  };
  std::fill_n(direction, samples_.cols, Scalar{0});

  const Index parts = for_each_part(user_count_, [&](Part& part, Index first, Index count) {
    std::fill(part.direction.begin(), part.direction.end(), Scalar{0});
    std::fill(part.tallies.begin(), part.tallies.end(), Tally{});
    add_rows(pick_rows(samples_, users_ + first, count), weights + first, 1, part.direction.data());
    const Scalar* coefficients = codes_.coefficients.data();
    const std::int32_t* atoms = codes_.atoms.data();
    const Span* spans = spans_.data();
    Tally* tallies = part.tallies.data();
    for (Index i = first, last = first + count - 1; i <= last; ++i) {
      Eigen::internal::prefetch(atoms + spans[std::min(i + 12, last)].first);
      const Scalar weight = weights[i];
      for (Index entry = spans[i].first, end = spans[i].end; entry < end; ++entry) {
        Tally& tally = tallies[atoms[entry]];
        tally = {tally.weight + weight * coefficients[entry], tally.uses + 1};
      }
    }
  });
  collect(parts);
  gather_atoms(parts);

  collect(for_each_part(atom_count_, [&](Part& part, Index first, Index count) {
    std::fill(part.direction.begin(), part.direction.end(), Scalar{0});
    add_rows(pick_rows(dictionary_, atoms_.data() + first, count), atom_values_.data() + first, -1,
             part.direction.data());
  }));
}

// E d = Y d - X (D d)
template <typename Scalar>
void AtomError<Scalar>::multiply(const Scalar* direction, Scalar* weights) {
  const auto dot_rows = real_kernels<Scalar>().dot_rows;
  for_each_part(atom_count_, [&](Part& /*part*/, Index first, Index count) {
    dot_rows(pick_rows(dictionary_, atoms_.data() + first, count), direction, atom_values_.data() + first);
    for (Index i = first; i < first + count; ++i) overlaps_[atoms_[i]] = atom_values_[i];
  });
  for_each_part(user_count_, [&](Part& /*part*/, Index first, Index count) {
    dot_rows(pick_rows(samples_, users_ + first, count), direction, weights + first);
    for (Index i = first; i < first + count; ++i) {
      Scalar explained = 0;
      for (Index entry = spans_[i].first, end = spans_[i].end; entry < end; ++entry) {
        explained += codes_.coefficients[entry] * overlaps_[codes_.atoms[entry]];
      }
      weights[i] -= explained;
    }
  });
}

template AtomUsers::AtomUsers(const SparseCodes<float>&);
template AtomUsers::AtomUsers(const SparseCodes<double>&);
template class AtomError<float>;
template class AtomError<double>;

}  // namespace lbpcore
