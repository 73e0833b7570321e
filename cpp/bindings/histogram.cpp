#include <optional>

#include "bindings.hpp"

namespace lbpcore::bindings {
namespace {

/// Regions stay in C++, so that a grid never becomes Python objects.
struct Regions {
  std::vector<Region> list;
};

Regions listed(const Array<Index>& array) {
  const MatrixView<const Index> rows = matrix_view(array);
  if (rows.cols != 4) throw py::value_error("expected four columns");
  Regions regions;
  for (Index i = 0; i < rows.rows; ++i)
    regions.list.push_back({rows.row(i)[0], rows.row(i)[1], rows.row(i)[2], rows.row(i)[3]});
  return regions;
}

template <typename Pixel>
py::array histograms(const Array<Pixel>& array, const std::vector<Pattern>& patterns, const Regions& regions,
                     const std::optional<Array<std::uint8_t>>& mask, Normalization normalization, Border border,
                     const Execution& execution) {
  const ImageBatch<const Pixel> images = image_batch(array);
  const HistogramOptions options{
      {border, execution}, normalization, mask ? image_batch(*mask) : ImageBatch<const std::uint8_t>{}};
  return adopt(without_gil([&] { return lbp_histograms(images, patterns, regions.list, options); }));
}

template <typename Pixel>
py::array histograms_like_opencv(const Array<Pixel>& array, int radius, int neighbors, int grid_x, int grid_y,
                                 const Execution& execution) {
  const ImageBatch<const Pixel> images = image_batch(array);
  return adopt(
      without_gil([&] { return compat::opencv_histograms(images, {radius, neighbors, grid_x, grid_y, execution}); }));
}

}  // namespace

void bind_histogram(py::module_& module) {
  py::enum_<Normalization>(module, "Normalization")
      .value("none", Normalization::none)
      .value("l1", Normalization::l1)
      .value("l2", Normalization::l2)
      .value("sqrt", Normalization::sqrt);
  py::class_<Regions>(module, "Regions")
      .def(py::init(&listed))
      .def_static("grid", [](Index height, Index width, Index rows,
                             Index columns) { return Regions{grid_regions({height, width}, rows, columns)}; })
      .def_static("sliding",
                  [](Index height, Index width, Index cell_height, Index cell_width, Index down, Index across) {
                    return Regions{sliding_regions({height, width}, {cell_height, cell_width}, {down, across})};
                  })
      .def("__len__", [](const Regions& regions) { return regions.list.size(); });
  for_each_pixel_type([&](auto pixel) {
    using py::arg;
    using Pixel = decltype(pixel);
    module.def("lbp_histograms", &histograms<Pixel>, arg("images").noconvert(), arg("patterns"), arg("regions"),
               arg("mask").noconvert(), arg("normalization"), arg("border"), arg("execution"));
    module.def("opencv_histograms", &histograms_like_opencv<Pixel>, arg("images").noconvert(), arg("radius"),
               arg("neighbors"), arg("grid_x"), arg("grid_y"), arg("execution"));
  });
}

}  // namespace lbpcore::bindings
