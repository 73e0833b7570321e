#include "lbpcore/sparse_coding.hpp"

#include "sparse_coding/encoder.hpp"
#include "support/check.hpp"

namespace lbpcore {

template <typename Scalar>
SparseCodes<Scalar> sparse_encode(MatrixView<const Scalar> signals, MatrixView<const Scalar> dictionary,
                                  const PursuitOptions& options) {
  Job job(options.execution, signals.rows);
  const Encoder<Scalar> encoder(signals, dictionary, options, job);
  require_memory(encoder.bytes(), "sparse coding", options.execution);
  SparseCodes<Scalar> codes = encoder.encode(finite_row_norms(signals, "signals", job), dictionary, job, 1);
  job.report();
  return codes;
}

template <typename Scalar>
Matrix<Scalar> sparse_decode(const SparseCodes<Scalar>& codes, MatrixView<const Scalar> dictionary,
                             const Execution& execution) {
  const Index count = codes.signal_count();
  require(codes.atom_count == dictionary.rows, "codes are for ", codes.atom_count, " atoms, but dictionary has ",
          dictionary, "; atoms are rows");
  require(count >= 0 && codes.starts[0] == 0 && std::is_sorted(codes.starts.begin(), codes.starts.end()) &&
              codes.starts[count] == codes.atoms.size() && codes.starts[count] == codes.coefficients.size() &&
              std::all_of(codes.atoms.begin(), codes.atoms.end(),
                          [&](std::int32_t atom) { return atom >= 0 && atom < dictionary.rows; }),
          "codes is not a valid matrix of compressed sparse rows");
  require(
      !real_kernels<Scalar>().contains_nan({codes.coefficients.data(), 0, codes.coefficients.size(), nullptr, 1}, true),
      "codes contains NaN or infinity");
  require_memory(static_cast<double>(sizeof(Scalar) * dictionary.cols) * static_cast<double>(count), "decoding",
                 execution);
  Job job(execution, count);
  Matrix<Scalar> signals{count, dictionary.cols};
  job.for_each_row(count, dictionary.cols * (1 + codes.atoms.size() / std::max<Index>(count, 1)), [&](Index row) {
    std::fill_n(signals.row(row), dictionary.cols, Scalar{0});
    add_decoded<Scalar>(codes, row, dictionary, 1, signals.row(row));
  });
  job.advance(count);
  job.report();
  return signals;
}

template SparseCodes<float> sparse_encode(MatrixView<const float>, MatrixView<const float>, const PursuitOptions&);
template SparseCodes<double> sparse_encode(MatrixView<const double>, MatrixView<const double>, const PursuitOptions&);
template Matrix<float> sparse_decode(const SparseCodes<float>&, MatrixView<const float>, const Execution&);
template Matrix<double> sparse_decode(const SparseCodes<double>&, MatrixView<const double>, const Execution&);

}  // namespace lbpcore
