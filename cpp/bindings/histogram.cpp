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
  if (rows.cols != 4 && rows.cols != 6) throw py::value_error("expected four or six columns");
  Regions regions;
  for (Index i = 0; i < rows.rows; ++i) {
    const Index* at = rows.row(i);
    regions.list.push_back(rows.cols == 4 ? Region{at[0], at[1], at[2], at[3]}
                                          : Region{at[0], at[1], at[3], at[4], at[2], at[5]});
  }
  return regions;
}

/// It keeps its array alive.
struct Labels {
  LabelBatch batch;
  Index count;
};

/// What is counted together: each region, each label, or the window around each pixel.
using Cells = std::variant<const Regions*, const Labels*, std::pair<Index, Index>>;

template <typename Pixel>
py::array histograms(const Array<Pixel>& array, Index depth, const std::vector<Pattern>& patterns,
                     const Variant& variant, const Cells& cells, const std::optional<Array<std::uint8_t>>& mask,
                     Normalization normalization, Border border, const Execution& execution) {
  const ImageBatch<const Pixel> images = image_batch(array);
  const HistogramOptions options{
      {border, execution, depth}, normalization, mask ? image_batch(*mask) : ImageBatch<const std::uint8_t>{}, variant};
  return adopt(without_gil([&] {
    if (const auto* regions = std::get_if<0>(&cells))
      return lbp_histograms(images, patterns, (*regions)->list, options);
    if (const auto* labels = std::get_if<1>(&cells))
      return label_histograms(images, patterns, (*labels)->batch, (*labels)->count, options);
    return lbp_windows(images, patterns, {std::get<2>(cells).first, std::get<2>(cells).second}, options);
  }));
}

template <typename Label>
void take_labels(py::class_<Labels>& labels) {
  labels.def(py::init([](const Array<Label>& array, Index count) { return Labels{image_batch(array), count}; }),
             py::arg("labels").noconvert(), py::arg("count"), py::keep_alive<1, 2>());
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
      .def_static("grid",
                  [](Index depth, Index height, Index width, Index layers, Index rows, Index columns) {
                    return Regions{grid_regions(depth, {height, width}, layers, rows, columns)};
                  })
      .def_static("sliding",
                  [](Index height, Index width, Index cell_height, Index cell_width, Index down, Index across) {
                    return Regions{sliding_regions({height, width}, {cell_height, cell_width}, {down, across})};
                  })
      .def("__len__", [](const Regions& regions) { return regions.list.size(); });
  py::class_<Labels> labels(module, "Labels");
  take_labels<std::uint8_t>(labels);
  take_labels<std::uint16_t>(labels);
  take_labels<std::int32_t>(labels);
  take_labels<std::int64_t>(labels);
  for_each_pixel_type([&](auto pixel) {
    using py::arg;
    using Pixel = decltype(pixel);
    module.def("lbp_histograms", &histograms<Pixel>, arg("images").noconvert(), arg("depth"), arg("patterns"),
               arg("variant"), arg("cells"), arg("mask").noconvert(), arg("normalization"), arg("border"),
               arg("execution"));
    module.def("opencv_histograms", &histograms_like_opencv<Pixel>, arg("images").noconvert(), arg("radius"),
               arg("neighbors"), arg("grid_x"), arg("grid_y"), arg("execution"));
  });
}

}  // namespace lbpcore::bindings
