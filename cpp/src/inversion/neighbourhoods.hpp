/// The pixels that each pixel must not exceed, or fall short of.
#pragma once

#include <array>
#include <vector>

#include "inversion/links.hpp"
#include "support/bits.hpp"

namespace lbpcore {

/// With many links, most are implied by two shorter ones, and each pixel has a mask of the rest.
class Neighbourhoods {
 public:
  static constexpr int unbound = -(1 << 30);  ///< A gap that always holds.

  Neighbourhoods(const Links& links, const Crew& crew) : links_(links.all()) {
    if (links_.size() <= 12 || links_.size() > 32) return;
    std::vector<std::array<Step, 2>> detours(links_.size());
    for (std::size_t link = 0; link < links_.size(); ++link) detours[link] = detour_of(links, link);
    const Canvas& canvas = links.canvas();
    for (std::size_t bit = 0; bit < 2 * links_.size(); ++bit)
      offsets_[bit] = links_[bit / 2].offsets[0] * (bit % 2 == 0 ? 1 : -1);
    masks_ = Buffer<Masks>(canvas.places());
    crew.for_each_band(canvas.size, 0, [&](Index top, Index bottom) {
      const Index end = canvas.at(bottom - 1, canvas.size.width);
      for (Index first = canvas.at(top, 0); first < end; first += run) fill(detours, first, std::min(run, end - first));
    });
  }

  /// Calls `visit(other, gap, tied)` for pixels linked to one, which must exceed it by `gap` if `Upwards`, and
  /// otherwise fall short of it. What it leaves out follows from the rest.
  template <bool Upwards, typename Visit>
  void for_each(Index place, const Visit& visit) const {
    if (masks_.data() == nullptr) {
      for (const kernels::Link& link : links_) {
        const Index offset = link.offsets[0];
        const Relation own = link.relations[place];
        const Relation theirs = link.relations[place - offset];
        visit(place + offset, gaps[!Upwards][static_cast<int>(own) + 2], own == Relation::equal);
        visit(place - offset, gaps[Upwards][static_cast<int>(theirs) + 2], theirs == Relation::equal);
      }
      return;
    }
    const Masks masks = masks_[place];
    for (std::uint64_t left = masks[Upwards]; left != 0; left &= left - 1) {
      const unsigned bit = lowest_bit(left);
      visit(place + offsets_[bit], static_cast<int>(masks[strict] >> bit & 1), (masks[!Upwards] >> bit & 1) != 0);
    }
  }

 private:
  /// The links that lead down, those that lead up, and those that allow no tie. Each link has a bit for going
  /// forwards, and the next for going backwards.
  using Masks = std::array<std::uint64_t, 3>;
  static constexpr int strict = 2;
  static constexpr Index run = 1024;
  /// The least that the neighbour exceeds the centre by, and the reverse, by `Relation` from `at_most`.
  static constexpr int gaps[2][6] = {{unbound, unbound, 0, 1, 0, unbound}, {0, 1, 0, unbound, unbound, unbound}};

  /// A link in either direction. Backwards, `flip` is -1, and its relations are to be negated.
  struct Step {
    const Relation* relations = nullptr;
    Index offset = 0;
    std::int8_t flip = 0;
  };

  /// The two most even steps within the link's own rectangle that add up to it, if there are any.
  std::array<Step, 2> detour_of(const Links& links, std::size_t link) const {
    const auto step_by = [&](int dy, int dx) {
      const Index offset = dy * links.canvas().stride() + dx;
      for (const kernels::Link& other : links_) {
        if (other.offsets[0] == offset) return Step{other.relations, offset, 0};
        if (other.offsets[0] == -offset) return Step{other.relations + offset, offset, -1};
      }
      return Step{};
    };
    const int dy = links.step(link).dy;
    const int dx = links.step(link).dx;
    const int y = dy / 2;
    const int x = dx - dx / 2;
    const std::array<Step, 2> steps{step_by(y, x), step_by(dy - y, dx - x)};
    return steps[0].relations != nullptr && steps[1].relations != nullptr ? steps : std::array<Step, 2>{};
  }

  void fill(const std::vector<std::array<Step, 2>>& detours, Index first, Index count) {
    using Byte = std::int8_t;
    std::uint8_t planes[3][8][run] = {};
    for (std::size_t bit = 0; bit < 2 * links_.size(); ++bit) {
      const kernels::Link& link = links_[bit / 2];
      const Index start = bit % 2 == 0 ? first : first - link.offsets[0];
      const auto* own = reinterpret_cast<const Byte*>(link.relations + start);
      std::uint8_t needed[run];
      std::fill_n(needed, run, static_cast<std::uint8_t>(1 << bit % 8));
      for (int order = 0; order < 2 && detours[bit / 2][0].relations != nullptr; ++order) {
        const Step a = detours[bit / 2][order];
        const Step b = detours[bit / 2][1 - order];
        const auto* there = reinterpret_cast<const Byte*>(a.relations + start);
        const auto* onwards = reinterpret_cast<const Byte*>(b.relations + start + a.offset);
        for (Index i = 0; i < count; ++i) {
          const auto p = static_cast<Byte>((there[i] ^ a.flip) - a.flip);
          const auto q = static_cast<Byte>((onwards[i] ^ b.flip) - b.flip);
          const bool implied = ((p == own[i]) & ((q == own[i]) | (q == 0))) | ((q == own[i]) & (p == 0));
          needed[i] &= static_cast<std::uint8_t>(implied - 1);
        }
      }
      const std::size_t rising = bit % 2 == 0 ? 1 : 0;
      for (Index i = 0; i < count; ++i) {
        const auto where = [&](bool condition) {
          return static_cast<std::uint8_t>(needed[i] & -static_cast<int>(condition));
        };
        planes[rising][bit / 8][i] |= where(static_cast<std::uint8_t>(own[i]) <= 2);
        planes[1 - rising][bit / 8][i] |= where(own[i] <= 0);
        planes[strict][bit / 8][i] |= where((own[i] & 1) != 0);
      }
    }
    for (Index i = 0; i < count; ++i) {
      for (int kind = 0; kind < 3; ++kind) {
        std::uint64_t mask = 0;
        for (int byte = 0; byte < 8; ++byte) mask |= std::uint64_t{planes[kind][byte][i]} << 8 * byte;
        masks_[first + i][kind] = mask;
      }
    }
  }

  const std::vector<kernels::Link>& links_;
  std::array<Index, 64> offsets_{};
  Buffer<Masks> masks_;
};

}  // namespace lbpcore
