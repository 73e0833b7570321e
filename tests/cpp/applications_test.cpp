// Inversion, image metrics, all pairs, streaming and face templates.
#include <algorithm>
#include <numeric>
#include <vector>

#include "check.hpp"

namespace {

using namespace lbpcore;
using Pixels = std::vector<std::uint8_t>;

Pixels noise(Index count) {
  std::mt19937 random(count);
  Pixels pixels(count);
  for (std::uint8_t& pixel : pixels) pixel = static_cast<std::uint8_t>(random() % 9 * 30);
  return pixels;
}

/// The share of pixels whose code the inverted image has.
template <typename Code>
double agreement(const Pattern& pattern, Border border, Index height, Index width) {
  const ImageSize size = coded_size({height, width}, pattern, border);
  const auto code = [&](const Pixels& image) {
    std::vector<Code> codes(size.height * size.width);
    lbp<std::uint8_t, Code>({image.data(), 1, height, width}, pattern, {codes.data(), 1, size.height, size.width},
                            {border, {}});
    return codes;
  };
  const std::vector<Code> codes = code(noise(height * width));
  Pixels image(height * width);
  invert<Code>({codes.data(), 1, size.height, size.width}, pattern, {image.data(), 1, height, width}, {border, {}});
  return std::inner_product(codes.begin(), codes.end(), code(image).begin(), 0.0, std::plus<>(), std::equal_to<>()) /
         static_cast<double>(codes.size());
}

void check_inversion() {
  for (const Border border : {Border::edge, Border::reflect, Border::zero, Border::valid}) {
    for (const Index width : {7, 16, 67}) {
      check(agreement<std::uint8_t>(Pattern::square(), border, 3, width) == 1, "3x3 codes come back exactly");
      check(agreement<std::uint64_t>(Pattern::square(3), border, 9, width) == 1, "7x7 codes come back exactly");
    }
    check(agreement<std::uint16_t>(Pattern::circular(9, 2.5), border, 21, 33) > 0.8, "most circular codes come back");
  }
  check(agreement<std::uint8_t>(Pattern::square(), Border::edge, 370, 361) == 1, "so do those of an image in bands");

  const Pattern key = Pattern::square().reordered({3, 1, 0, 2, 7, 6, 5, 4});
  Pixels codes(400);
  lbp<std::uint8_t, std::uint8_t>({noise(400).data(), 1, 20, 20}, key, {codes.data(), 1, 20, 20});
  const Pattern found = recover_pattern<std::uint8_t>({codes.data(), 1, 20, 20});
  const auto same = [](Offset a, Offset b) { return a.dy == b.dy && a.dx == b.dx; };
  Pixels guess(400, 128);
  Pixels again(400);
  impose_codes<std::uint8_t>({codes.data(), 1, 20, 20}, key, {guess.data(), 1, 20, 20});
  lbp<std::uint8_t, std::uint8_t>({guess.data(), 1, 20, 20}, key, {again.data(), 1, 20, 20});
  check(again == codes, "a guess takes on the codes");
  check(std::equal(key.offsets().begin(), key.offsets().end(), found.offsets().begin(), same),
        "the ordering is recovered");
}

template <typename Scalar>
void check_all_pairs(Index rows) {
  const RowMatrix<Scalar> vectors = gaussian<Scalar>(rows, 5).rowwise().normalized();
  std::vector<Index> ids(rows);
  for (Index row = 0; row < rows; ++row) ids[row] = row * row % 7;
  const AllPairs result = all_pairs<Scalar>({view(vectors), ids.data()}, {view(vectors), ids.data()}, {true, {}});
  const RocPoint point = result.roc[result.roc.size() / 2];
  const RowMatrix<Scalar> scores = vectors * vectors.transpose();
  const auto accepted = [&](double margin) {
    return (scores.array() >= static_cast<Scalar>(point.threshold + margin)).count() - rows;
  };
  check(result.roc.back().genuine + result.roc.back().impostors == rows * (rows - 1), "every pair is counted once");
  check(accepted(1e-6) <= point.genuine + point.impostors && point.genuine + point.impostors <= accepted(-1e-6),
        "a threshold accepts the pairs that reach it");
  const AllPairs by_distance =
      all_pairs<Scalar>({view(vectors), ids.data()}, {view(vectors), ids.data()}, {false, {}, Metric::l1});
  check(by_distance.roc[1].threshold == 0 && by_distance.ranks == std::vector<Index>(rows, 1),
        "each row is nearest to itself");
}

void check_streamed_kmeans() {
  const RowMatrix<double> samples = gaussian<double>(600, 5);
  const MatrixView<const double> start{samples.data(), 4, 5};
  std::vector<double> sums;
  const ClusterPass<double> pass = [&](MatrixView<const double> centroids, bool /*last*/) {
    sums.assign(24, 0);
    double cost = 0;
    for (const Index first : {0, 300}) {
      const MatrixView<const double> block{view(samples).row(first), 300, 5};
      for (const double each : add_cluster_sums(block, centroids, {sums.data(), 4, 6}, {}).costs) cost += each;
    }
    return ClusterStatistics<double>{{sums.data(), 4, 6}, cost, {}};
  };
  const Clusters<double> whole = kmeans(view(samples), start);
  const Clusters<double> streamed = kmeans_streamed(start, pass);
  check(streamed.iterations == whole.iterations && std::abs(streamed.inertia - whole.inertia) < 1e-9,
        "k-means on blocks ends where it does on all the samples");
}

void check_streaming() {
  const RowMatrix<float> samples = gaussian<float>(600, 70);
  KsvdOptions options;
  options.pursuit.max_nonzero = 3;
  options.max_iterations = 4;
  KsvdResult<float> resumed = start_ksvd(view(samples), {nullptr, 20, 70}, options);
  resume_ksvd(view(samples), resumed, options);
  check(to_eigen(resumed.dictionary) == to_eigen(ksvd(view(samples), 20, options).dictionary), "a fit can go in steps");

  KsvdResult<float> fit = start_ksvd(view(samples), {nullptr, 20, 70}, options);
  for (int iteration = 0; iteration < 4; ++iteration) {
    std::vector<float> by_codes(400);
    std::vector<float> by_samples(1400);
    const CodeSums<float> sums{{by_codes.data(), 20, 20}, {by_samples.data(), 20, 70}};
    double squared_error = 0;
    for (const Index first : {0, 300}) {
      for (const double error :
           add_code_sums<float>({view(samples).row(first), 300, 70}, fit.next_atoms(), sums, options.pursuit))
        squared_error += error * error;
    }
    update_ksvd<float>({{sums.codes_by_codes, sums.codes_by_samples}, 600, squared_error, {nullptr, 0, 70}}, fit,
                       options);
  }
  check(fit.errors.back() < 1.02 * resumed.errors.back(), "streamed K-SVD keeps up");
}

void check_templates() {
  constexpr Index side = 40;
  Pixels faces = noise(2 * side * side);
  for (Index y = 0; y < side; ++y)
    std::reverse_copy(&faces[y * side], &faces[y * side] + side, &faces[(side + y) * side]);
  const FaceDescriptor descriptor{
      {},
      {{10, 12}, {29, 12}, {19.5, 28}},
      9,
      {{FaceFilter::none, 2}, {FaceFilter::slope, 1}, {FaceFilter::soft_edges, 3}, {FaceFilter::spots, 1}},
      {{0, 0, 12, 12}, {8, 20, 12, 20}}};
  const RowMatrix<float> cells = gaussian<float>(6, 236);
  const RowMatrix<float> whole = gaussian<float>(5, 7);
  const RowMatrix<float> templates =
      to_eigen(face_templates({faces.data(), 2, side, side}, descriptor, {view(cells), view(whole)}));
  check(templates.rowwise().norm().isOnes(1e-5F), "templates have norm 1");
  check(templates.row(0).isApprox(templates.row(1)), "a mirror image has the same template");

  const RowMatrix<std::int8_t> bytes = (20 * gaussian<float>(11, 236)).cast<std::int8_t>();
  const RowMatrix<float> floats = bytes.cast<float>();
  const auto with = [&](const auto& weights) {
    const FaceProjection projection{MatrixView<const std::decay_t<decltype(weights(0))>>{weights.data(), 6, 236},
                                    MatrixView<const std::decay_t<decltype(weights(0))>>{&weights(6, 0), 5, 7, 236}};
    return RowMatrix<float>(to_eigen(face_templates({faces.data(), 2, side, side}, descriptor, projection)));
  };
  check(with(bytes) == with(floats), "weights give the same templates as bytes and as floats");
}

void check_fidelity() {
  const Pixels image = noise(Index{9} * 150);
  Pixels brighter(image.size());
  std::transform(image.begin(), image.end(), brighter.begin(), [](int level) { return level + 5; });
  const ImageBatch<const std::uint8_t> first{image.data(), 1, 9, 149, 150};
  const ImageBatch<const std::uint8_t> second{brighter.data(), 1, 9, 149, 150};
  check(std::abs(psnr(first, second, 50)[0] - 20) < 1e-12, "a tenth of the peak is 20 dB");
  check(std::abs(ssim(first, first, 255)[0] - 1) < 1e-12 && ssim(first, second, 255)[0] < 1,
        "only equal images score 1");
}

}  // namespace

void check_applications() {
  check_inversion();
  check_fidelity();
  for (const Index rows : {30, 530}) {
    check_all_pairs<float>(rows);
    check_all_pairs<double>(rows);
  }
  check_streaming();
  check_streamed_kmeans();
  check_templates();
}
