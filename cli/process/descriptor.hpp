#pragma once

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

namespace starling::cli {

/// Owns a file descriptor.
class descriptor {
public:
    explicit descriptor(int number) : number_(number) {}
    descriptor(descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    descriptor(const descriptor&) = delete;
    descriptor& operator=(const descriptor&) = delete;
    descriptor& operator=(descriptor&&) = delete;
    ~descriptor() { close(); }

    /// Negative once closed, which `poll` passes over.
    [[nodiscard]] int get() const { return number_; }

    void close() {
        if (number_ >= 0) ::close(std::exchange(number_, -1));
    }

private:
    int number_;
};

/// Neither end is inherited by the programs that other threads start, and reading never blocks.
struct pipe_ends {
    descriptor read;
    descriptor write;

    static pipe_ends open() {
        std::array<int, 2> ends{};
        if (pipe2(ends.data(), O_CLOEXEC) != 0)
            throw std::system_error(errno, std::generic_category(), "cannot open a pipe");
        fcntl(ends[0], F_SETFL, O_NONBLOCK); // NOLINT(*-vararg)
        return {descriptor(ends[0]), descriptor(ends[1])};
    }
};

} // namespace starling::cli
