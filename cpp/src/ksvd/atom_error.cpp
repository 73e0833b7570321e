#include "ksvd/atom_error.hpp"

#include <numeric>

#include "support/cpu.hpp"

namespace lbpcore {
namespace {

constexpr Index max_parts = 16;
constexpr Index part_cost = 1 << 16;

template <typename Scalar>
void add_into(std::vector<Scalar>& sum, const std::vector<Scalar>& addend) {
  std::transform(sum.begin(), sum.end(), addend.begin(), sum.begin(), std::plus<>());
}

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
}

template <typename Scalar>
template <typename Body>
Index AtomError<Scalar>::for_each_part(Index count, const Body& body) {
  const Index wanted = std::min({count * (samples_.cols + 64) / part_cost, count / 8, max_parts});
  Index parts = 1;
  while (2 * parts <= wanted) parts *= 2;  // Shares evenly among the usual numbers of threads.
  if (static_cast<Index>(parts_.size()) < parts) {
    parts_.resize(parts, {std::vector<Scalar>(samples_.cols), std::vector<Scalar>(dictionary_.rows),
                          std::vector<std::uint8_t>(dictionary_.rows)});
  }
  job_.for_each(parts, [&](Index part, int /*worker*/) {
    const Index first = count * part / parts;
    body(parts_[part], first, count * (part + 1) / parts - first);
  });
  return parts;
}

template <typename Scalar>
void AtomError<Scalar>::gather_atoms(Index parts) {
  Part& total = parts_[0];
  for (Index part = 1; part < parts; ++part) {
    add_into(total.atom_weights, parts_[part].atom_weights);
    add_into(total.atom_used, parts_[part].atom_used);
  }
  Index count = 0;
  for (Index atom = 0; atom < dictionary_.rows; ++atom) {
    atoms_[count] = static_cast<std::int32_t>(atom);
    atom_values_[count] = total.atom_weights[atom];
    count += total.atom_used[atom] != 0 ? 1 : 0;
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
    std::fill(part.atom_weights.begin(), part.atom_weights.end(), Scalar{0});
    std::fill(part.atom_used.begin(), part.atom_used.end(), 0);
    add_rows(pick_rows(samples_, users_ + first, count), weights + first, 1, part.direction.data());
    const Index* starts = codes_.starts.data();
    const std::int32_t* atoms = codes_.atoms.data();
    const Scalar* coefficients = codes_.coefficients.data();
    Scalar* atom_weights = part.atom_weights.data();
    std::uint8_t* atom_used = part.atom_used.data();
    for (Index i = first; i < first + count; ++i) {
      const Scalar weight = weights[i];
      for (Index entry = starts[users_[i]], end = starts[users_[i] + 1]; entry < end; ++entry) {
        const std::int32_t atom = atoms[entry];
        atom_weights[atom] += weight * coefficients[entry];
        atom_used[atom] = 1;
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
      for (Index entry = codes_.starts[users_[i]], end = codes_.starts[users_[i] + 1]; entry < end; ++entry) {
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
