// If bit i is towards the offset o and bit j towards -o, then i at p and j at p + o are never both clear. The pairs of
// bits for which that holds are an offset's candidates, and an ordering gives each offset a pair of its own.
#include <array>
#include <bitset>
#include <vector>

#include "lbp/padding.hpp"
#include "lbpcore/inversion.hpp"
#include "support/check.hpp"

namespace lbpcore {
namespace {

using Mask = std::uint64_t;

struct Candidates {
  int forward_place;           ///< Of o in the standard order.
  int backward_place;          ///< Of -o.
  std::vector<Mask> partners;  ///< For each bit i, the bits j.
};

template <typename Code>
std::vector<Mask> find_partners(ImageBatch<const Code> codes, Offset offset, int bits, Job& job) {
  const auto dy = static_cast<Index>(offset.dy);
  const auto dx = static_cast<Index>(offset.dx);
  const Rectangle area = intersect({0, 0, codes.height, codes.width}, {-dy, -dx, codes.height, codes.width});
  // For each byte of the code at p and each of its values, the bits that were always set at p + o.
  constexpr int bytes = sizeof(Code) == 1 ? 1 : sizeof(Code) * 3 / 4;
  std::array<std::array<Code, 256>, bytes> always{};
  for (auto& table : always) table.fill(static_cast<Code>(~Code{0}));
  for (Index image = 0; image < codes.count && !area.empty(); ++image) {
    for (Index y = area.y; y < area.bottom(); ++y) {
      const Code* here = codes.row(image, y) + area.x;
      const Code* there = codes.row(image, y + dy) + area.x + dx;
      for (Index x = 0; x < area.width; ++x) {
        const Code own = here[x];
        const Code other = there[x];
        for (int byte = 0; byte < bytes; ++byte) always[byte][own >> 8 * byte & 255] &= other;
      }
      if (y % 256 == 255) job.checkpoint();
    }
  }
  std::vector<Mask> partners(bits);
  for (int bit = 0; bit < bits; ++bit) {
    partners[bit] = ((Mask{1} << bits) - 1) & ~(Mask{1} << bit);
    for (int value = 0; value < 256; ++value)
      partners[bit] &= (value >> bit % 8 & 1) != 0 ? ~Mask{0} : always[bit / 8][value];
  }
  return partners;
}

/// Looks for orderings until it has two, taking the offset with the fewest candidates first.
class Search {
 public:
  explicit Search(std::vector<Candidates> offsets)
      : open_(std::move(offsets)), bits_(2 * static_cast<int>(open_.size())), trial_(bits_) {
    extend(0, ~Mask{0});
  }

  bool undecided() const { return solutions_ > 1 || budget_ <= 0; }
  const std::vector<int>& ordering() const { return ordering_; }

 private:
  size_t choices(const Candidates& offset, Mask free) const {
    size_t count = 0;
    for (int i = 0; i < bits_; ++i) count += (free >> i & 1) * std::bitset<64>(offset.partners[i] & free).count();
    return count;
  }

  void extend(size_t depth, Mask free) {  // NOLINT(misc-no-recursion): it is at most 24 deep.
    if (depth == open_.size()) {
      ++solutions_;
      ordering_ = trial_;
      return;
    }
    --budget_;
    const auto first = open_.begin() + static_cast<std::ptrdiff_t>(depth);
    std::iter_swap(first, std::min_element(first, open_.end(), [&](const Candidates& a, const Candidates& b) {
                     return choices(a, free) < choices(b, free);
                   }));
    for (int i = 0; i < bits_; ++i) {
      const Mask partners = (free >> i & 1) != 0 ? first->partners[i] & free : 0;
      for (int j = 0; partners >> j != 0 && !undecided(); ++j) {
        if ((partners >> j & 1) == 0) continue;
        trial_[bits_ - 1 - i] = first->forward_place;
        trial_[bits_ - 1 - j] = first->backward_place;
        extend(depth + 1, free & ~(Mask{1} << i | Mask{1} << j));
      }
    }
  }

  std::vector<Candidates> open_;
  int bits_;
  std::vector<int> trial_;
  std::vector<int> ordering_;
  int solutions_ = 0;
  int budget_ = 20000;  // Only a glyph with very little detail leaves this many choices.
};

}  // namespace

template <typename Code>
Pattern recover_pattern(ImageBatch<const Code> codes, const Execution& execution) {
  check_plain(codes, "codes");
  const Pattern standard = Pattern::square(sizeof(Code) == 1 ? 1 : sizeof(Code) == 4 ? 2 : 3);
  const std::vector<Offset>& offsets = standard.offsets();
  std::vector<Candidates> candidates;
  for (int forward = 0; forward < standard.bits(); ++forward) {
    for (int backward = 0; backward < forward; ++backward) {
      if (offsets[forward].dy == -offsets[backward].dy && offsets[forward].dx == -offsets[backward].dx)
        candidates.push_back({forward, backward, {}});
    }
  }
  Job job(execution, standard.bits() / 2);
  const auto scan = [&](Index task, int /*worker*/) {
    candidates[task].partners = find_partners(codes, offsets[candidates[task].forward_place], standard.bits(), job);
    job.advance(1);
  };
  job.for_each(standard.bits() / 2, scan, codes.count * codes.height * codes.width * standard.bits() > 1 << 18);
  job.report();
  const Search search(std::move(candidates));
  require(!search.undecided(), "the glyph is too flat or too small to tell its ordering: several fit");
  require(!search.ordering().empty(), "the glyph is damaged, or is no glyph of a square pattern: no ordering of ",
          standard.bits(), " bits fits it");
  return standard.reordered(search.ordering());
}

template Pattern recover_pattern(ImageBatch<const std::uint8_t>, const Execution&);
template Pattern recover_pattern(ImageBatch<const std::uint32_t>, const Execution&);
template Pattern recover_pattern(ImageBatch<const std::uint64_t>, const Execution&);

}  // namespace lbpcore
