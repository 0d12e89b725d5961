#pragma once

#include <starling/detail/descriptor.hpp>

#include <array>
#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

namespace starling::cli {

/// Neither end is inherited by the programs that other threads start, and reading never blocks.
struct pipe_ends {
    detail::descriptor read;
    detail::descriptor write;

    static pipe_ends open() {
        std::array<int, 2> ends{};
        if (pipe2(ends.data(), O_CLOEXEC) != 0)
            throw std::system_error(errno, std::generic_category(), "cannot open a pipe");
        fcntl(ends[0], F_SETFL, O_NONBLOCK); // NOLINT(*-vararg)
        return {detail::descriptor(ends[0]), detail::descriptor(ends[1])};
    }
};

} // namespace starling::cli
