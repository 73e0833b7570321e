// Says whether the faces in two boxes of a grey photo are one person.
//
// Usage: 04_face_verdict MODEL PHOTO.pgm X Y WIDTH HEIGHT X Y WIDTH HEIGHT
// CMake's lbpcore_FACE_MODEL names the bundled MODEL, and `lbpcore export` writes one of your own.
#include <fstream>
#include <iostream>
#include <iterator>
#include <lbpcore/lbpcore.hpp>
#include <string>

namespace {

/// An 8-bit PGM file without comments. A program of your own would have its pixels from a camera or a decoder.
lbpcore::Matrix<std::uint8_t> read_photo(const char* path) {
  std::ifstream file(path, std::ios::binary);
  std::string kind;
  lbpcore::Index width = 0, height = 0, white = 0;
  if (!(file >> kind >> width >> height >> white).ignore() || kind != "P5" || white != 255)
    throw std::runtime_error(std::string(path) + " is no 8-bit PGM file");
  lbpcore::Matrix<std::uint8_t> photo{height, width};
  if (!file.read(reinterpret_cast<char*>(photo.row(0)), width * height))
    throw std::runtime_error("the photo is cut off");
  return photo;
}

lbpcore::FaceBox read_box(char** numbers) {
  return {std::stod(numbers[0]), std::stod(numbers[1]), std::stod(numbers[2]), std::stod(numbers[3])};
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 11) throw std::runtime_error("usage: 04_face_verdict MODEL PHOTO.pgm X Y WIDTH HEIGHT X Y WIDTH HEIGHT");
  std::ifstream file(argv[1], std::ios::binary);
  const lbpcore::FaceModel model(std::string(std::istreambuf_iterator<char>(file), {}));

  const auto photo = read_photo(argv[2]);
  const auto first = model.align(photo.view(), read_box(argv + 3));
  const auto second = model.align(photo.view(), read_box(argv + 7));
  const lbpcore::Decision decision = model.verify(first.view(), second.view());
  std::cout << to_string(decision.verdict) << ' ' << decision.score << ' ' << decision.reason << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
