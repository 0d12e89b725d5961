#pragma once

#include "commands/problem.hpp"
#include "formats/text_template.hpp"

#include <asyncopt/spaces/box.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace starling::cli {

/// The parts of a request that have placeholders: the command, the files of --template and the name of --value-file.
struct program_template {
    struct file {
        std::filesystem::path source;
        std::filesystem::path
            name; ///< in a job's folder: the same path if it lies in the current one, else its last part
        std::filesystem::perms mode;
        text_template text;
    };

    /// Reads the files. Throws argument_error if a parameter that varies is never used.
    program_template(const problem_request& request, const asyncopt::box& space);

    /// `space` with no more digits than the formats write.
    [[nodiscard]] asyncopt::box rounded(const asyncopt::box& space) const;

    /// What looks like a placeholder but is none, each once.
    [[nodiscard]] std::vector<std::string> unknown() const;

    std::vector<file> files;
    std::vector<std::string> command; ///< which names each template by its name in a job's folder
    std::vector<text_template> arguments;
    std::optional<text_template> value_file;

private:
    void add_file(const std::filesystem::path& source, const std::filesystem::path& name, const asyncopt::box& space);
    [[nodiscard]] std::string with_job_names(std::string argument) const;

    /// Those that the program gets.
    [[nodiscard]] std::vector<const text_template*> texts() const;
};

} // namespace starling::cli
