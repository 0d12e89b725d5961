#pragma once

#include <stop_token>
#include <string>
#include <vector>

namespace starling::cli {

struct program_run {
    std::string fault;  ///< how it ended, if not with status 0
    std::string output; ///< the end of its standard output
    std::string errors; ///< the end of its standard error
};

/// Readies this process to run many programs at once. Throws starling::error if `name` is no executable file, here or,
/// if it has no slash, on the PATH.
void prepare_to_run(const std::string& name);

/// Runs a program without a shell, in a process group of its own, with no input. The whole group is killed when
/// `stop` is signalled, and what is left of it when the program ends. Safe to call from many threads.
/// Throws std::system_error if the program cannot be started.
program_run run_program(std::vector<std::string> arguments, const std::stop_token& stop);

} // namespace starling::cli
