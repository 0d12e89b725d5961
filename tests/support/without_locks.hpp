#pragma once

#include <array>
#include <cerrno>
#include <cstddef>
#include <functional>
#include <future>
#include <system_error>

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

namespace support {

/// Runs `action` on a thread where flock fails with `error`, as on a file system without locks. So it does in the
/// threads and programs that are started from there.
inline void without_locks(unsigned error, const std::function<void()>& action) {
    std::async(std::launch::async, [&] {
        std::array<sock_filter, 4> steps{{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                                          {BPF_JMP | BPF_JEQ, 0, 1, SYS_flock},
                                          {BPF_RET, 0, 0, SECCOMP_RET_ERRNO | error},
                                          {BPF_RET, 0, 0, SECCOMP_RET_ALLOW}}};
        const sock_fprog filter{steps.size(), steps.data()};
        // NOLINTNEXTLINE(*-vararg)
        if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
            throw std::system_error(errno, std::generic_category(), "cannot filter system calls");
        action();
    }).get();
}

} // namespace support
