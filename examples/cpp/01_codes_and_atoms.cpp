// Codes an image, then learns a dictionary and codes signals with it.
#include <cstdio>
#include <lbpcore/lbpcore.hpp>
#include <vector>

int main() {
  const std::vector<std::uint8_t> image{9, 0, 0, 0, 5, 0, 0, 0, 5};
  std::vector<std::uint8_t> codes(image.size());
  lbpcore::lbp<std::uint8_t, std::uint8_t>({image.data(), 1, 3, 3}, lbpcore::Pattern::square(),
                                           {codes.data(), 1, 3, 3});
  std::printf("centre code: %d\n", codes[4]);

  const std::vector<float> values{2, 0, 0, -3, 0, 0, 0, 1, 1, 0, 4, 4};
  const lbpcore::MatrixView<const float> samples{values.data(), 4, 3};
  lbpcore::KsvdOptions options;
  options.pursuit.max_nonzero = 1;
  const lbpcore::KsvdResult<float> fit = lbpcore::ksvd(samples, 2, options);
  const lbpcore::SparseCodes<float> sparse = lbpcore::sparse_encode(samples, fit.dictionary.view(), options.pursuit);
  std::printf("RMSE %.3f with %d coefficients\n", fit.errors.back(), static_cast<int>(sparse.coefficients.size()));
}
