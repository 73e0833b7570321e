#include "lbpcore/face_template.hpp"

#include <cstring>

#include "faces/bender.hpp"
#include "faces/filters.hpp"
#include "faces/weight_rows.hpp"
#include "linalg/packed_matrix.hpp"
#include "support/check.hpp"
#include "support/cpu.hpp"

namespace lbpcore {
namespace {

class Describer {
 public:
  Describer(ImageBatch<const std::uint8_t> aligned, const FaceDescriptor& descriptor)
      : aligned_(checked(aligned, descriptor)),
        descriptor_(descriptor),
        bender_(descriptor.shape, descriptor.reach, descriptor.give, {aligned.height, aligned.width}) {
    for (const FaceChannel& channel : descriptor.channels)
      patterns_.push_back(Pattern::circular(8, channel.radius, Mapping::uniform));
  }

  Index length() const {
    return static_cast<Index>(descriptor_.cells.size() * patterns_.size() * (patterns_.front().max_code() + 1));
  }

  void describe(Index index, float* features) const {
    const Index height = aligned_.height;
    const Index width = aligned_.width;
    const MatrixView<const std::uint8_t> face{aligned_.row(index, 0), height, width, aligned_.row_stride};
    Matrix<std::uint8_t> bent{height, width};
    const std::vector<Point> points = find_landmarks(face, descriptor_.shape, descriptor_.landmarker);
    bender_.bend(face, points, bent.row(0));
    const std::vector<Shares> shares = shares_of(bent.view(), points);
    const Filtered filtered(bent.view());
    Buffer<std::uint16_t> both(2 * height * width);
    HistogramOptions options;
    options.normalization = Normalization::sqrt;
    options.execution.threads = 1;
    const auto cells = static_cast<Index>(descriptor_.cells.size());
    const auto channels = static_cast<Index>(patterns_.size());
    for (Index channel = 0; channel < channels; ++channel) {
      filtered.write(descriptor_.channels[channel].filter, both.data());
      const Matrix<float> halves = lbp_histograms<std::uint16_t>({both.data(), 2, height, width}, {patterns_[channel]},
                                                                 descriptor_.cells, options);
      for (Index cell = 0; cell < cells; ++cell) {
        const Shares share = shares[cell];
        std::transform(halves.row(cell), halves.row(cell + 1), halves.row(cells + cell),
                       features + (cell * channels + channel) * halves.cols,
                       [share](float own, float mirrored) { return share.own * own + share.mirrored * mirrored; });
      }
    }
  }

 private:
  /// How much a cell's histograms count, and how much its mirror image's.
  struct Shares {
    float own;
    float mirrored;
  };

  std::vector<Shares> shares_of(MatrixView<const std::uint8_t> bent, const std::vector<Point>& points) const {
    const Similarity pose = fit_similarity(descriptor_.shape, points);
    double odds = 0;
    for (std::size_t i = 0; i < descriptor_.turn.size(); ++i)
      odds += descriptor_.turn[i] * ((points[i] - pose.shift) / pose.scale - descriptor_.shape[i]).real();
    const auto own = static_cast<float>(2 / (1 + std::exp(-odds)));
    std::vector<Shares> shares(descriptor_.cells.size(), {own, 2 - own});
    if (!descriptor_.skips_black || std::memchr(bent.data, 0, bent.rows * bent.cols) == nullptr) return shares;
    for (std::size_t i = 0; i < shares.size(); ++i) {
      const Region cell = descriptor_.cells[i];
      const bool lacks_own = is_black(bent, cell);
      const bool lacks_mirrored = is_black(bent, {bent.cols - cell.x - cell.width, cell.y, cell.width, cell.height});
      if (lacks_own || lacks_mirrored) shares[i] = {lacks_own ? 0.0F : 2.0F, lacks_mirrored ? 0.0F : 2.0F};
    }
    return shares;
  }

  /// Whether more than a tenth of the cell is 0.
  static bool is_black(MatrixView<const std::uint8_t> image, Region cell) {
    const Index left = std::clamp<Index>(cell.x, 0, image.cols);
    const Index right = std::clamp<Index>(cell.x + cell.width, left, image.cols);
    Index count = 0;
    for (Index y = std::max<Index>(cell.y, 0); y < std::min(cell.y + cell.height, image.rows); ++y)
      count += std::count(image.row(y) + left, image.row(y) + right, 0);
    return 10 * count > cell.width * cell.height;
  }

