/// Whole grey levels that satisfy every link between whole pixels.
#pragma once

#include "inversion/links.hpp"

namespace lbpcore {

/// Replaces `levels` by such an image near them. If 8 bits allow none, it changes nothing and returns false.
bool satisfy_exactly(const Links& links, Buffer<float>& levels, const Crew& crew);

}  // namespace lbpcore
