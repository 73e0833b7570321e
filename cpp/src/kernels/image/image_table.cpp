// Compiled once for each instruction set, with LBPCORE_LEVEL as its namespace.
#include "kernels/image/bilinear.hpp"
#include "kernels/image/convert.hpp"
#include "kernels/image/counts.hpp"
#include "kernels/image/fidelity.hpp"
#include "kernels/image/labels.hpp"
#include "kernels/image/lbp.hpp"
#include "kernels/image/sampling.hpp"
#include "kernels/image/statistics.hpp"
#include "kernels/image/variants.hpp"
#include "kernels/inversion/relaxation.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

template <typename Pixel>
constexpr PixelKernels<Pixel> for_pixels{code_tile<Pixel>,  widen<Pixel>,  gather<Pixel>,      squared_error<Pixel>,
                                         similarity<Pixel>, median<Pixel>, reach_level<Pixel>, summarise<Pixel>};

template <typename Code>
constexpr CodeKernels<Code> for_codes{relabel<Code>, convert<Code>, tally<Code>, join<Code>};

constexpr ImageKernels image_table{for_pixels<std::uint8_t>,
                                   for_pixels<std::uint16_t>,
                                   for_pixels<float>,
                                   for_pixels<double>,
                                   for_codes<std::uint8_t>,
                                   for_codes<std::uint16_t>,
                                   for_codes<std::uint32_t>,
                                   for_codes<std::uint64_t>,
                                   {pull_links, shrink_rows, grow_rows, step_ahead, step_rounded},
                                   code_samples,
                                   variance,
                                   code_variant,
                                   slide_window,
                                   sum_counts,
                                   scale_counts,
                                   add_bilinear};

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
