#include <algorithm>
#include <utility>

#include "bindings.hpp"

namespace lbpcore::bindings {
namespace {

/// (dy, dx), or (dz, dy, dx).
using Coordinates = std::vector<double>;

Offset offset_from(const Coordinates& each) {
  return each.size() == 3 ? Offset{each[1], each[2], each[0]} : Offset{each.at(0), each.at(1)};
}

Pattern from_coordinates(const std::vector<Coordinates>& all, Mapping mapping) {
  std::vector<Offset> offsets(all.size());
  std::transform(all.begin(), all.end(), offsets.begin(), offset_from);
  const Pattern pattern = Pattern::from_offsets(std::move(offsets), mapping);
  return all[0].size() == 3 ? pattern.for_volumes() : pattern;
}

template <typename Along>
py::tuple along_axes(const Pattern& pattern, Along each) {
  if (pattern.is_for_volumes()) return py::make_tuple(each.dz, each.dy, each.dx);
  return py::make_tuple(each.dy, each.dx);
}

py::list offsets_of(const Pattern& pattern) {
  py::list offsets;
  for (const Offset offset : pattern.offsets()) offsets.append(along_axes(pattern, offset));
  return offsets;
}

/// The planes of a variant follow each other along the first axis.
template <typename Code, typename Pixel>
py::array code_as(ImageBatch<const Pixel> images, const Pattern& pattern, const Variant& variant,
                  const LbpOptions& options) {
  return filled<Code>(variant.planes() * coded_count(images.count, pattern, options),
                      coded_size({images.height, images.width}, pattern, variant, options.border), options.execution,
                      [&](ImageBatch<Code> out) { variant_codes(images, pattern, variant, out, options); });
}

template <typename Pixel>
py::array code(const Array<Pixel>& images, Index depth, const Pattern& pattern, const Variant& variant, Border border,
               const Execution& execution) {
  const LbpOptions options{border, execution, depth};
  switch (pattern.code_bytes()) {
    case 1:
      return code_as<std::uint8_t>(image_batch(images), pattern, variant, options);
    case 2:
      return code_as<std::uint16_t>(image_batch(images), pattern, variant, options);
    case 4:
      return code_as<std::uint32_t>(image_batch(images), pattern, variant, options);
    default:
      return code_as<std::uint64_t>(image_batch(images), pattern, variant, options);
  }
}

template <typename Pixel>
py::array variances(const Array<Pixel>& array, Index depth, const Pattern& pattern, Border border,
                    const Execution& execution) {
  const ImageBatch<const Pixel> images = image_batch(array);
  const LbpOptions options{border, execution, depth};
  return filled<double>(coded_count(images.count, pattern, options),
                        coded_size({images.height, images.width}, pattern, border), execution,
                        [&](ImageBatch<double> out) { local_variance(images, pattern, out, options); });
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
      .value("rotation_uniform", Mapping::rotation_uniform)
      .value("count", Mapping::count);
  py::enum_<Variant::Kind>(module, "VariantKind")
      .value("lbp", Variant::Kind::lbp)
      .value("ltp", Variant::Kind::ltp)
      .value("clbp", Variant::Kind::clbp)
      .value("var", Variant::Kind::var)
      .value("mrelbp", Variant::Kind::mrelbp);
  py::class_<Variant>(module, "Variant")
      .def(py::init<Variant::Kind, std::optional<double>, std::vector<std::vector<double>>>())
      .def_property_readonly("planes", &Variant::planes)
      .def("reach", [](const Variant& own, const Pattern& pattern) { return along_axes(pattern, own.reach(pattern)); })
      .def("histogram_parts", &Variant::histogram_parts);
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
      .def_static("cube", &Pattern::cube)
      .def_static("from_offsets", &from_coordinates)
      .def("reordered", &Pattern::reordered)
      .def("with_spacing",
           [](const Pattern& own, const Coordinates& sides) { return own.with_spacing(offset_from(sides)); })
      .def("in_orthogonal_planes", &Pattern::in_orthogonal_planes)
      .def_property_readonly("is_for_volumes", &Pattern::is_for_volumes)
      .def_property_readonly("offsets", &offsets_of)
      .def_property_readonly("mapping", &Pattern::mapping)
      .def_property_readonly("reach", [](const Pattern& own) { return along_axes(own, own.reach()); })
      .def_property_readonly("max_code", &Pattern::max_code);
  for_each_pixel_type([&](auto pixel) {
    using py::arg;
    using Pixel = decltype(pixel);
    module.def("lbp", &code<Pixel>, arg("images").noconvert(), arg("depth"), arg("pattern"), arg("variant"),
               arg("border"), arg("execution"));
    module.def("local_variance", &variances<Pixel>, arg("images").noconvert(), arg("depth"), arg("pattern"),
               arg("border"), arg("execution"));
    module.def("skimage_lbp", &code_like_skimage<Pixel>, arg("images").noconvert(), arg("points"), arg("radius"),
               arg("method"), arg("execution"));
  });
}

}  // namespace lbpcore::bindings
