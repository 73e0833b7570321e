#include <cmath>
#include <tuple>

#include "faces/weight_rows.hpp"
#include "lbpcore/alignment.hpp"
#include "lbpcore/histogram.hpp"
#include "linalg/packed_matrix.hpp"
#include "support/check.hpp"
#include "support/cpu.hpp"

namespace lbpcore {
namespace {

using Points = std::vector<Point>;

constexpr double degree = 3.14159265358979323846 / 180;

Points anchors_of(const LandmarkStage& stage, const Points& points) {
  if (stage.anchors.empty()) return points;
  Points anchors;
  for (const Index index : stage.anchors) {
    require(index >= 0 && index < static_cast<Index>(points.size()), "a stage's anchor ", index, " is not one of the ",
            points.size(), " points");
    anchors.push_back(points[index]);
  }
  return anchors;
}

/// The x and the y by which a stage moves each of `count` points.
std::vector<float> steps_of(const LandmarkStage& stage, const std::vector<float>& features, Index count) {
  const bool has_modes = stage.modes.rows > 0;
  const Index modes = has_modes ? stage.modes.rows : 2 * count;
  require(stage.weights.rows == modes && stage.weights.cols == static_cast<Index>(features.size()),
          "a stage's weights have ", stage.weights, ", not (", modes, ", ", features.size(), ")");
  std::vector<float> amounts(modes);
  dot_weights(stage.weights, features.data(), amounts.data());
  if (!has_modes) return amounts;
  require(stage.modes.cols == 2 * count, "a stage's modes have ", stage.modes, ", but there are ", count, " points");
  std::vector<float> steps(2 * count);
  real_kernels<float>().add_rows(all_rows(stage.modes), amounts.data(), 1, steps.data());
  return steps;
}

/// Runs the stages from `first` up to `last`.
Points refined(MatrixView<const std::uint8_t> image, Points points, const Landmarker& landmarker, std::size_t first,
               std::size_t last) {
  for (std::size_t index = first; index < last; ++index) {
    const LandmarkStage& stage = landmarker.stages[index];
    const std::vector<float> steps = steps_of(stage, landmark_features(image, points, landmarker.mean_shape, stage),
                                              static_cast<Index>(points.size()));
    const Point scale = fit_similarity(landmarker.mean_shape, points).scale;
    for (std::size_t i = 0; i < points.size(); ++i) points[i] += scale * Point(steps[2 * i], steps[2 * i + 1]);
  }
  return points;
}

/// When a head is turned, its features lie to one side of its box. So the first `stages` start from several places
/// across the box, and the two neighbouring starts whose results agree best are taken to have found them.
Points agreed_points(MatrixView<const std::uint8_t> image, Similarity from_box, const Landmarker& landmarker,
                     std::size_t stages) {
  constexpr int starts = 6;
  constexpr double spacing = 0.12;  // In units of the box's size, as the costs are.
  constexpr double off_centre_cost = 0.03;
  const auto count = static_cast<double>(landmarker.box_shape.size());
  Points previous;
  Points best;
  double least_cost = 0;
  for (int start = 0; start < starts; ++start) {
    const double shift = spacing * (start - (starts - 1) / 2.0);
    Points points;
    for (const Point point : landmarker.box_shape) points.push_back(from_box(point + shift));
    points = refined(image, points, landmarker, 0, stages);
    double cost = off_centre_cost * std::abs(shift - spacing / 2);
    for (std::size_t i = 0; i < previous.size(); ++i) {
      cost += std::abs((points[i] - previous[i]) / from_box.scale) / count;
      previous[i] = (previous[i] + points[i]) / 2.0;
    }
    if (best.empty() || cost < least_cost) std::tie(best, least_cost) = std::pair(previous, cost);
    previous = points;
  }
  return best;
}

}  // namespace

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
  for (const Point point : anchors_of(stage, points)) {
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
  return refined(image, std::move(points), landmarker, 0, landmarker.stages.size());
}

std::vector<Point> landmarks_in_box(MatrixView<const std::uint8_t> image, FaceBox box, const Landmarker& landmarker) {
  constexpr double most_tilt = 17 * degree;
  require(box.width > 0 && box.height > 0 && std::isfinite(box.x + box.y + box.width + box.height + box.angle),
          "a face's box must be finite, with a positive size");
  require(box.x < static_cast<double>(image.cols) && box.y < static_cast<double>(image.rows) && box.x + box.width > 0 &&
              box.y + box.height > 0,
          "the box lies outside a photo ", image.cols, " wide and ", image.rows, " high");
  const double size = std::sqrt(box.width * box.height);
  const std::size_t rough = (2 * landmarker.stages.size() + 2) / 3;
  Similarity from_box{std::polar(size, box.angle * degree), {box.x + box.width / 2, box.y + box.height / 2}};
  Points points = agreed_points(image, from_box, landmarker, rough);

  // A box gives a face's tilt only roughly, so one that proves to be tilted is tried again from that tilt.
  const Point found = fit_similarity(landmarker.box_shape, points).scale;
  if (std::abs(std::arg(found / from_box.scale)) > most_tilt) {
    from_box.scale = std::polar(size, std::arg(found));
    points = agreed_points(image, from_box, landmarker, rough);
  }
  return refined(image, points, landmarker, rough, landmarker.stages.size());
}

}  // namespace lbpcore
