#include "sparse_coding/encoder.hpp"

#include <limits>
#include <numeric>

#include "sparse_coding/gram_coder.hpp"
#include "sparse_coding/residual_coder.hpp"
#include "support/check.hpp"

namespace lbpcore {
namespace {

constexpr Index max_atoms = Index{1} << 24;

template <typename Scalar>
PursuitLimits checked_limits(MatrixView<const Scalar> signals, MatrixView<const Scalar> dictionary,
                             const PursuitOptions& options) {
  require(dictionary.rows >= 1 && dictionary.rows <= max_atoms && dictionary.cols >= 1, "dictionary (", dictionary,
          ") must have 1 to ", max_atoms, " atoms of at least one feature");
  require(signals.rows >= 0 && signals.cols == dictionary.cols, "signals (", signals, ") and dictionary (", dictionary,
          ") differ in their number of features; signals and atoms are both rows");
  require(options.max_nonzero || options.max_error, "give n_nonzero, max_error or both");
  const Index max_nonzero = options.max_nonzero.value_or(dictionary.rows);
  const double max_error = options.max_error.value_or(0);
  require(max_nonzero >= 1, "n_nonzero=", max_nonzero, " must be at least 1");
  require(max_nonzero <= dictionary.rows, "n_nonzero=", max_nonzero, " exceeds the ", dictionary.rows,
          " atoms in dictionary (", dictionary, "; atoms are rows)");
  require(max_error >= 0, "max_error=", max_error, " must be at least 0");
  return {std::min(max_nonzero, signals.cols), max_error, options.selection == Selection::residual};
}

/// The codes of one tile, by ascending atom and in the caller's units.
template <typename Scalar>
struct TileCodes {
  TileCodes() = default;

  TileCodes(SignalTile<Scalar>& tile, const UnitAtoms<Scalar>& unit_atoms, Index* counts) {
    Index total = 0;
    for (const auto& signal : tile.signals()) total += * counts++ = signal.nonzero;
    atoms.resize(total);
    coefficients.resize(total);
    Index start = 0;
    for (const auto& signal : tile.signals()) {
      for (Index i = 0; i < signal.nonzero; ++i) {
        const std::int32_t atom = signal.support[i];
        std::int32_t rank = 0;  // Counting has no branch to mispredict, so it beats sorting.
        for (Index j = 0; j < signal.nonzero; ++j) rank += signal.support[j] < atom ? 1 : 0;
        const double coefficient = signal.coefficients[i] * (signal.scale / unit_atoms.norm(atom));
        require(std::abs(coefficient) <= std::numeric_limits<Scalar>::max(), "the coefficient of atom ", atom,
                " overflows; bring signals and dictionary to similar scales");
        atoms[start + rank] = atom;
        coefficients[start + rank] = static_cast<Scalar>(coefficient);
      }
      start += signal.nonzero;
    }
  }

  std::vector<std::int32_t> atoms;
  std::vector<Scalar> coefficients;
};

/// A screen, if the product dominates the work and a trial on a few signals needs few rechecks.
template <typename Scalar>
std::optional<Screen<Scalar>> try_screen(MatrixView<const Scalar> signals, const Buffer<double>& norms,
                                         const UnitAtoms<Scalar>& atoms, MatrixView<const Scalar> gram,
                                         const PursuitLimits& limits, Job& job) {
  constexpr Index trials = 12;
  if (signals.cols < 256 || atoms.padded() < 256 || signals.rows < 256) return std::nullopt;
  Screen<Scalar> screen(atoms.view(), job);
  SignalTile<Scalar> tile(trials, signals.cols, limits);
  tile.load(signals, norms, 0, trials, signals.rows / trials);
  GramCoder<Scalar> coder(atoms, gram, &screen, limits, trials);
  coder.code(tile, job);
  // A recheck reads a whole atom from memory, which costs as much as about 8 entries of the product.
  if (16 * coder.rechecks() > trials * atoms.padded()) return std::nullopt;
  return screen;
}

template <typename Scalar>
struct Worker {
  SignalTile<Scalar> tile;
  ResidualCoder<Scalar> residual_coder;
  std::optional<GramCoder<Scalar>> gram_coder;

