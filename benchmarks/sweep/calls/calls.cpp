// Prints the best time of each C++ call. Its arguments are a file of random bytes, and the sizes to cut from them.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <lbpcore/lbpcore.hpp>
#include <numeric>
#include <string>
#include <vector>

using namespace lbpcore;

template <typename Work>
void measure(const char* name, const Work& work) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double> best(1e9);
  for (const auto end = Clock::now() + std::chrono::milliseconds(200); Clock::now() < end;) {
    const auto start = Clock::now();
    work();
    best = std::min<std::chrono::duration<double>>(best, Clock::now() - start);
  }
  std::printf("%s %.9f\n", name, best.count());
}

int main(int /*count*/, char** arguments) {
  std::ifstream file(arguments[1], std::ios::binary);
  const std::vector<std::uint8_t> bytes{std::istreambuf_iterator<char>(file), {}};
  const Index rows = std::stoll(arguments[2]);
  const Index columns = std::stoll(arguments[3]);
  const Index few = std::stoll(arguments[4]);

  const ImageBatch<const std::uint8_t> image{bytes.data(), 1, rows, columns};
  std::vector<std::uint8_t> codes(rows * columns);
  std::vector<std::uint8_t> result(codes);
  const ImageBatch<const std::uint8_t> glyph{codes.data(), 1, rows, columns};
  const Pattern square = Pattern::square();
  measure("lbp", [&] { lbp<std::uint8_t, std::uint8_t>(image, square, {codes.data(), 1, rows, columns}); });
  measure("lbp_histograms", [&] { lbp_histograms(image, {square}, grid_regions({rows, columns}, 8, 8)); });
  measure("invert", [&] { invert(glyph, square, {result.data(), 1, rows, columns}); });
  measure("recover_pattern", [&] { recover_pattern(glyph); });
  measure("psnr", [&] { psnr(image, glyph, 255); });
  measure("ssim", [&] { ssim(image, glyph, 255); });

  const std::vector<double> values(bytes.begin(), bytes.end());
  const MatrixView<const double> samples{values.data(), rows, columns};
  const MatrixView<const double> atoms{samples.row(rows), few, columns};
  std::vector<Index> ids(rows);
  std::iota(ids.begin(), ids.end(), 0);
  KsvdOptions learning;
  learning.pursuit.max_nonzero = 2;
  learning.max_iterations = 3;
  KmeansOptions clustering;
  clustering.max_iterations = 3;
  measure("pairwise_distances", [&] { pairwise_distances(samples, atoms); });
  measure("nearest_neighbors", [&] { nearest_neighbors(atoms, samples, 2); });
  measure("all_pairs", [&] { all_pairs<double>({samples, ids.data()}, {atoms, ids.data()}); });
  measure("sparse_encode", [&] { sparse_encode(samples, atoms, learning.pursuit); });
  measure("ksvd", [&] { ksvd(samples, atoms, learning); });
  measure("kmeans", [&] { kmeans(samples, atoms, clustering); });
}
