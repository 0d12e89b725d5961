#pragma once

#include "exit_status.hpp"

#include <starling/error.hpp>
#include <starling/support/instruction_set.hpp>
#include <starling/support/text.hpp>

#include <cerrno>
#include <exception>
#include <filesystem>
#include <iostream>
#include <string_view>
#include <system_error>

#include <sys/auxv.h>
#include <unistd.h>

namespace starling::cli {

/// The folder above the running program's own, whatever links led to it.
inline std::filesystem::path installation_prefix() {
    // Unlike argv[0], this is the path that was executed. Unlike /proc/self/exe, it is there in any chroot.
    const auto* const path = reinterpret_cast<const char*>(getauxval(AT_EXECFN)); // NOLINT(performance-no-int-to-ptr)
    return std::filesystem::canonical(path).parent_path().parent_path();
}

/// Replaces this process by libexec/PROGRAM-LEVEL, which keeps its id, arguments and open files. The level is the
/// baseline unless `vectorized`. Returns an exit status only if that fails.
inline int launch(std::string_view program, bool vectorized, char** arguments) {
    try {
        const auto level = vectorized ? support::chosen_instruction_set() : support::instruction_set::baseline;
        const auto file = installation_prefix() / "libexec" / support::concat(program, "-", name_of(level));
        execv(file.c_str(), arguments);
        const std::error_code cause(errno, std::generic_category());
        throw file_error(support::concat(file.string(), ": cannot be run (", cause.message(), "); install Starling ",
                                         "again, and link to ", program, " rather than copy it"));
    } catch (const std::exception& problem) {
        std::cerr << program << ": " << problem.what() << '\n';
        const bool misuse = dynamic_cast<const argument_error*>(&problem) != nullptr;
        return static_cast<int>(misuse ? exit_status::wrong_usage : exit_status::failed);
    }
}

} // namespace starling::cli
