#pragma once

#include <asyncopt/detail/backends/boinc/local_stderr.hpp>
#include <asyncopt/detail/backends/boinc/work_unit.hpp>
#include <asyncopt/detail/backends/remote/text_fitness.hpp>
#include <asyncopt/detail/journal/point_cells.hpp>
#include <asyncopt/detail/journal/row.hpp>
#include <asyncopt/detail/journal/text_cell.hpp>
#include <asyncopt/spaces/space.hpp>
#include <starling/error.hpp>
#include <starling/support/notes.hpp>
#include <starling/support/require.hpp>
#include <starling/support/small_file.hpp>
#include <starling/support/text.hpp>

#include <boinc/boinc_api.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <string>
#include <string_view>

namespace starling::asyncopt {

/// A work unit under way. A long fitness uses it to show its progress, and to go on after the client has stopped it.
class boinc_task {
public:
    /// Of the present evaluation, from 0 to 1.
    void progress(double share) const {
        boinc_fraction_done((static_cast<double>(done_.lines.size()) + std::clamp(share, 0.0, 1.0)) /
                            static_cast<double>(jobs_));
    }

    /// Whether the volunteer's preferences ask for a checkpoint now. If so, call `save` at once.
    [[nodiscard]] bool checkpoint_due() const { return boinc_time_to_checkpoint() != 0; }

    /// Stores any text as the present evaluation's state, with the results so far.
    void save(std::string_view state) const {
        detail::boinc::work_unit stored = done_;
        stored.lines.push_back(support::concat("state ", detail::text_cell(state)));
        support::write_file(checkpoint_file, stored.write());
        boinc_checkpoint_completed();
    }

    /// What the present evaluation had saved when it was stopped; empty if it starts anew.
    [[nodiscard]] const std::string& restored() const { return restored_; }

    /// The whole of an application's `main`: evaluates the unit's jobs, and ends the process as the client expects.
    /// `name` is the `boinc_project`'s. A unit of another name or space fails, with the reason in its error output.
    /// What the fitness prints to standard error stays on its host, in the slot's `stderr_local.txt`.
    template <class Fitness, search_space Space>
    // NOLINTNEXTLINE(cppcoreguidelines-missing-std-forward)
    [[noreturn]] void run(Fitness&& fitness, const Space& space, std::string_view name = {}) {
        int status = boinc_init();
        try {
            detail::boinc::keep_stderr_local();
            std::mutex making;
            if (status == 0)
                work_through(detail::text_fitness(fitness, space, {}, 0, making),
                             detail::boinc::work_unit::problem_of(name, detail::describe(space)));
        } catch (const error& problem) {
            report(problem.what());
            status = 1;
        } catch (const std::exception& problem) {
            support::say(problem.what());
            report(support::concat("an exception ended the application; its text is in the host's ",
                                   detail::boinc::local_stderr));
            status = 1;
        }
        std::_Exit(boinc_finish(status)); // it does not return
    }

private:
    static constexpr const char* checkpoint_file = "starling_checkpoint";

    static void report(std::string_view text) {
        std::ofstream(detail::boinc::reported_stderr, std::ios::app) << "starling: " << text << '\n';
    }

    static std::string resolved(const char* logical_name) {
        std::string path;
        boinc_resolve_filename_s(logical_name, path);
        return path;
    }

    void work_through(const detail::text_work& work, const std::string& problem) {
        using detail::boinc::work_unit;
        const work_unit input = work_unit::read(support::read_file(resolved("in"), detail::boinc::longest_input));
        support::require(input.problem == problem,
                         "the work unit is for another problem: ", detail::read_text_cell(input.problem).substr(0, 400),
                         ". This application's is ", detail::read_text_cell(problem).substr(0, 400));
        jobs_ = input.lines.size();
        done_ = {problem};
        if (std::filesystem::exists(checkpoint_file))
            done_ = work_unit::read(support::read_file(checkpoint_file, detail::boinc::longest_input));
        if (!done_.lines.empty() && done_.lines.back().starts_with("state ")) {
            restored_ = detail::read_text_cell(std::string_view(done_.lines.back()).substr(6));
            done_.lines.pop_back();
        }
        while (done_.lines.size() < jobs_) {
            progress(0);
            done_.lines.push_back(work(input.lines[done_.lines.size()]).value_or("failed stopped"));
            restored_.clear();
            if (checkpoint_due()) save({});
        }
        support::write_file(resolved("out"), done_.write());
        std::filesystem::remove(checkpoint_file);
    }

    detail::boinc::work_unit done_;
    std::string restored_;
    std::size_t jobs_ = 1;
};

} // namespace starling::asyncopt
