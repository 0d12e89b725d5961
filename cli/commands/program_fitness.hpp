#pragma once

#include "commands/problem.hpp"
#include "commands/program_template.hpp"
#include "process/job_folder.hpp"
#include "process/job_inputs.hpp"
#include "process/value_file.hpp"

#include <asyncopt/fitness.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/point.hpp>
#include <asyncopt/spaces/box.hpp>

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace starling::cli {

/// A fitness that runs the user's program. The first line of a failure's cause is all that a pool's coordinator gets,
/// so the command, paths and the program's output come only on later lines.
class program_fitness {
public:
    /// The most folders of failed jobs that one run keeps.
    static constexpr int most_kept_folders = 10;

    program_fitness(const problem_request& request, const asyncopt::box& space);

    asyncopt::outcome operator()(const asyncopt::point& x, const asyncopt::context& job) const;

private:
    void prepare_folders();
    void prepare_value_file(const problem_request& request);

    /// `folder` is left with the job's, if it has one.
    asyncopt::outcome run(const asyncopt::point& x, const asyncopt::context& job,
                          const std::vector<std::string>& arguments, std::optional<job_folder>& folder) const;

    asyncopt::box space_;
    program_template template_;
    std::filesystem::path program_;
    std::string value_key_;
    output_layout layout_;
    std::optional<job_inputs> inputs_; ///< empty if jobs run in the current folder
    int depth_ = 0;
    std::optional<value_file_lock> value_lock_;
    mutable std::atomic<int> failed_folders_ = 0;
};

} // namespace starling::cli
