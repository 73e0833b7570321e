#include <utility>

#include "bindings.hpp"

namespace lbpcore::bindings {
namespace {

using Pairs = std::vector<std::pair<int, int>>;

Pattern from_pairs(const Pairs& pairs) {
  std::vector<Offset> offsets;
  offsets.reserve(pairs.size());
  for (const auto& [dy, dx] : pairs) offsets.push_back({dy, dx});
  return Pattern::from_offsets(std::move(offsets));
}

Pairs to_pairs(const Pattern& pattern) {
  Pairs pairs;
  for (const Offset offset : pattern.offsets()) pairs.emplace_back(offset.dy, offset.dx);
  return pairs;
}

template <typename Code, typename Pixel>
py::array code_as(ImageBatch<const Pixel> images, const Pattern& pattern, const LbpOptions& options) {
  const ImageSize size = coded_size({images.height, images.width}, pattern, options.border);
  require_memory(static_cast<double>(images.count * size.height * size.width) * sizeof(Code), "the array of codes",
                 options.execution);
  py::array_t<Code> codes({images.count, size.height, size.width});
  const ImageBatch<Code> out{codes.mutable_data(), images.count, size.height, size.width};
  without_gil([&] { lbp(images, pattern, out, options); });
  return std::move(codes);
}

template <typename Pixel>
py::array code(const Array<Pixel>& images, const Pattern& pattern, Border border, const Execution& execution) {
  const LbpOptions options{border, execution};
  switch (pattern.code_bytes()) {
    case 1:
      return code_as<std::uint8_t>(image_batch(images), pattern, options);
    case 2:
      return code_as<std::uint16_t>(image_batch(images), pattern, options);
    case 4:
      return code_as<std::uint32_t>(image_batch(images), pattern, options);
    default:
      return code_as<std::uint64_t>(image_batch(images), pattern, options);
  }
}

template <typename Pixel>
void bind_pixel(py::module_& module) {
  module.def("lbp", &code<Pixel>, py::arg("images").noconvert(), py::arg("pattern"), py::arg("border"),
             py::arg("execution"));
}

}  // namespace

void bind_lbp(py::module_& module) {
  py::enum_<Border>(module, "Border")
      .value("edge", Border::edge)
      .value("reflect", Border::reflect)
      .value("zero", Border::zero)
      .value("valid", Border::valid);
  py::class_<Pattern>(module, "Pattern")
      .def_static("square", &Pattern::square)
      .def_static("from_offsets", &from_pairs)
      .def("reordered", &Pattern::reordered)
      .def_property_readonly("offsets", &to_pairs);
  bind_pixel<std::uint8_t>(module);
  bind_pixel<std::uint16_t>(module);
  bind_pixel<float>(module);
  bind_pixel<double>(module);
}

}  // namespace lbpcore::bindings
