/// Which neighbours make a Local Binary Pattern, in which order, and what their bits are mapped to.
#pragma once

#include <cstdint>
#include <vector>

#include "lbpcore/views.hpp"

namespace lbpcore {

/// A neighbour's position relative to the centre, with y pointing down. Between pixels, it is interpolated.
struct Offset {
  double dy = 0;
  double dx = 0;
  double dz = 0;  ///< Towards the later slices of a volume.
};

/// How many rows, columns and slices a pattern reads on each side of the centre.
struct Reach {
  int dy = 0;
  int dx = 0;
  int dz = 0;
};

/// What a code of P bits, read as a ring, is replaced by. A code is uniform if its ones form a single run.
enum class Mapping : std::uint8_t {
  raw,               ///< The code itself.
  uniform,           ///< 0 for no ones, 1 + (n - 1) P + (P - s) mod P for n ones from bit s, P (P - 1) + 1 for all
                     ///< ones, and P (P - 1) + 2 for the rest.
  rotation,          ///< The rank of its least rotation among all least rotations. P is at most 24.
  rotation_uniform,  ///< Its number of ones if it is uniform, and else P + 1.
  count,             ///< Its number of ones. It needs no ring, so it suits a cube.
};

class Pattern {
 public:
  static constexpr int max_bits = 64;
  static constexpr int max_rotation_bits = 24;
  static constexpr int max_reach = 1024;

  /// Every pixel of the window of `radius` 1, 2 or 3: 8, 24 or 48 bits. The standard order starts with the
  /// most significant bit at the top left and runs counter-clockwise, ring by ring from the inside.
  static Pattern square(int radius = 1);

  /// Points evenly spaced on a circle. The least significant bit is east, and the rest follow counter-clockwise.
  static Pattern circular(int points = 8, double radius = 1, Mapping mapping = Mapping::raw);

  /// The 6 voxels that share a face with the centre, the 18 that share an edge too, or all 26; by dz, dy and then dx.
  static Pattern cube(int neighbours = 26, Mapping mapping = Mapping::raw);

  /// Any distinct neighbours other than the centre, most significant bit first. With a dz, it is for volumes.
  static Pattern from_offsets(std::vector<Offset> offsets, Mapping mapping = Mapping::raw);

  /// The pattern whose i-th most significant bit is this one's `ordering[i]`-th. The mapping sees the new order.
  Pattern reordered(const std::vector<int>& ordering) const;

  /// The same neighbours as a pattern for volumes, even if they all lie in the centre's slice.
  Pattern for_volumes() const;

  /// For voxels of this size. The offsets are then distances, in units of a voxel's shortest side.
  Pattern with_spacing(Offset spacing) const;

  /// This pattern for images, laid in the planes XY, XT and YT of a volume, as LBP-TOP has it. Rows become slices in
  /// the last two, and columns become rows in the last.
  std::vector<Pattern> in_orthogonal_planes() const;

  bool is_for_volumes() const { return is_for_volumes_; }
  const std::vector<Offset>& offsets() const { return offsets_; }
  Mapping mapping() const { return mapping_; }
  int bits() const { return static_cast<int>(offsets_.size()); }
  Reach reach() const { return reach_; }
  /// Codes, once mapped, run from 0 to this.
  std::uint64_t max_code() const;
  /// The size of the smallest unsigned integer that holds `max_code()`: 1, 2, 4 or 8.
  int code_bytes() const;

 private:
  Pattern() = default;

  std::vector<Offset> offsets_;
  Mapping mapping_ = Mapping::raw;
  Reach reach_;
  bool is_for_volumes_ = false;
};

}  // namespace lbpcore
