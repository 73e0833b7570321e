#include "faces/model_parts.hpp"

#include <cmath>

#include "faces/weight_rows.hpp"
#include "support/check.hpp"
#include "support/cpu.hpp"

namespace lbpcore {
namespace {

/// A table whose rows have `columns` entries.
MatrixView<const float> table_named(const ModelArrays& arrays, const std::string& name, Index columns) {
  const MatrixView<const float> table = matrix_named(arrays, name, 2);
  require(table.cols == columns, "the face model's ", name, " has ", table, ", not ", columns, " columns");
  return table;
}

Weights weights_named(const ModelArrays& arrays, const std::string& name, std::size_t axes) {
  Weights weights = matrix_named(arrays, name, axes);
  if (const std::vector<std::int8_t>& bytes = arrays.at(name).bytes; !bytes.empty()) weights.bytes = bytes.data();
  return weights;
}

int whole(double value) {
  require(std::abs(value) <= 1 << 20, "the face model has a size or an index of ", value);
  return static_cast<int>(value);
}

std::vector<Point> points_named(const ModelArrays& arrays, const std::string& name) {
  std::vector<Point> points(table_named(arrays, name, 2).rows);
  const std::vector<double> pairs = list_named(arrays, name, 2);
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = {pairs[2 * i], pairs[2 * i + 1]};
  return points;
}

}  // namespace

Landmarker landmarker_in(const ModelArrays& arrays, const std::string& prefix) {
  Landmarker landmarker{points_named(arrays, prefix + "mean_shape"), {}, points_named(arrays, prefix + "box_shape")};
  const MatrixView<const float> sizes = table_named(arrays, prefix + "sizes", 2);
  const MatrixView<const float> anchors = matrix_named(arrays, prefix + "anchors", 2);
  const Weights weights = weights_named(arrays, prefix + "weights", 3);
  const MatrixView<const float> modes = matrix_named(arrays, prefix + "modes", 3);
  require(anchors.rows == sizes.rows && modes.rows == weights.rows, "the face model's stages do not fit each other");
  for (Index i = 0; i < sizes.rows; ++i) {
    const Index each = weights.rows / sizes.rows;
    LandmarkStage stage{whole(sizes.row(i)[0]), whole(sizes.row(i)[1]), weight_rows(weights, i * each, each),
                        row_range(modes, i * each, each)};
    for (Index j = 0; j < anchors.cols; ++j) stage.anchors.push_back(whole(anchors.row(i)[j]));
    landmarker.stages.push_back(stage);
  }
  return landmarker;
}

FaceDescriptor descriptor_in(const ModelArrays& arrays) {
  FaceDescriptor descriptor;
  descriptor.landmarker = landmarker_in(arrays, "landmarker_.");
  std::vector<LandmarkStage>& stages = descriptor.landmarker.stages;
  const int skipped = whole(number_named(arrays, "description_.first_stage"));
  require(skipped >= 0 && skipped <= static_cast<int>(stages.size()), "the face model has no stage ", skipped);
  stages.erase(stages.begin(), stages.begin() + skipped);

  descriptor.shape = points_named(arrays, "description_.shape");
  descriptor.reach = number_named(arrays, "description_.reach");
  descriptor.give = number_named(arrays, "description_.give");
  descriptor.turn = list_named(arrays, "description_.turn");
  descriptor.skips_black = number_named(arrays, "description_.skips_black") != 0;
  const std::vector<double> filters = list_named(arrays, "description_.filters");
  const std::vector<double> radii = list_named(arrays, "description_.radii");
  require(filters.size() == radii.size(), "the face model must have a radius for each filter");
  for (std::size_t i = 0; i < filters.size(); ++i) {
    require(filters[i] >= 0 && filters[i] <= static_cast<int>(FaceFilter::patches), "there is no filter ", filters[i]);
    descriptor.channels.push_back({static_cast<FaceFilter>(whole(filters[i])), radii[i]});
  }
  const MatrixView<const float> cells = table_named(arrays, "description_.cells", 4);
  for (Index i = 0; i < cells.rows; ++i) {
    const float* cell = cells.row(i);
    descriptor.cells.push_back({whole(cell[0]), whole(cell[1]), whole(cell[2]), whole(cell[3])});
  }
  return descriptor;
}

FaceProjection projection_in(const ModelArrays& arrays) {
  return {weights_named(arrays, "projection_.cell_weights", 2), weights_named(arrays, "projection_.weights", 2),
          matrix_named(arrays, "projection_.usual", 2), matrix_named(arrays, "projection_.offsets", 1)};
}

Calibration calibration_in(const ModelArrays& arrays) {
  const MatrixView<const float> broad = matrix_named(arrays, "calibration_.broad", 2);
  return {broad,
          table_named(arrays, "calibration_.cohort", broad.cols),
          list_named(arrays, "calibration_.weights"),
          {list_named(arrays, "calibration_.levels"), list_named(arrays, "calibration_.log_rates")},
          number_named(arrays, "calibration_.low_margin"),
          number_named(arrays, "calibration_.low_score")};
}

}  // namespace lbpcore
