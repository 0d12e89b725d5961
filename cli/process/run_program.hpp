#pragma once

#include "process/child.hpp"

#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

namespace starling::cli {

struct program_run {
    std::string fault;  ///< how it ended, if not with status 0
    std::string output; ///< the end of its standard output
    std::string errors; ///< the end of its standard error
};

/// The executable file that `name` means, here or, if it has no slash, on the PATH. Throws starling::error if none.
std::filesystem::path find_program(const std::string& name);

/// Readies this process to run many programs at once.
void prepare_to_run();

/// Runs a program without a shell, and gives all its standard output to `listener`, piece by piece. Its whole process
/// group is killed when `stop` is signalled, and what is left of it when the program ends. Safe to call from many
/// threads. Throws std::system_error if the program cannot be started.
program_run run_program(invocation call, const std::stop_token& stop,
                        const std::function<void(std::string_view)>& listener);

} // namespace starling::cli
