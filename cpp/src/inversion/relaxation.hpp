/// Real-valued images whose differences have the signs that the links ask for.
#pragma once

#include "inversion/links.hpp"

namespace lbpcore {

/// Grey levels from 0 to 255 that satisfy nearly all the links.
Buffer<float> relax(const Links& links, const Crew& crew);

/// Moves `levels` a little, so that more links hold once they are rounded.
void polish(const Links& links, Buffer<float>& levels, const Crew& crew);

}  // namespace lbpcore
