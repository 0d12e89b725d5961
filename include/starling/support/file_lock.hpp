#pragma once

#include <starling/error.hpp>
#include <starling/support/descriptor.hpp>
#include <starling/support/notes.hpp>
#include <starling/support/text.hpp>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>

namespace starling::support {

enum class lock_result : std::uint8_t { taken, busy, unsupported };

/// Locks an open file. Some cluster file systems have no locks, such as NFS without its lock daemon and Lustre mounted
/// with `noflock`. Work must be possible there, so that gets a note, once. Throws file_error for any other fault.
inline lock_result lock_file(int number, std::string_view name, bool wait = false) {
    while (flock(number, wait ? LOCK_EX : LOCK_EX | LOCK_NB) != 0) {
        const int cause = errno;
        if (cause == EINTR) continue;
        if (cause == EWOULDBLOCK) return lock_result::busy;
        const std::string why = std::generic_category().message(cause);
        if (cause != ENOLCK && cause != EOPNOTSUPP && cause != ENOSYS)
            throw file_error(concat(name, ": cannot be locked: ", why));
        if (static std::atomic<bool> said = false; !said.exchange(true))
            note(name, ": its file system gives no locks (", why, "), so nothing keeps a second run from using it");
        return lock_result::unsupported;
    }
    return lock_result::taken;
}

/// A lock between processes, which ends with its holder however that ends.
class file_lock {
public:
    enum class manner : std::uint8_t { wait, try_once };

    /// Creates the file if need be.
    file_lock(const std::filesystem::path& path, manner how)
        : file_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) { // NOLINT(*-vararg)
        if (file_.get() < 0) throw file_error(concat(path.string(), ": ", std::generic_category().message(errno)));
        result_ = lock_file(file_.get(), path.string(), how == manner::wait);
    }

    /// False only if another process is known to hold it.
    [[nodiscard]] bool held() const { return result_ != lock_result::busy; }

    /// False on a file system without locks, where `held` says nothing about other processes.
    [[nodiscard]] bool supported() const { return result_ != lock_result::unsupported; }

    /// Leaves the lock to the program that this process is about to become.
    void bequeath() const { fcntl(file_.get(), F_SETFD, 0); } // NOLINT(*-vararg)

private:
    descriptor file_;
    lock_result result_ = lock_result::busy;
};

} // namespace starling::support
