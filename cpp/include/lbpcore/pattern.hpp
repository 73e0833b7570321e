/// Which neighbours make a Local Binary Pattern, and in which order.
#pragma once

#include <vector>

namespace lbpcore {

/// A neighbour's position relative to the centre, with y pointing down.
struct Offset {
  int dy = 0;
  int dx = 0;
};

class Pattern {
 public:
  static constexpr int max_bits = 64;
  static constexpr int max_reach = 1024;

  /// Every pixel of the window of `radius` 1, 2 or 3: 8, 24 or 48 bits. The standard order starts with the
  /// most significant bit at the top left and runs counter-clockwise, ring by ring from the inside.
  static Pattern square(int radius = 1);

  /// Any distinct neighbours other than the centre, most significant bit first.
  static Pattern from_offsets(std::vector<Offset> offsets);

  /// The pattern whose i-th most significant bit is this one's `ordering[i]`-th.
  Pattern reordered(const std::vector<int>& ordering) const;

  const std::vector<Offset>& offsets() const { return offsets_; }
  int bits() const { return static_cast<int>(offsets_.size()); }
  /// The size of the smallest unsigned integer that holds a code: 1, 2, 4 or 8.
  int code_bytes() const;
  /// The largest |dy| and the largest |dx|.
  Offset reach() const { return reach_; }

 private:
  Pattern() = default;

  std::vector<Offset> offsets_;
  Offset reach_;
};

}  // namespace lbpcore
