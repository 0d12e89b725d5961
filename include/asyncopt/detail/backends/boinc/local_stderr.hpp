#pragma once

#include <starling/error.hpp>
#include <starling/support/text.hpp>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace starling::asyncopt::detail::boinc {

/// The client sends the slot's `stderr.txt` to the project, whose pages show it.
inline constexpr const char* reported_stderr = "stderr.txt";
inline constexpr const char* local_stderr = "stderr_local.txt";

/// From now on, the error output of this process and of its children goes to `local_stderr`.
inline void keep_stderr_local() {
    if (std::freopen(local_stderr, "a", stderr) == nullptr || std::setvbuf(stderr, nullptr, _IONBF, 0) != 0)
        throw file_error(support::concat(local_stderr, ": ", std::generic_category().message(errno)));
}

} // namespace starling::asyncopt::detail::boinc
