#include <utility>

#include "bindings.hpp"

namespace lbpcore::bindings {
namespace {

using Pairs = std::vector<std::pair<double, double>>;

Pattern from_pairs(const Pairs& pairs, Mapping mapping) {
  std::vector<Offset> offsets;
  offsets.reserve(pairs.size());
  for (const auto& [dy, dx] : pairs) offsets.push_back({dy, dx});
  return Pattern::from_offsets(std::move(offsets), mapping);
}

Pairs to_pairs(const Pattern& pattern) {
  Pairs pairs;
  for (const Offset offset : pattern.offsets()) pairs.emplace_back(offset.dy, offset.dx);
  return pairs;
}

template <typename Code, typename Pixel>
py::array code_as(ImageBatch<const Pixel> images, const Pattern& pattern, const LbpOptions& options) {
  return filled<Code>(images.count, coded_size({images.height, images.width}, pattern, options.border),
                      options.execution, [&](ImageBatch<Code> out) { lbp(images, pattern, out, options); });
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
py::array code_like_skimage(const Array<Pixel>& array, int points, double radius, compat::SkimageMethod method,
                            const Execution& execution) {
  const ImageBatch<const Pixel> images = image_batch(array);
  return filled<double>(images.count, {images.height, images.width}, execution, [&](ImageBatch<double> out) {
    compat::skimage_lbp(images, points, radius, method, out, execution);
  });
}

}  // namespace

void bind_lbp(py::module_& module) {
  py::enum_<Border>(module, "Border")
      .value("edge", Border::edge)
      .value("reflect", Border::reflect)
      .value("zero", Border::zero)
      .value("valid", Border::valid);
  py::enum_<Mapping>(module, "Mapping")
      .value("raw", Mapping::raw)
      .value("uniform", Mapping::uniform)
      .value("rotation", Mapping::rotation)
      .value("rotation_uniform", Mapping::rotation_uniform);
  using Method = compat::SkimageMethod;
  py::enum_<Method>(module, "SkimageMethod")
      .value("default", Method::raw)
      .value("ror", Method::ror)
      .value("uniform", Method::uniform)
      .value("nri_uniform", Method::nri_uniform)
      .value("var", Method::var);
  py::class_<Pattern>(module, "Pattern")
      .def_static("square", &Pattern::square)
      .def_static("circular", &Pattern::circular)
      .def_static("from_offsets", &from_pairs)
      .def("reordered", &Pattern::reordered)
      .def_property_readonly("offsets", &to_pairs)
      .def_property_readonly("mapping", &Pattern::mapping)
      .def_property_readonly("reach", [](const Pattern& own) { return std::pair(own.reach().dy, own.reach().dx); })
      .def_property_readonly("max_code", &Pattern::max_code);
  for_each_pixel_type([&](auto pixel) {
    using py::arg;
    using Pixel = decltype(pixel);
    module.def("lbp", &code<Pixel>, arg("images").noconvert(), arg("pattern"), arg("border"), arg("execution"));
    module.def("skimage_lbp", &code_like_skimage<Pixel>, arg("images").noconvert(), arg("points"), arg("radius"),
               arg("method"), arg("execution"));
  });
}

}  // namespace lbpcore::bindings
