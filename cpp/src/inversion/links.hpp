/// What one image's codes say about the differences between its pixels.
#pragma once

#include <utility>
#include <vector>

#include "inversion/canvas.hpp"
#include "lbp/padding.hpp"
#include "lbp/sampling.hpp"

namespace lbpcore {

using kernels::Relation;

/// A bit gives a link. Two bits for opposite whole pixels give one between them, which also tells ties.
class Links {
 public:
  Links(const Canvas& canvas, const Pattern& pattern, Border border);

  /// Reads one of the images of `codes`.
  template <typename Code>
  void read(ImageBatch<const Code> codes, Index image);

  const Canvas& canvas() const { return canvas_; }
  const std::vector<kernels::Link>& all() const { return links_; }
  /// The rows and columns from the centre to a link's first pixel.
  Reach step(std::size_t link) const {
    return {sampling_.samples[bits_[link].forward].top, sampling_.samples[bits_[link].forward].left};
  }
  bool whole_pixels() const { return sampling_.arithmetic == kernels::Arithmetic::whole_pixels; }

  /// The most that the links' squared differences sum to, on a slope of 1.
  double stiffness() const { return stiffness_; }

  /// The places in the halo that links read, each with the pixel that it repeats.
  const std::vector<std::pair<Index, Index>>& copies() const { return copies_; }

  /// The pixels beside a border of zeros, each with whether it is 0 itself.
  const std::vector<std::pair<Index, bool>>& beside_zeros() const { return beside_zeros_; }

  /// For each pixel, the share of ties among the links at it that can tell. The halo has zeros.
  Buffer<float> tie_shares() const;

 private:
  struct Bits {
    int forward;
    int backward;  ///< -1 if there is none.
  };

  /// The part of `area` whose neighbour lies in the image.
  Rectangle inward(Rectangle area, const kernels::Sample& sample) const;

  Canvas canvas_;
  Border border_;
  Sampling sampling_;
  double stiffness_;
  std::vector<Bits> bits_;
  std::vector<kernels::Link> links_;
  Buffer<Relation> relations_;
  std::vector<std::pair<Index, Index>> copies_;
  std::vector<std::pair<Index, bool>> beside_zeros_;
};

}  // namespace lbpcore
