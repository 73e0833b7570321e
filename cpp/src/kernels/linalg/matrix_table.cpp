// Compiled once for each instruction set, with LBPCORE_LEVEL as its namespace.
#include "kernels/linalg/cells.hpp"
#include "kernels/linalg/distance.hpp"
#include "kernels/linalg/product.hpp"
#include "kernels/linalg/sums.hpp"
#include "kernels/linalg/transpose.hpp"
#include "kernels/pursuit/pursuit.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

template <typename T>
constexpr RealKernels<T> for_reals{
    contains_nan<T>, norm<T>,           divide<T>,       subtract<T>,     transpose<T>,    dot_rows<T>,
    dot_pairs<T>,    add_rows<T>,       any_product<T>,  non_negative<T>, compare_rows<T>, finish_distances<T>,
    centre<T>,       find_at_most<T>,   list_at_most<T>, accumulate<T>,   add_moments<T>,  quantise<T>,
    best_atom<T>,    take_direction<T>, solve<T>,        pursue<T>,       find_buckets<T>, count_in_cells<T>};

constexpr MatrixKernels matrix_table{for_reals<float>,
                                     for_reals<double>,
                                     vector_bytes,
                                     panel_vectors * vector_bytes,
                                     product<Term::product, std::int32_t>,
                                     dot_byte_rows};

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
