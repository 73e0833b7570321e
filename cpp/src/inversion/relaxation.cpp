// The constants were chosen on LFW's development-training people.
#include "inversion/relaxation.hpp"

#include <cmath>
#include <utility>

#include "inversion/pyramid.hpp"

namespace lbpcore {
namespace {

constexpr int relaxing_steps = 30;
constexpr float momentum = 0.9F;
constexpr float slack = 0.02F;
constexpr float halving_ties = 0.04F;  // The share of ties at which a margin is halved.

constexpr double middle_grey = 118;
constexpr double contrast = 43;  // The standard deviation.
constexpr double clipping_shift = 32;

constexpr int polishing_steps = 24;
constexpr float polishing_margin = 0.25F;

/// Fills `pull.forces`, which must be zeros, at `levels`.
void pull_all(const Links& links, kernels::Pull pull, float* levels, const Crew& crew) {
  crew.job.checkpoint();
  const Canvas& canvas = links.canvas();
  pull.levels = levels;
  for (const auto& [copy, source] : links.copies()) levels[copy] = levels[source];
  crew.for_each_band(canvas.size, canvas.halo.dy + 1, [&](Index first, Index end) {
    image_kernels().pull_links(pull, canvas.at(first, 0), canvas.at(end - 1, canvas.size.width));
  });
  for (const auto& [copy, source] : links.copies()) pull.forces[source] += std::exchange(pull.forces[copy], 0.0F);
}

/// Calls `step(first, count)` for runs of places that cover the image.
template <typename Step>
void step_all(const Canvas& canvas, const Crew& crew, const Step& step) {
  crew.for_each_band(canvas.size, 0, [&](Index first, Index end) {
    step(canvas.at(first, 0), canvas.at(end - 1, canvas.size.width) - canvas.at(first, 0));
  });
}

/// Where many neighbours tie, the others differ by little: the margins fall as the share of ties nearby rises.
Buffer<float> margins_of(const Canvas& canvas, const Buffer<float>& ties) {
  const Index height = canvas.size.height;
  const Index width = canvas.size.width;
  Buffer<float> margins = canvas.plane(0.15F);
  std::vector<float> sums(width + 2);
  for (Index y = 0; y < height; ++y) {
    const auto row = [&](Index dy) { return &ties[canvas.at(std::clamp<Index>(y + dy, 0, height - 1), 0)]; };
    const float* rows[] = {row(-1), row(0), row(1)};
    for (Index x = 0; x < width; ++x) sums[x + 1] = rows[0][x] + rows[1][x] + rows[2][x];
    sums.front() = sums[1];
    sums.back() = sums[width];
    float* out = &margins[canvas.at(y, 0)];
    for (Index x = 0; x < width; ++x)
      out[x] = 0.5F * halving_ties / (halving_ties + (sums[x] + sums[x + 1] + sums[x + 2]) / 9);
  }
  return margins;
}

/// Codes keep nothing of brightness and contrast, so the image gets a usual photo's. But ties gather where a camera
/// clips: among the dark pixels of a dark photo, and the bright pixels of a bright one.
void set_tone(const Canvas& canvas, const Buffer<float>& ties, Buffer<float>& levels) {
  double sum = 0;
  double squares = 0;
  double tied = 0;
  double tied_sum = 0;
  canvas.for_each_pixel([&](Index place) {
    const double level = levels[place];
    sum += level;
    squares += level * level;
    tied += ties[place];
    tied_sum += ties[place] * level;
  });
  const auto pixels = static_cast<double>(canvas.size.height * canvas.size.width);
  const double mean = sum / pixels;
  const double deviation = std::sqrt(std::max(1e-12, squares / pixels - mean * mean));
  const double lean = std::clamp((tied_sum - tied * mean) / (deviation * (tied + 4)), -1.5, 1.5);
  const auto gain = static_cast<float>(contrast / deviation);
  const auto offset = static_cast<float>(middle_grey + clipping_shift * lean - gain * mean);
  for (float& level : levels) level = std::clamp(gain * level + offset, 0.0F, 255.0F);
}

}  // namespace

// It minimises the squared shortfall of each difference from its margin, by Nesterov's method. From a flat start every
// link pulls with its whole margin, so the first step is the least-squares fit to the signs.
Buffer<float> relax(const Links& links, const Crew& crew) {
  const Canvas& canvas = links.canvas();
  const Buffer<float> ties = links.tie_shares();
  const Buffer<float> margins = margins_of(canvas, ties);
  Buffer<float> levels = canvas.plane(0.0F);
  Buffer<float> ahead = canvas.plane(0.0F);
  Buffer<float> forces = canvas.plane(0.0F);
  Pyramid pyramid(links);
  const kernels::Pull pull{links.all().data(), static_cast<int>(links.all().size()), nullptr, margins.data(), slack, 1,
                           forces.data()};
  for (int step = 0; step < relaxing_steps; ++step) {
    pull_all(links, pull, ahead.data(), crew);
    pyramid.apply(&forces[canvas.at(0, 0)], crew);
    step_all(canvas, crew, [&](Index first, Index count) {
      image_kernels().step_ahead(&forces[first], step == 0 ? 0 : momentum, &levels[first], &ahead[first], count);
    });
  }
  set_tone(canvas, ties, levels);
  return levels;
}

// The forces are those at the rounded levels, and they move the unrounded ones.
void polish(const Links& links, Buffer<float>& levels, const Crew& crew) {
  const Canvas& canvas = links.canvas();
  const Buffer<float> margins = canvas.plane<float>(polishing_margin / 2);
  Buffer<float> rounded = canvas.plane(0.0F);
  Buffer<float> forces = canvas.plane(0.0F);
  const auto count = static_cast<int>(links.all().size());
  const kernels::Pull pull{links.all().data(), count, nullptr, margins.data(), 0, 0, forces.data()};
  for (int step = 0; step <= polishing_steps; ++step) {
    if (step > 0) pull_all(links, pull, rounded.data(), crew);
    const auto rate = static_cast<float>((1 - 0.9 * step / polishing_steps) / std::sqrt(count));
    step_all(canvas, crew, [&](Index first, Index places) {
      image_kernels().step_rounded(&forces[first], rate, &levels[first], &rounded[first], places);
    });
  }
}

}  // namespace lbpcore
