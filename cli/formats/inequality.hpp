#pragma once

#include <asyncopt/spaces/box.hpp>

#include <string_view>

namespace starling::cli {

/// `space` with the cheap constraints that `text` states, such as "a + 2*b <= 1" or "0 < a < b". Its sides are
/// what a `formula_reader` reads. Throws argument_error.
asyncopt::box with_inequality(asyncopt::box space, std::string_view text);

} // namespace starling::cli
