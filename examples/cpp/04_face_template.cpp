// Scores two aligned faces with the arrays from `lbpcore export verifier -o FOLDER`.
//
// Usage: 04_face_template FOLDER FACES.npy, where FACES.npy holds uint8 of shape (2, 128, 128).
#include <cstdio>
#include <fstream>
#include <lbpcore/lbpcore.hpp>
#include <numeric>
#include <string>
#include <vector>

namespace {

/// The values of a .npy file that is known to hold `T` in C order. Its header ends at the first line break.
template <typename T>
std::vector<T> read(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string header;
  if (!std::getline(file.seekg(10), header)) throw std::runtime_error(path + " cannot be read");
  std::vector<T> values;
  for (T value; file.read(reinterpret_cast<char*>(&value), sizeof(T));) values.push_back(value);
  return values;
}

lbpcore::MatrixView<const float> rows_of(const float* values, std::size_t count, std::size_t rows) {
  return {values, static_cast<lbpcore::Index>(rows), static_cast<lbpcore::Index>(count / rows)};
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: 04_face_template FOLDER FACES.npy");
  const std::string folder = std::string(argv[1]) + "/";

  lbpcore::FaceDescriptor descriptor;
  descriptor.shape = read<lbpcore::Point>(folder + "shape.npy");
  descriptor.reach = read<double>(folder + "reach.npy").at(0);
  descriptor.cells = read<lbpcore::Region>(folder + "cells.npy");
  const auto filters = read<std::int64_t>(folder + "filters.npy");
  const auto radii = read<double>(folder + "radii.npy");
  for (std::size_t i = 0; i < radii.size(); ++i)
    descriptor.channels.push_back({lbpcore::FaceFilter(filters.at(i)), radii[i]});

  descriptor.landmarker.mean_shape = read<lbpcore::Point>(folder + "landmarker_shape.npy");
  const auto stages = read<std::int64_t>(folder + "landmarker_stages.npy");
  const auto weights = read<float>(folder + "landmarker_weights.npy");
  for (std::size_t i = 0; i < stages.size(); i += 2) {
    const std::size_t each = weights.size() / (stages.size() / 2);
    descriptor.landmarker.stages.push_back({static_cast<int>(stages[i]), static_cast<int>(stages[i + 1]),
                                            rows_of(&weights[i / 2 * each], each, 2 * descriptor.shape.size())});
  }

  const auto cells = read<float>(folder + "projection_cells.npy");
  const auto whole = read<float>(folder + "projection_whole.npy");
  const std::size_t reduced = cells.size() / (59 * radii.size());
  const lbpcore::FaceProjection projection{rows_of(cells.data(), cells.size(), reduced),
                                           rows_of(whole.data(), whole.size(), whole.size() / (reduced + 1))};

  const auto faces = read<std::uint8_t>(argv[2]);
  if (faces.size() != 2 * 128 * 128) throw std::runtime_error("the faces must be uint8 of shape (2, 128, 128)");
  const lbpcore::Matrix<float> templates = lbpcore::face_templates({faces.data(), 2, 128, 128}, descriptor, projection);
  std::printf("%.4f\n", std::inner_product(templates.row(0), templates.row(1), templates.row(1), 0.0));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
