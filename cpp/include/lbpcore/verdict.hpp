/// From the score of two faces to a verdict. Strangers score higher when their photos share a flaw, a light or a
/// backdrop, so each pair of photos gets a threshold of its own.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lbpcore/views.hpp"

namespace lbpcore {

/// How an aligned face was photographed.
struct Conditions {
  /// How dark, soft, noisy and cut off it is, each from 0 for not at all to 1 for too much to judge by.
  std::array<float, 4> flaws{};
  /// For patches down its left and right edges, the log of their grey level, and from 0 to 1 how plain they are.
  std::array<float, 64> backdrop{};
  std::array<float, 64> plainness{};
};

Conditions conditions_of(MatrixView<const std::uint8_t> aligned);

/// A curve through the measured rates at which strangers reach some levels.
struct RateCurve {
  std::vector<double> levels;  ///< Rising. The last lies beyond what was measured.
  std::vector<double> log_rates;

  double rate_at(double level) const;
  double level_at(double rate) const;
};

/// What a model has learnt of how strangers score. A pair's margin is artanh(score) less the weighted sum of its cues.
struct Calibration {
  /// Maps a template to the few directions in which faces vary most, such as light, pose, sex and age.
  MatrixView<const float> broad;
  MatrixView<const float> cohort;  ///< Templates of typical faces.
  std::vector<double> weights;     ///< One for each cue.
  RateCurve strangers;             ///< Of margins, under the conditions in which they were highest.
  double low_margin = 0;           ///< Good photos of one person rarely have a lower one, backdrops aside.
  double low_score = 0;            ///< Flawed photos of one person rarely have a lower score.
};

/// A face, as a verdict sees it.
struct Evidence {
  const float* face_template = nullptr;
  Conditions conditions;
};

/// The signs that two strangers would score high: the constant 1; artanh of the cosine of their broad looks, if that is
/// positive; how much backdrop they share; their scores with the nearest of the cohort; and each flaw that both have.
using Cues = std::array<double, 8>;

/// It reads only the calibration's `broad` and `cohort`.
Cues cues_of(const Evidence& first, const Evidence& second, const Calibration& calibration);

/// The score that at most `rate` of strangers with these cues reach.
double threshold_for(const Cues& cues, const Calibration& calibration, double rate);

enum class Verdict : std::uint8_t { same, different, unsure };

/// "same", "different" or "unsure".
const char* to_string(Verdict verdict);

struct Decision {
  Verdict verdict = Verdict::unsure;
  double score = 0;
  double threshold = 0;  ///< The score that these two photos need in order to be called the same.
  /// Why it is unsure: "too dark", "too soft", "too noisy", "cut off" or "too close to call". Otherwise it is empty.
  std::string reason;
  /// At most this share of the strangers that the model was calibrated on did as well. There is none for photos that
  /// are flawed or share a backdrop, as it would not hold for them.
  std::optional<double> false_accept_rate;
};

struct VerdictOptions {
  double least_score = -1;          ///< No pair below this is called the same.
  double false_accept_rate = 0.01;  ///< The share of strangers that may be called the same.
};

/// Without a calibration the threshold is `least_score`, and any flaw makes the verdict unsure.
Decision decide(double score, const Evidence& first, const Evidence& second, const Calibration* calibration,
                const VerdictOptions& options);

}  // namespace lbpcore
