#pragma once

#include "process/job_folder.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace starling::cli {

/// The user's files that a command needs in a job's folder: those that it names by relative paths, and the programs,
/// scripts and Python packages in the current folder and beside a script that it names, which it may call in turn.
///
/// Nothing tells a file that is read from one that is written, so all are copied. Only compiled programs are linked,
/// which find their libraries from their real place. Other files stay out, since an earlier result is among them.
class job_inputs {
public:
    /// `arguments` may still have their placeholders.
    explicit job_inputs(const std::vector<std::string>& arguments);

    /// How far above the current folder the command reaches.
    [[nodiscard]] int depth() const { return depth_; }

    /// Puts them in `folder`, but not `value_file`, unless that is empty.
    void supply(const job_folder& folder, const std::vector<std::string>& arguments,
                const std::filesystem::path& value_file) const;

private:
    void add_code_in(const std::filesystem::path& folder);

    std::vector<std::filesystem::path> code_;
    int depth_ = 0;
};

/// Whether a file is an executable or a shared library in machine code.
bool is_compiled(const std::filesystem::path& file);

/// The number of .. that a relative path starts with.
int levels_up(const std::filesystem::path& path);

} // namespace starling::cli
