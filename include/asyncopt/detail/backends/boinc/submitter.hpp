#pragma once

#include <asyncopt/detail/backends/boinc/command.hpp>
#include <asyncopt/detail/backends/boinc/database.hpp>
#include <asyncopt/detail/backends/boinc/project_config.hpp>
#include <starling/error.hpp>
#include <starling/support/notes.hpp>
#include <starling/support/small_file.hpp>

#include <chrono>
#include <cmath>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail::boinc {

/// The command that creates units. Of two values for a flag, `create_work` takes the later, and so the user's.
///
/// The search's validator decides what is computed again, so the server needs no quorum of its own. The limits on
/// results let it send a late or failed unit to another host, which by default it does not from release 1.6.
///
/// A host aborts a unit after `rsc_fpops_bound` / speed, so the bound is what 100 GFLOPS do by the deadline. The server
/// comes to rate a host's speed as `rsc_fpops_est` / its mean time; the limit is then 10,000 of those times.
inline std::string create_work_command(const std::string& app, std::chrono::duration<double> deadline,
                                       const std::vector<std::string>& more) {
    std::string command = concat("bin/create_work --appname ", app, " --min_quorum 1 --target_nresults 1",
                                 " --max_total_results 6 --max_error_results 3 --max_success_results 3 --delay_bound ",
                                 std::llround(deadline.count()), " --rsc_fpops_est ", 1e7 * deadline.count(),
                                 " --rsc_fpops_bound ", 1e11 * deadline.count());
    for (const std::string& word : more) command += concat(" ", shell_quoted(word));
    return command;
}

/// Creates work units on the server, and tells an outage of its database from a command that is wrong.
class submitter {
public:
    /// Throws starling::error if the database cannot be reached.
    submitter(std::filesystem::path project, std::filesystem::path state_folder, std::string command)
        : project_(std::move(project)), state_folder_(std::move(state_folder)), command_(std::move(command)) {
        const project_config config(project_);
        download_ = project_ / config.setting("download_dir");
        if (const auto why = connect_database(config, state_folder_))
            throw error(concat("asyncopt::boinc_project: cannot query the database that config.xml names: ", *why));
    }

    /// False during an outage, until the database answers again.
    bool ready() {
        if (!outage_) return true;
        if (clock::now() < next_try_) return false;
        next_try_ = clock::now() + std::chrono::seconds(2);
        outage_ = connect_database(project_config(project_), state_folder_).has_value();
        if (!outage_) support::say("the project's database answers again");
        return !outage_;
    }

    /// Makes a unit of each file in `inputs`, under its name. After false, some may exist: try again with new names.
    /// Throws starling::error at the second failure in a row with the database up; one may be an outage just over.
    bool submit(const std::filesystem::path& inputs) {
        namespace fs = std::filesystem;
        const std::set<fs::path> files{fs::directory_iterator(inputs), fs::directory_iterator()};
        // `create_work` copies a file from the top of the download folder to its place below.
        std::string list;
        for (const fs::path& file : files) {
            const std::string name = file.filename().string();
            fs::copy_file(file, download_ / name);
            list += concat("--wu_name ", name, " ", name, "\n");
        }
        support::write_file(state_folder_ / "list", list);
        const auto failure =
            run_command(project_, concat(command_, " --stdin <", shell_quoted((state_folder_ / "list").string())));
        for (const fs::path& file : files) fs::remove(download_ / file.filename());

        const auto outage = failure ? connect_database(project_config(project_), state_folder_) : std::nullopt;
        outage_ = outage.has_value();
        if (outage) support::say("the project's database does not answer; waiting for it: ", *outage);
        failures_ = failure && !outage ? failures_ + 1 : 0;
        if (failure && failures_ == 2) throw error(concat("asyncopt::boinc_project: this failed: ", *failure));
        return !failure;
    }

private:
    using clock = std::chrono::steady_clock;

    std::filesystem::path project_;
    std::filesystem::path state_folder_;
    std::filesystem::path download_;
    std::string command_;
    bool outage_ = false;
    clock::time_point next_try_;
    int failures_ = 0;
};

} // namespace starling::asyncopt::detail::boinc
