#include "inversion/links.hpp"

#include <cmath>

#include "lbp/bands.hpp"

namespace lbpcore {
namespace {

bool is_whole(const kernels::Sample& sample) { return sample.top == sample.bottom && sample.left == sample.right; }

kernels::Link link_to(const kernels::Sample& sample, Index stride) {
  const Index top = sample.top * stride;
  const Index bottom = sample.bottom * stride;
  if (is_whole(sample)) return {1, {top + sample.left}, {1}, nullptr};
  const float* weights = sample.weights;
  return {4,
          {top + sample.left, top + sample.right, bottom + sample.left, bottom + sample.right},
          {weights[0], weights[1], weights[2], weights[3]},
          nullptr};
}

/// A pair that are each below the other comes from a damaged glyph, or from the wrong ordering.
Relation both_ways(Relation forward, bool backward) {
  if (forward == Relation::below) return backward ? Relation::below : Relation::unknown;
  if (forward == Relation::at_least) return backward ? Relation::equal : Relation::above;
  return backward ? Relation::at_most : Relation::above;
}

}  // namespace

Links::Links(const Canvas& canvas, const Pattern& pattern, Border border)
    : canvas_(canvas), border_(border), sampling_(sampling_of(pattern)) {
  const std::vector<kernels::Sample>& samples = sampling_.samples;
  double yy = 0;
  double xy = 0;
  double xx = 0;
  bool reads_halo = false;
  for (int bit = 0; bit < sampling_.bits(); ++bit) {
    const kernels::Sample& sample = samples[bit];
    const auto opposite = std::find_if(samples.begin(), samples.end(), [&](const kernels::Sample& other) {
      return is_whole(sample) && is_whole(other) && other.top == -sample.top && other.left == -sample.left;
    });
    const int backward = opposite == samples.end() ? -1 : static_cast<int>(opposite - samples.begin());
    if (backward > bit) continue;
    bits_.push_back({bit, backward});
    links_.push_back(link_to(sample, canvas.stride()));
    reads_halo = reads_halo || backward < 0;
    yy += sample.dy * sample.dy;
    xy += sample.dy * sample.dx;
    xx += sample.dx * sample.dx;
  }
  stiffness_ = (yy + xx) / 2 + std::hypot((yy - xx) / 2, xy);

  relations_ = Buffer<Relation>(static_cast<Index>(links_.size()) * canvas.places());
  for (size_t link = 0; link < links_.size(); ++link) links_[link].relations = &relations_[link * canvas.places()];

  if (!reads_halo || border == Border::zero || border == Border::valid) return;
  const auto [height, width] = canvas.size;
  for (Index y = -canvas.halo.dy; y < height + canvas.halo.dy; ++y) {
    for (Index x = -canvas.halo.dx; x < width + canvas.halo.dx; ++x) {
      const Index source = canvas.at(source_index(y, height, border), source_index(x, width, border));
      if (source != canvas.at(y, x)) copies_.emplace_back(canvas.at(y, x), source);
    }
  }
}

Rectangle Links::inward(Rectangle area, const kernels::Sample& sample) const {
  const auto [height, width] = canvas_.size;
  return intersect(
      area, {-sample.top, -sample.left, height - (sample.bottom - sample.top), width - (sample.right - sample.left)});
}

template <typename Code>
void Links::read(ImageBatch<const Code> codes, Index image) {
  const Rectangle coded = coded_area(canvas_.size, sampling_.reach, border_);
  // Calls `visit(place, bit)` for the pixels of `area`.
  const auto for_each_bit = [&](Rectangle area, int bit, const auto& visit) {
    const auto mask = static_cast<Code>(Code{1} << bit);
    for (Index y = area.y; y < area.bottom() && !area.empty(); ++y) {
      const Code* row = codes.row(image, y - coded.y) + (area.x - coded.x);
      const Index first = canvas_.at(y, area.x);
      for (Index x = 0, width = area.width; x < width; ++x) visit(first + x, (row[x] & mask) != 0);
    }
  };

  std::fill(relations_.begin(), relations_.end(), Relation::unknown);
  for (size_t link = 0; link < links_.size(); ++link) {
    Relation* relations = &relations_[link * canvas_.places()];
    const auto [forward, backward] = bits_[link];
    const bool reads_halo = backward < 0 && !copies_.empty();
    for_each_bit(reads_halo ? coded : inward(coded, sampling_.samples[forward]), forward,
                 [=](Index place, bool set) { relations[place] = set ? Relation::at_least : Relation::below; });
    if (backward < 0) continue;
    Relation* behind = relations - links_[link].offsets[0];
    for_each_bit(inward(coded, sampling_.samples[backward]), backward,
                 [=](Index place, bool set) { behind[place] = both_ways(behind[place], set); });
  }

  beside_zeros_.clear();
  for (int bit = 0; bit < sampling_.bits() && border_ == Border::zero && whole_pixels(); ++bit) {
    const Rectangle inner = inward(coded, sampling_.samples[bit]);
    const Rectangle sides[] = {{0, 0, inner.y, coded.width},
                               {inner.bottom(), 0, coded.height, coded.width},
                               {0, 0, coded.height, inner.x},
                               {0, inner.right(), coded.height, coded.width}};
    for (const Rectangle side : sides)
      for_each_bit(intersect(side, coded), bit, [&](Index place, bool set) { beside_zeros_.emplace_back(place, set); });
  }
}

Buffer<float> Links::tie_shares() const {
  // Ties are counted in the high byte, and links that can tell in the low one.
  Buffer<std::uint16_t> counts = canvas_.plane<std::uint16_t>(0);
  const Index first = canvas_.at(0, 0);
  const Index end = canvas_.at(canvas_.size.height - 1, canvas_.size.width);
  for (size_t link = 0; link < links_.size(); ++link) {
    if (bits_[link].backward < 0) continue;
    const Relation* relations = links_[link].relations;
    for (const Index offset : {Index{0}, links_[link].offsets[0]}) {
      std::uint16_t* to = counts.data() + offset;
      for (Index place = first; place < end; ++place)
        to[place] += (relations[place] == Relation::equal ? 256 : 0) + (relations[place] != Relation::unknown ? 1 : 0);
    }
  }
  Buffer<float> shares(counts.size());
  std::transform(counts.begin(), counts.end(), shares.begin(), [](int count) {
    return static_cast<float>(count >> 8) / static_cast<float>(std::max(1, count & 255));
  });
  return shares;
}

template void Links::read(ImageBatch<const std::uint8_t>, Index);
template void Links::read(ImageBatch<const std::uint16_t>, Index);
template void Links::read(ImageBatch<const std::uint32_t>, Index);
template void Links::read(ImageBatch<const std::uint64_t>, Index);

}  // namespace lbpcore
