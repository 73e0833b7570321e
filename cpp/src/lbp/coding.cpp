#include "lbp/coding.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "lbp/variant_coder.hpp"
#include "lbpcore/histogram.hpp"

namespace lbpcore {
namespace {

using Kind = Variant::Kind;

constexpr int default_edge_count = 15;
constexpr std::size_t most_edges = 255;
constexpr Index most_joint_labels = Pattern::max_bits + 2;  // Enough for rotation_uniform on any pattern.
constexpr double ring_spacing = 2;                          // From a ring of MRELBP to the one within it.

Index capped_labels(const Pattern& pattern) {
  return static_cast<Index>(std::min<std::uint64_t>(pattern.max_code(), max_histogram_bins)) + 1;
}

double radius_of(const Pattern& pattern) {
  double radius = 0;
  for (const Offset offset : pattern.offsets()) radius = std::max({radius, std::abs(offset.dy), std::abs(offset.dx)});
  return radius;
}

/// The paper has 3, 5, 7 and 9 at the radii 2, 4, 6 and 8.
int median_side(double radius) {
  return std::clamp(2 * static_cast<int>(radius / 2) + 1, centre_median, kernels::most_median_side);
}

void check(const Variant& variant) {
  require(!variant.threshold || variant.kind == Kind::ltp, "a threshold belongs to the variant ltp");
  require(variant.variance_edges.empty() || variant.kind == Kind::var, "variance_edges belong to the variant var");
  const double threshold = variant.threshold.value_or(0);
  require(threshold >= 0 && std::isfinite(threshold), "threshold=", threshold, " must be finite, and at least 0");
  require(variant.variance_edges.size() <= 1, "one pattern takes one row of variance_edges");
  for (const std::vector<double>& edges : variant.variance_edges) {
    const bool are_finite = std::all_of(edges.begin(), edges.end(), [](double edge) { return std::isfinite(edge); });
    require(edges.size() <= most_edges && are_finite && std::is_sorted(edges.begin(), edges.end()),
            "variance_edges must be at most ", most_edges, " finite numbers that do not fall");
  }
}

void add_inner_ring(Coding& coding, const Pattern& pattern) {
  const double radius = radius_of(pattern);
  const double inner_radius = std::max(0.0, radius - ring_spacing);
  coding.ring_median = median_side(radius);
  coding.inner_median = median_side(inner_radius);
  coding.inner = {kernels::Arithmetic::fixed_point, {}, {}, kernels::Labelling::raw};
  for (const kernels::Sample& outer : coding.ring.samples) {
    coding.inner.samples.push_back(
        fixed_point_sample({outer.dy * inner_radius / radius, outer.dx * inner_radius / radius}));
    include(coding.inner.reach, coding.inner.samples.back());
  }
}

/// A volume is cut into shares by its size alone, and their sums are added in order.
template <typename Pixel>
std::vector<Levels> measure(ImageBatch<const Pixel> images, const Coding& coding, Job& job) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr Index pixels_per_share = 1 << 17;
  const Layout& layout = coding.layout;
  const Index shares = std::max<Index>(1, layout.coded.pixels() / pixels_per_share);
  const kernels::Summary nothing{0, 0, infinity, -infinity};
  std::vector<kernels::Summary> centres(layout.volumes * shares, nothing);
  std::vector<kernels::Summary> magnitudes = centres;
  job.for_each_range(layout.volumes * shares, 4 * layout.coded.pixels() / shares, [&](Index first, Index end) {
    BandReader<Pixel> reader(images, layout, coding.reading, coding.mask);
    VariantCoder<Pixel> coder(coding);
    for (Index unit = first; unit < end; ++unit) {
      reader.read_share(unit / shares, layout.coded, unit % shares, shares, job,
                        [&](Index slice, Rectangle area, const kernels::Pixels<Pixel>& pixels) {
                          coder.summarise(area, pixels, corner_in(coding.mask, slice, area), centres[unit],
                                          magnitudes[unit]);
                        });
    }
  });
  const auto total = [&](const std::vector<kernels::Summary>& all, Index volume) {
    const auto add = [](kernels::Summary a, kernels::Summary b) {
      return kernels::Summary{a.count + b.count, a.sum + b.sum, std::min(a.lowest, b.lowest),
                              std::max(a.highest, b.highest)};
    };
    return std::accumulate(all.begin() + volume * shares, all.begin() + (volume + 1) * shares, nothing, add);
  };
  std::vector<Levels> levels(layout.volumes);
  for (Index volume = 0; volume < layout.volumes; ++volume) {
    const kernels::Summary pixels = total(centres, volume);
    const kernels::Summary sums = total(magnitudes, volume);
    if (pixels.count == 0) continue;
    const double range = pixels.highest - pixels.lowest;
    levels[volume] = {sizeof(Pixel) == 1 || range == 0 ? 1 : range / 255,
                      std::clamp(pixels.sum / pixels.count, pixels.lowest, pixels.highest),
                      sums.sum / std::max(1.0, sums.count * coding.ring.bits())};
  }
  return levels;
}

}  // namespace