  static ImageBatch<const std::uint8_t> checked(ImageBatch<const std::uint8_t> aligned,
                                                const FaceDescriptor& descriptor) {
    require(aligned.count >= 0 && aligned.height >= 1 && aligned.width >= 2 && aligned.pixel_stride == 1,
            "aligned faces must have pixels, in contiguous rows");
    require(descriptor.reach > 0 && !descriptor.channels.empty() && !descriptor.cells.empty(),
            "a face descriptor needs a reach above 0, a channel and a cell");
    require(descriptor.turn.empty() || descriptor.turn.size() == descriptor.shape.size(),
            "a face descriptor's turn must have a weight for each point, or none");
    return aligned;
  }

  ImageBatch<const std::uint8_t> aligned_;
  const FaceDescriptor& descriptor_;
  Bender bender_;
  std::vector<Pattern> patterns_;
};

class Projector {
 public:
  Projector(const FaceProjection& projection, Index length) : projection_(projection) {
    const auto [cells, whole, usual, constants] = projection;
    require(cells.cols >= 1 && length >= cells.cols && length % cells.cols == 0 &&
                cells.rows % (length / cells.cols) == 0 && whole.rows >= 1 &&
                (constants.rows == 0 ? whole.cols == cells.rows + 1
                                     : whole.cols == cells.rows && constants.cols == whole.rows),
            "a projection with cells of ", cells, " and a whole of ", whole, " does not fit ", length, " features");
    count_ = length / cells.cols;
    require(usual.rows == 0 || (usual.rows == count_ && usual.rows * usual.cols == cells.rows), "usual (", usual,
            ") does not fit ", count_, " cells of ", cells);
  }

  void project(const float* features, float* out) const {
    const auto [cells, whole, usual, constants] = projection_;
    const Index each = cells.rows / count_;
    std::vector<float> reduced(whole.cols, 1);
    for (Index cell = 0; cell < count_; ++cell) {
      const float* own = features + cell * cells.cols;
      if (usual.rows > 0 && std::all_of(own, own + cells.cols, [](float value) { return value == 0; })) {
        std::copy_n(usual.row(cell), each, &reduced[cell * each]);
      } else {
        dot_weights(weight_rows(cells, cell * each, each), own, &reduced[cell * each]);
      }
    }
    dot_weights(whole, reduced.data(), out);
    if (constants.rows > 0) std::transform(out, out + whole.rows, constants.data, out, std::plus<>());
    require(std::isfinite(normalise(out, whole.rows)), "the features or the projection contain NaN or infinity");
  }

 private:
  FaceProjection projection_;
  Index count_;
};

/// A matrix whose rows `fill(index, row)` writes.
template <typename Fill>
Matrix<float> for_each_face(Index count, Index length, const Execution& execution, const Fill& fill) {
  require_memory(static_cast<double>(count) * static_cast<double>(length) * sizeof(float), "describing these faces",
                 execution);
  Job job(execution, count);
  Matrix<float> rows{count, length};
  job.for_each(count, [&](Index index, int /*worker*/) {
    fill(index, rows.row(index));
    job.advance(1);
  });
  job.report();
  return rows;
}

}  // namespace

Matrix<float> face_features(ImageBatch<const std::uint8_t> aligned, const FaceDescriptor& descriptor,
                            const Execution& execution) {
  const Describer describer(aligned, descriptor);
  return for_each_face(aligned.count, describer.length(), execution,
                       [&](Index index, float* row) { describer.describe(index, row); });
}

Matrix<float> project_features(MatrixView<const float> features, const FaceProjection& projection,
                               const Execution& execution) {
  const Projector projector(projection, features.cols);
  return for_each_face(features.rows, projection.whole.rows, execution,
                       [&](Index index, float* row) { projector.project(features.row(index), row); });
}

Matrix<float> face_templates(ImageBatch<const std::uint8_t> aligned, const FaceDescriptor& descriptor,
                             const FaceProjection& projection, const Execution& execution) {
  const Describer describer(aligned, descriptor);
  const Projector projector(projection, describer.length());
  return for_each_face(aligned.count, projection.whole.rows, execution, [&](Index index, float* row) {
    Buffer<float> features(describer.length());
    describer.describe(index, features.data());
    projector.project(features.data(), row);
  });
}

}  // namespace lbpcore
