// Codes an image under a secret ordering, reads the ordering back from the codes, and inverts them.
#include <cmath>
#include <cstdio>
#include <lbpcore/lbpcore.hpp>
#include <vector>

int main() {
  constexpr lbpcore::Index side = 64;
  using Pixels = std::vector<std::uint8_t>;
  const auto code = [](const Pixels& image, const lbpcore::Pattern& pattern) {
    Pixels codes(image.size());
    lbpcore::lbp<std::uint8_t, std::uint8_t>({image.data(), 1, side, side}, pattern, {codes.data(), 1, side, side});
    return codes;
  };
  Pixels image(side * side);
  for (int pixel = 0; pixel < side * side; ++pixel)
    image[pixel] = 128 + 100 * std::sin(pixel / side * (pixel % side) / 9.0);
  const Pixels codes = code(image, lbpcore::Pattern::square().reordered({3, 1, 0, 2, 7, 6, 5, 4}));

  const lbpcore::Pattern pattern = lbpcore::recover_pattern<std::uint8_t>({codes.data(), 1, side, side});
  Pixels inverted(image.size());
  lbpcore::invert<std::uint8_t>({codes.data(), 1, side, side}, pattern, {inverted.data(), 1, side, side});
  std::printf("the same codes: %s\n", code(inverted, pattern) == codes ? "yes" : "no");
}
