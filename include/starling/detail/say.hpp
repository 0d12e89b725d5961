#pragma once

#include <starling/detail/text.hpp>

#include <cstdio>

#include <unistd.h>

namespace starling::detail {

inline bool stderr_is_terminal() {
    return isatty(STDERR_FILENO) != 0;
}

/// Writes one line to standard error. On a terminal it takes the place of any progress line, which is drawn anew.
template <text_part... Parts>
void say(const Parts&... parts) {
    static_cast<void>(
        std::fputs(concat(stderr_is_terminal() ? "\r\x1b[K" : "", "starling: ", parts..., "\n").c_str(), stderr));
}

/// Something that the user may not have meant, though the work goes on.
template <text_part... Parts>
void note(const Parts&... parts) {
    say("note: ", parts...);
}

} // namespace starling::detail
