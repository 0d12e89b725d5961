#pragma once

#include <starling/detail/text.hpp>
#include <starling/error.hpp>

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace starling::detail {

/// A lock between processes, which ends with its holder however that ends.
class file_lock {
public:
    enum class manner : std::uint8_t { wait, try_once };

    /// Creates the file if need be.
    file_lock(const std::filesystem::path& path, manner how)
        : number_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) { // NOLINT(*-vararg)
        if (number_ < 0) throw file_error(concat(path.string(), ": ", std::generic_category().message(errno)));
        held_ = flock(number_, how == manner::wait ? LOCK_EX : LOCK_EX | LOCK_NB) == 0;
    }

    file_lock(const file_lock&) = delete;
    file_lock(file_lock&&) = delete;
    file_lock& operator=(const file_lock&) = delete;
    file_lock& operator=(file_lock&&) = delete;
    ~file_lock() { close(number_); }

    [[nodiscard]] bool held() const { return held_; }

    /// Leaves the lock to the program that this process is about to become.
    void bequeath() const { fcntl(number_, F_SETFD, 0); } // NOLINT(*-vararg)

private:
    int number_;
    bool held_ = false;
};

} // namespace starling::detail
