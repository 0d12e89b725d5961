#pragma once

#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>

#include <sys/ioctl.h>
#include <unistd.h>

namespace starling::detail {

inline bool stderr_is_terminal() {
    return isatty(STDERR_FILENO) != 0;
}

/// On a terminal the line takes the place of any progress line, which is drawn anew.
inline void write_line(std::string_view prefix, std::string_view text) {
    const std::string line = std::string(stderr_is_terminal() ? "\r\x1b[K" : "").append(prefix).append(text) + '\n';
    std::fputs(line.c_str(), stderr); // NOLINT(cert-err33-c): nobody is left to tell
}

/// On a terminal the line replaces the one before, and is cut so that it does not wrap. A log gets a new line.
inline void redraw_line(std::string_view text, bool last) {
    if (!stderr_is_terminal()) return write_line("", text);
    winsize size{};
    const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0; // NOLINT(*-vararg)
    const std::size_t columns = known ? size.ws_col : 80;
    const std::string line = std::string("\r").append(text.substr(0, columns - 1)).append(last ? "\x1b[K\n" : "\x1b[K");
    std::fputs(line.c_str(), stderr); // NOLINT(cert-err33-c): nobody is left to tell
}

} // namespace starling::detail
