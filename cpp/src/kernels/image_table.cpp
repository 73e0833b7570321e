// Compiled once for each instruction set, with LBPCORE_LEVEL as its namespace.
#include "kernels/convert.hpp"
#include "kernels/counts.hpp"
#include "kernels/fidelity.hpp"
#include "kernels/labels.hpp"
#include "kernels/lbp.hpp"
#include "kernels/relaxation.hpp"
#include "kernels/sampling.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

template <typename Pixel>
constexpr PixelKernels<Pixel> for_pixels{code_tile<Pixel>, widen<Pixel>, gather<Pixel>, squared_error<Pixel>,
                                         similarity<Pixel>};

template <typename Code>
constexpr CodeKernels<Code> for_codes{relabel<Code>, convert<Code>, tally<Code>};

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
                                   sum_counts,
                                   scale_counts};

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
