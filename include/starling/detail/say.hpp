#pragma once

#include <starling/detail/text.hpp>

#include <cstdio>
#include <string>

#include <unistd.h>

namespace starling::detail {

inline bool stderr_is_terminal() {
    return isatty(STDERR_FILENO) != 0;
}

/// Writes one line to standard error. On a terminal it takes the place of any progress line, which is drawn anew.
template <text_part... Parts>
void say(const Parts&... parts) {
    const std::string line = concat(stderr_is_terminal() ? "\r\x1b[K" : "", "starling: ", parts..., "\n");
    std::fputs(line.c_str(), stderr); // NOLINT(cert-err33-c): nobody is left to tell
}

/// Something that the user may not have meant, though the work goes on.
template <text_part... Parts>
void note(const Parts&... parts) {
    say("note: ", parts...);
}

} // namespace starling::detail
