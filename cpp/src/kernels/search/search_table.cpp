// Compiled once for each instruction set, with LBPCORE_LEVEL as its namespace.
#include "kernels/search/panels.hpp"
#include "kernels/search/search.hpp"

namespace lbpcore::kernels::LBPCORE_LEVEL {

template <typename T>
constexpr SearchKernels<T> for_searches{offer_costs<T>, order_heaps<T>,  search_rows<T>, search_screened<T>,
                                        search_tree<T>, search_lanes<T>, bound_panel<T>, loosen<T>};

constexpr AllSearchKernels search_table{for_searches<float>, for_searches<double>};

}  // namespace lbpcore::kernels::LBPCORE_LEVEL
