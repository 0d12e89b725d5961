#pragma once

#include "process/pipe_ends.hpp"

#include <filesystem>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <vector>

#include <sys/types.h>

namespace starling::cli {

struct invocation {
    std::filesystem::path file; ///< absolute, or relative to `folder`
    std::vector<std::string> arguments;
    std::filesystem::path folder{}; ///< absolute; empty for the current one
};

/// A started program, with no input, in a process group of its own. The group is killed when this is destroyed, and by
/// the kernel if this process ends in any way. The id stays reserved until then, so that no stranger can be hit.
class child {
public:
    /// Throws std::system_error if the program cannot be started.
    child(invocation call, int output, int errors);

    child(const child&) = delete;
    child(child&&) = delete;
    child& operator=(const child&) = delete;
    child& operator=(child&&) = delete;
    ~child();

    void kill_group() const;

    /// Whether it has ended, and if so how.
    bool ended(bool wait, std::string& fault) const;

private:
    pipe_ends kill_pipe_ = pipe_ends::open();
    pid_t id_ = 0;
};

/// Hold this while writing a file that will be executed. A child that was started meanwhile would have the file open
/// for a moment, in which executing it fails with "Text file busy".
std::unique_lock<std::shared_mutex> hold_back_children();

} // namespace starling::cli
