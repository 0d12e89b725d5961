#pragma once

#include <starling/detail/linalg/dense.hpp>

// Updaters run while the search is locked and every core is evaluating, so their products must start no threads.
namespace starling::asyncopt::detail {

using namespace starling::detail::dense;

} // namespace starling::asyncopt::detail
