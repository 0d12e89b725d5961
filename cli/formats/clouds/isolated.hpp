#pragma once

#include <starling/error.hpp>
#include <starling/support/memory.hpp>

#include <cerrno>
#include <concepts>
#include <cstddef>
#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace starling::cli {

/// An array that `fill` has written in a child process; nothing if that crashed. What it throws is thrown here, as a
/// file_error. This is for decoders that corrupt data can lead outside their memory.
template <std::invocable<char*> Fill>
std::optional<support::shared_array<char>> filled_in_isolation(std::size_t size, const Fill& fill) {
    constexpr std::size_t report_bytes = 4096; // whether the child came to its end, then its message
    const std::size_t all = report_bytes + size;
    void* const memory = mmap(nullptr, all, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    const std::shared_ptr<void> owner(memory, [all](void* mapped) { munmap(mapped, all); });
    char* const report = static_cast<char*>(memory);

    const pid_t child = fork();
    if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process to unpack the file");
    if (child == 0) {
        try {
            fill(report + report_bytes);
        } catch (const std::exception& problem) {
            std::string_view(problem.what()).copy(report + 1, report_bytes - 2);
        }
        report[0] = 1;
        _exit(0);
    }
    while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {}
    if (report[0] == 0) return std::nullopt;
    if (report[1] != 0) throw file_error(std::string(report + 1));
    return support::shared_array<char>({report + report_bytes, size}, owner);
}

} // namespace starling::cli
