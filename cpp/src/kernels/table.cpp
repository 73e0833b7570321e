// Compiled once for each instruction set, with LBPCORE_LEVEL as its namespace.
#include "kernels/table.hpp"

#include "kernels/lbp.hpp"
#include "kernels/product.hpp"
#include "kernels/pursuit.hpp"
#include "kernels/rows.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

template <typename Pixel>
constexpr PixelKernels<Pixel> for_pixels{code_tile<Pixel>};

template <typename T>
constexpr RealKernels<T> for_reals{contains_nan<T>, norm<T>,       divide<T>,    dot_rows<T>, add_rows<T>, product<T>,
                                   quantise<T>,     dequantise<T>, best_atom<T>, solve<T>,    pursue<T>};

constexpr Table table{for_pixels<std::uint8_t>,     for_pixels<std::uint16_t>, for_pixels<float>,
                      for_pixels<double>,           for_reals<float>,          for_reals<double>,
                      panel_vectors * vector_bytes, product<std::int32_t>};

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