  void code(Job& job) {
    std::vector<typename SignalTile<Scalar>::Signal*> left;
    if (gram_coder) {
      left = gram_coder->code(tile, job);
    } else {
      for (auto& signal : tile.signals()) left.push_back(&signal);
    }
    residual_coder.code(left, job);
  }
};

}  // namespace

template <typename Scalar>
Encoder<Scalar>::Encoder(MatrixView<const Scalar> signals, MatrixView<const Scalar> dictionary,
                         const PursuitOptions& options, const Job& job)
    : signals_(signals), limits_(checked_limits(signals, dictionary, options)) {
  const Index padded = round_up(dictionary.rows, kernels::max_lanes);
  const Index expected_nonzero = options.max_error ? std::min<Index>(limits_.max_nonzero, 8) : limits_.max_nonzero;
  const double gram_bytes = static_cast<double>(sizeof(Scalar) * padded) * static_cast<double>(dictionary.rows);
  // The Gram matrix costs half a product for each atom, and saves one for each step after a signal's first.
  const Index saved_products = signals.rows * (expected_nonzero - 1);
  use_gram_ = options.gram == Gram::always ||
              (options.gram == Gram::automatic && gram_bytes <= max_automatic_gram_bytes &&
               (saved_products > dictionary.rows * 3 / 5 || signals.rows > 16 * dictionary.rows));

  // Packing the atoms costs as much as several products with them, and more of those for long atoms.
  const bool few_products =
      signals.rows <= 16 && signals.rows * expected_nonzero <= std::min<Index>(signals.cols / 8, 40);
  in_place_ = !use_gram_ && (few_products || signals.rows <= (dictionary.rows * dictionary.cols > 1 << 16 ? 4 : 2));

  // A tile is large enough to hide the reading of the dictionary and to be worth a thread, and small enough to
  // be cancelled quickly. No signal's code depends on its tile.
  const Index product_cost = padded * (signals.cols + 8 * expected_nonzero);
  const Index signal_cost = product_cost * (use_gram_ ? 1 : expected_nonzero);
  const Index largest = product_cost > (1 << 18) ? std::clamp<Index>(dictionary.rows / 2, 6, 192) : 96;
  const Index most = std::clamp<Index>((Index{1} << 32) / product_cost, 6, largest);
  const Index least = std::min(most, divide_up(1 << 20, signal_cost));
  tile_size_ =
      in_place_ ? std::max(most, signals.rows) : std::clamp(divide_up(signals.rows, job.threads()), least, most);

  const auto entries = static_cast<double>(signals.rows) * static_cast<double>(expected_nonzero);
  const double per_thread = static_cast<double>(3 * sizeof(Scalar) * tile_size_) * static_cast<double>(signals.cols) +
                            ResidualCoder<Scalar>::bytes(padded, signals.cols, limits_) +
                            (use_gram_ ? GramCoder<Scalar>::bytes(padded, limits_, tile_size_) : 0);
  const auto workers = static_cast<double>(std::min<Index>(job.threads(), divide_up(signals.rows, tile_size_)));
  bytes_ = 1.5 * UnitAtoms<Scalar>::bytes(dictionary.rows, dictionary.cols) + (use_gram_ ? gram_bytes : 0) +
           workers * per_thread + 2 * entries * (4 + sizeof(Scalar)) + 16 * static_cast<double>(signals.rows);
}

template <typename Scalar>
SparseCodes<Scalar> Encoder<Scalar>::encode(const Buffer<double>& norms, MatrixView<const Scalar> dictionary, Job& job,
                                            Index progress_unit) const {
  const UnitAtoms<Scalar> atoms(dictionary, job, in_place_);
  const PaddedMatrix<Scalar> gram = use_gram_ ? atoms.gram(job) : PaddedMatrix<Scalar>();
  const auto screen = use_gram_ ? try_screen(signals_, norms, atoms, gram.view(), limits_, job) : std::nullopt;

  SparseCodes<Scalar> codes{dictionary.rows, Buffer<Index>(signals_.rows + 1), {}, {}};
  codes.starts[0] = 0;
  const Index capacity = std::min(tile_size_, signals_.rows);
  const Index tiles = divide_up(signals_.rows, tile_size_);
  std::vector<TileCodes<Scalar>> by_tile(tiles);
  std::vector<std::unique_ptr<Worker<Scalar>>> workers(job.threads());
  job.for_each(tiles, [&](Index task, int index) {
    std::unique_ptr<Worker<Scalar>>& worker = workers[index];
    if (!worker) {
      worker = std::make_unique<Worker<Scalar>>(
          Worker<Scalar>{{capacity, signals_.cols, limits_}, {atoms, limits_}, std::nullopt});
      if (use_gram_) worker->gram_coder.emplace(atoms, gram.view(), screen ? &*screen : nullptr, limits_, capacity);
    }
    const Index first = task * tile_size_;
    const Index count = std::min(tile_size_, signals_.rows - first);
    worker->tile.load(signals_, norms, first, count);
    worker->code(job);
    by_tile[task] = TileCodes<Scalar>(worker->tile, atoms, &codes.starts[first + 1]);
    job.advance(count * progress_unit);
  });

  std::partial_sum(codes.starts.begin(), codes.starts.end(), codes.starts.begin());
  const Index total = codes.starts[signals_.rows];
  codes.atoms = Buffer<std::int32_t>(total);
  codes.coefficients = Buffer<Scalar>(total);
  job.for_each_row(tiles, total / std::max<Index>(tiles, 1), [&](Index tile) {
    const TileCodes<Scalar>& part = by_tile[tile];
    const Index start = codes.starts[tile * tile_size_];
    std::copy(part.atoms.begin(), part.atoms.end(), codes.atoms.data() + start);
    std::copy(part.coefficients.begin(), part.coefficients.end(), codes.coefficients.data() + start);
  });
  return codes;
}

template class Encoder<float>;
template class Encoder<double>;

}  // namespace lbpcore