Reach Variant::reach(const Pattern& pattern) const {
  if (kind != Kind::mrelbp) return pattern.reach();
  require(!pattern.is_for_volumes(), "the variant mrelbp is for images, and not for volumes");
  const int margin = median_side(radius_of(pattern)) / 2;
  return {pattern.reach().dy + margin, pattern.reach().dx + margin};
}

std::vector<std::vector<Index>> Variant::histogram_parts(const Pattern& pattern) const {
  const Index labels = capped_labels(pattern);
  if (kind == Kind::lbp) return {{labels}};
  if (kind == Kind::ltp) return {{labels}, {labels}};
  if (kind == Kind::var)
    return {{labels, 1 + (variance_edges.empty() ? default_edge_count : static_cast<Index>(variance_edges[0].size()))}};
  if (labels <= most_joint_labels) return {{labels, labels, 2}};
  return {{labels}, {labels, 2}};
}

Index bins_of(const Pattern& pattern, const Variant& variant) {
  if (variant.kind == Kind::lbp) return capped_labels(pattern);
  Index bins = 0;
  for (const std::vector<Index>& shape : variant.histogram_parts(pattern))
    bins += std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies<>());
  return bins;
}

Coding plain_coding(const Sampling& sampling, const Layout& layout, Index bins) {
  Coding coding{};
  coding.ring = coding.reading = sampling;
  coding.layout = layout;
  coding.labels = coding.bins = bins;
  return coding;
}

template <typename Pixel>
Coding coding_of(ImageBatch<const Pixel> images, const Pattern& pattern, const Variant& variant,
                 const LbpOptions& options, ImageBatch<const std::uint8_t> mask, Job& job) {
  check(variant);
  const Reach reach = variant.reach(pattern);
  const Layout layout = layout_of(images, depth_of(images.count, pattern, options), reach, options.border);
  Coding coding = plain_coding(sampling_of(pattern), layout, capped_labels(pattern));
  coding.mask = mask;
  if (variant.kind == Kind::lbp) return coding;

  coding.variant = variant;
  coding.bins = bins_of(pattern, variant);
  coding.part_shapes = variant.histogram_parts(pattern);
  coding.ring.arithmetic = coding.reading.arithmetic = kernels::Arithmetic::fixed_point;
  coding.reading.reach = reach;
  if (variant.kind == Kind::mrelbp) add_inner_ring(coding, pattern);
  const bool needs_range = sizeof(Pixel) > 1 && !variant.threshold && variant.variance_edges.empty();
  coding.levels =
      variant.planes() == 3 || needs_range ? measure(images, coding, job) : std::vector<Levels>(layout.volumes);
  return coding;
}

#define LBPCORE_INSTANTIATE(Pixel)                                                                      \
  template Coding coding_of(ImageBatch<const Pixel>, const Pattern&, const Variant&, const LbpOptions&, \
                            ImageBatch<const std::uint8_t>, Job&);
LBPCORE_FOR_EACH_PIXEL(LBPCORE_INSTANTIATE)

}  // namespace lbpcore
