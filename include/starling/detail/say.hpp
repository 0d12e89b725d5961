#pragma once

#include <starling/detail/text.hpp>

#include <cstdio>

namespace starling::detail {

/// Writes one line to standard error.
template <text_part... Parts>
void say(const Parts&... parts) {
    static_cast<void>(std::fputs(concat("starling: ", parts..., "\n").c_str(), stderr));
}

} // namespace starling::detail
