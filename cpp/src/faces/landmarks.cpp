#include <cmath>

#include "lbpcore/alignment.hpp"
#include "lbpcore/histogram.hpp"
#include "support/check.hpp"
#include "support/cpu.hpp"

namespace lbpcore {

std::vector<float> landmark_features(MatrixView<const std::uint8_t> image, const std::vector<Point>& points,
                                     const std::vector<Point>& mean_shape, const LandmarkStage& stage) {
  constexpr Index cells = 3;
  static const std::vector<Pattern> patterns{Pattern::circular(8, 1, Mapping::uniform)};
  const Index side = stage.side;
  const Index window = cells * stage.cell;
  require(stage.cell >= 1 && window <= side && side <= 4096,
          "a stage needs 3 * cell <= side <= 4096, not cell=", stage.cell, " and side=", side);
  const Similarity pose = fit_similarity(mean_shape, points);
  const Similarity to_image{pose.scale / static_cast<double>(side), pose.shift};
  Matrix<std::uint8_t> face{side, side};
  warp(image, to_image, {face.values.data(), side, side});

  std::vector<Region> regions;
  for (const Point point : points) {
    const Point centre = (point - to_image.shift) / to_image.scale;
    const auto corner = [&](double at) {
      return std::clamp<Index>(std::llround(at - static_cast<double>(window - 1) / 2), 0, side - window);
    };
    for (Index cell = 0; cell < cells * cells; ++cell) {
      regions.push_back({corner(centre.real()) + cell % cells * stage.cell,
                         corner(centre.imag()) + cell / cells * stage.cell, stage.cell, stage.cell});
    }
  }
  HistogramOptions options;
  options.normalization = Normalization::sqrt;
  options.execution.threads = 1;
  const Matrix<float> histograms =
      lbp_histograms<std::uint8_t>({face.values.data(), 1, side, side}, patterns, regions, options);
  std::vector<float> features(histograms.values.size() + 1, 1);
  std::copy(histograms.values.begin(), histograms.values.end(), features.begin());
  return features;
}

std::vector<Point> find_landmarks(MatrixView<const std::uint8_t> image, std::vector<Point> points,
                                  const Landmarker& landmarker) {
  std::vector<float> steps(2 * points.size());
  for (const LandmarkStage& stage : landmarker.stages) {
    const std::vector<float> features = landmark_features(image, points, landmarker.mean_shape, stage);
    require(stage.weights.rows == static_cast<Index>(steps.size()) &&
                stage.weights.cols == static_cast<Index>(features.size()),
            "a stage's weights have ", stage.weights, ", not (", steps.size(), ", ", features.size(), ")");
    real_kernels<float>().dot_rows(all_rows(stage.weights), features.data(), steps.data());
    const Point scale = fit_similarity(landmarker.mean_shape, points).scale;
    for (std::size_t i = 0; i < points.size(); ++i) points[i] += scale * Point(steps[2 * i], steps[2 * i + 1]);
  }
  return points;
}

}  // namespace lbpcore
