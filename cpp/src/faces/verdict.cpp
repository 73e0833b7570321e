#include "lbpcore/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "support/check.hpp"
#include "support/cpu.hpp"

namespace lbpcore {
namespace {

constexpr std::array<const char*, 4> flaw_names{"too dark", "too soft", "too noisy", "cut off"};
constexpr std::size_t backdrop_cue = 2;

/// Linear between the points, whose `xs` are ordered by `before`, and constant beyond them.
template <typename Before>
double interpolate(double x, const std::vector<double>& xs, const std::vector<double>& ys, Before before) {
  require(xs.size() >= 2 && xs.size() == ys.size(), "a curve of rates needs at least two levels, with a rate for each");
  const auto next = static_cast<std::size_t>(std::upper_bound(xs.begin(), xs.end(), x, before) - xs.begin());
  if (next == 0 || next == xs.size()) return next == 0 ? ys.front() : ys.back();
  return ys[next - 1] + (ys[next] - ys[next - 1]) * (x - xs[next - 1]) / (xs[next] - xs[next - 1]);
}

std::vector<float> products(MatrixView<const float> rows, const float* face_template) {
  std::vector<float> values(rows.rows);
  real_kernels<float>().dot_rows(all_rows(rows), face_template, values.data());
  return values;
}

double broad_likeness(const Evidence& first, const Evidence& second, MatrixView<const float> broad) {
  constexpr double most = 0.97;  // Beyond this, artanh would ask more of a photo and its copy than they can score.
  std::vector<float> a = products(broad, first.face_template);
  std::vector<float> b = products(broad, second.face_template);
  normalise(a.data(), broad.rows);
  normalise(b.data(), broad.rows);
  return std::atanh(std::clamp(std::inner_product(a.begin(), a.end(), b.begin(), 0.0), 0.0, most));
}

/// From 0, for no more than most unrelated photos share, to 1.
double shared_backdrop(const Conditions& first, const Conditions& second) {
  constexpr double tolerance = 0.1;
  constexpr double by_chance = 0.05;  // Five pairs in six of LFW's share less.
  constexpr double clearly = 0.2;     // Four pairs in five of one studio's share more.
  double shared = 0;
  for (std::size_t patch = 0; patch < first.backdrop.size(); ++patch) {
    const double gap = (first.backdrop[patch] - second.backdrop[patch]) / tolerance;
    shared += std::exp(-gap * gap) * std::min(first.plainness[patch], second.plainness[patch]);
  }
  return std::clamp((shared / static_cast<double>(first.backdrop.size()) - by_chance) / (clearly - by_chance), 0.0,
                    1.0);
}

/// The mean of a face's few best scores with the cohort, which is high for a common kind of face.
double cohort_score(const Evidence& face, MatrixView<const float> cohort) {
  std::vector<float> scores = products(cohort, face.face_template);
  const Index count = std::min<Index>(4, cohort.rows);
  std::partial_sort(scores.begin(), scores.begin() + count, scores.end(), std::greater<>());
  return std::accumulate(scores.begin(), scores.begin() + count, 0.0) / static_cast<double>(count);
}

double weighted_sum(const Cues& cues, const Calibration& calibration) {
  require(calibration.weights.size() == cues.size(), "a calibration needs ", cues.size(), " weights, not ",
          calibration.weights.size());
  return std::inner_product(cues.begin(), cues.end(), calibration.weights.begin(), 0.0);
}

}  // namespace

double RateCurve::rate_at(double level) const { return std::exp(interpolate(level, levels, log_rates, std::less<>())); }

double RateCurve::level_at(double rate) const {
  require(rate > 0 && rate < 1, "far=", rate, " must be a fraction between 0 and 1");
  return interpolate(std::log(rate), log_rates, levels, std::greater<>());
}

Cues cues_of(const Evidence& first, const Evidence& second, const Calibration& calibration) {
  require(calibration.broad.rows >= 1 && calibration.cohort.rows >= 1, "a calibration needs broad looks and a cohort");
  Cues cues{1, broad_likeness(first, second, calibration.broad), shared_backdrop(first.conditions, second.conditions),
            (cohort_score(first, calibration.cohort) + cohort_score(second, calibration.cohort)) / 2};
  const auto& flaws = first.conditions.flaws;
  std::transform(flaws.begin(), flaws.end(), second.conditions.flaws.begin(), cues.end() - flaws.size(),
                 [](float a, float b) { return std::min(a, b); });
  return cues;
}

double threshold_for(const Cues& cues, const Calibration& calibration, double rate) {
  return std::tanh(weighted_sum(cues, calibration) + calibration.strangers.level_at(rate));
}

const char* to_string(Verdict verdict) {
  if (verdict == Verdict::unsure) return "unsure";
  return verdict == Verdict::same ? "same" : "different";
}

Decision decide(double score, const Evidence& first, const Evidence& second, const Calibration* calibration,
                const VerdictOptions& options) {
  std::array<float, flaw_names.size()> flaws{};
  for (std::size_t i = 0; i < flaws.size(); ++i)
    flaws[i] = std::max(first.conditions.flaws[i], second.conditions.flaws[i]);
  const auto worst = static_cast<std::size_t>(std::max_element(flaws.begin(), flaws.end()) - flaws.begin());
  const bool is_flawed = flaws[worst] > 0;
  // Darkness upsets the measures of the other flaws.
  const char* reason = is_flawed ? flaw_names[flaws[0] > 0.25F ? 0 : worst] : "too close to call";
  Decision decision{Verdict::unsure, score, options.least_score, reason, {}};

  bool is_low = score < options.least_score;
  if (calibration != nullptr) {
    const Cues cues = cues_of(first, second, *calibration);
    const double margin = std::atanh(std::clamp(score, -1.0, 1.0)) - weighted_sum(cues, *calibration);
    const RateCurve& curve = calibration->strangers;
    decision.threshold = std::max(options.least_score, threshold_for(cues, *calibration, options.false_accept_rate));
    // One person's photos may share a backdrop and nothing else, so that is no reason to call them different.
    const double lenient_margin = margin + calibration->weights[backdrop_cue] * cues[backdrop_cue];
    is_low = is_flawed ? score < calibration->low_score : lenient_margin < calibration->low_margin;
    if (!is_flawed && cues[backdrop_cue] < 0.5)
      decision.false_accept_rate = curve.rate_at(std::min(margin, curve.levels[curve.levels.size() - 2]));
  }
  const bool can_judge = calibration != nullptr ? flaws[worst] < 1 : !is_flawed;
  if (can_judge && (score >= decision.threshold || is_low)) {
    decision.verdict = score >= decision.threshold ? Verdict::same : Verdict::different;
    decision.reason.clear();
  }
  return decision;
}

}  // namespace lbpcore
