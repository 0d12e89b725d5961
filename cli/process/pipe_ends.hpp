#pragma once

#include <starling/support/descriptor.hpp>

#include <array>
#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

namespace starling::cli {

/// Neither end is inherited by the programs that other threads start, and reading never blocks.
struct pipe_ends {
    support::descriptor read;
    support::descriptor write;

    static pipe_ends open() {
        std::array<int, 2> ends{};
        if (pipe2(ends.data(), O_CLOEXEC) != 0)
            throw std::system_error(errno, std::generic_category(), "cannot open a pipe");
        fcntl(ends[0], F_SETFL, O_NONBLOCK); // NOLINT(*-vararg)
        return {support::descriptor(ends[0]), support::descriptor(ends[1])};
    }
};

} // namespace starling::cli
