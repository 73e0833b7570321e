// Tells stripes from checks by clustering their LBP histograms.
#include <cstdio>
#include <lbpcore/lbpcore.hpp>
#include <vector>

int main() {
  constexpr lbpcore::Index side = 32;
  std::vector<std::uint8_t> images;
  for (int image = 0; image < 4; ++image) {
    for (int pixel = 0; pixel < side * side; ++pixel) {
      const int y = pixel / side;
      const int x = pixel % side;
      images.push_back((image % 2 == 0 ? y : x + y) % 2 * (50 + 50 * image));
    }
  }
  const lbpcore::Matrix<float> histograms = lbpcore::lbp_histograms<std::uint8_t>(
      {images.data(), 4, side, side}, {lbpcore::Pattern::square()}, lbpcore::grid_regions({side, side}, 1, 1));
  lbpcore::KmeansOptions options;
  options.metric = lbpcore::Metric::cosine;
  const lbpcore::Clusters<float> clusters = lbpcore::kmeans(histograms.view(), 2, options);
  for (const int label : clusters.labels) std::printf("%s\n", label == clusters.labels[0] ? "stripes" : "checks");
}
