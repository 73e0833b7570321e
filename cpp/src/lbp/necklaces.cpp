#include "lbp/necklaces.hpp"

#include <array>
#include <bitset>
#include <mutex>
#include <numeric>
#include <vector>

#include "lbpcore/pattern.hpp"

namespace lbpcore {
namespace {

/// Calls `visit` with each necklace but the last, which is all ones (Fredricksen, Kessler and Maiorana's method).
template <typename Visit>
void for_each_necklace(int bits, const Visit& visit) {
  const std::uint64_t all_ones = (std::uint64_t{1} << bits) - 1;
  int period = 1;
  for (std::uint64_t word = 0; word != all_ones;) {
    if (bits % period == 0) visit(word);
    // Drop the trailing ones, raise the last zero, and repeat that prefix to the full length.
    for (period = bits; (word & 1) != 0; --period) word >>= 1;
    const std::uint64_t prefix = word | 1;
    int length = 0;
    for (word = 0; length < bits; length += period) word = word << period | prefix;
    word >>= length - bits;
  }
}

std::vector<std::uint64_t> build_ranks(int bits) {
  // All necklaces between the first and the last are odd and begin with a 0, so a quarter of the codes get a flag.
  std::vector<std::uint64_t> ranks((std::size_t{1} << bits >> 7) + 1);
  for_each_necklace(bits, [&](std::uint64_t word) { ranks[word >> 6] |= (word & 1) << (word >> 1 & 31); });
  std::uint64_t before = 1;
  for (std::uint64_t& entry : ranks) {
    const std::size_t flags = std::bitset<32>(entry).count();
    entry |= before << 32;
    before += flags;
  }
  return ranks;
}

}  // namespace

// Burnside's lemma: the mean number of codes that a rotation leaves unchanged.
Index count_necklaces(int bits) {
  Index fixed = 0;
  for (int shift = 0; shift < bits; ++shift) fixed += Index{1} << std::gcd(shift, bits);
  return fixed / bits;
}

const std::uint64_t* necklace_ranks(int bits) {
  static std::array<std::vector<std::uint64_t>, Pattern::max_rotation_bits + 1> ranks;
  static std::array<std::once_flag, Pattern::max_rotation_bits + 1> built;
  std::call_once(built[bits], [&] { ranks[bits] = build_ranks(bits); });
  return ranks[bits].data();
}

}  // namespace lbpcore
