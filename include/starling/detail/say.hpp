#pragma once

#include <starling/detail/text.hpp>

#include <cstdio>

namespace starling::detail {

/// Writes one line to standard error.
template <text_part... Parts>
void say(const Parts&... parts) {
    std::fputs(concat("starling: ", parts..., "\n").c_str(), stderr); // NOLINT(cert-err33-c): nobody is left to tell
}

/// Something that the user may not have meant, though the work goes on.
template <text_part... Parts>
void note(const Parts&... parts) {
    say("note: ", parts...);
}

} // namespace starling::detail
