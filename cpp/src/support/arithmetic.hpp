/// Small arithmetic helpers.
#pragma once

#include "lbpcore/views.hpp"

namespace lbpcore {

constexpr double pi = 3.14159265358979323846;

constexpr Index divide_up(Index value, Index divisor) { return (value + divisor - 1) / divisor; }

constexpr Index round_up(Index value, Index multiple) { return divide_up(value, multiple) * multiple; }

}  // namespace lbpcore
