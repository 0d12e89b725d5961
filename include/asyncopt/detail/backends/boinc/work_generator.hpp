#pragma once

#include <asyncopt/detail/backends/boinc/assimilator.hpp>
#include <asyncopt/detail/backends/boinc/project_config.hpp>
#include <asyncopt/detail/backends/boinc/submitter.hpp>
#include <asyncopt/detail/backends/boinc/templates.hpp>
#include <asyncopt/detail/backends/boinc/work_unit.hpp>
#include <asyncopt/detail/backends/remote/text_source.hpp>
#include <asyncopt/job.hpp>
#include <starling/error.hpp>
#include <starling/support/file_lock.hpp>
#include <starling/support/notes.hpp>
#include <starling/support/small_file.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail::boinc {

namespace fs = std::filesystem;

/// The work generator: keeps a BOINC project supplied with work units, and tells a search what the assimilator has
/// filed.
///
/// Its state folder has `sent`, with a copy of each unit that is out, and `inbox`. A result is removed only once the
/// source, and so its journal, has it.
template <class Settings>
class work_generator {
public:
    work_generator(const Settings& settings, text_source& source)
        : settings_(&settings), source_(&source), project_(fs::absolute(settings.folder)),
          state_folder_(make_state_folder(project_, settings.app)),
          lock_(state_folder_ / "lock", support::file_lock::manner::try_once),
          problem_(work_unit::problem_of(settings.name, source.space())),
          submitter_(project_, state_folder_,
                     create_work_command(settings.app, settings.deadline, settings.create_work)) {
        if (!lock_.held())
            throw file_error(
                concat(state_folder_.string(), ": another run is using this application; wait for it to end"));
        source.declare_isolated(); // the client gives each unit a slot of its own
        source.name_workers([](worker_id host) { return concat("host ", host); });
        install_templates(project_, settings.app);
        install_assimilator(project_, settings.app);
        check_assimilator_daemon(project_config(project_), settings.app);
    }

    void run() {
        resume();
        while (true) {
            read_inbox();
            if (source_->done()) return;
            expire();
            if (!succeeded_ && failed_in_a_row_ >= 20 + settings_->units)
                throw error(concat(failed_in_a_row_, failed_units_text));
            if (submitter_.ready()) submit_units();
            std::this_thread::sleep_for(std::chrono::milliseconds(250));
        }
    }

private:
    static constexpr std::string_view failed_units_text =
        " work units in a row have failed; see their error output on the project's pages";

    struct sent_unit {
        std::vector<std::optional<std::uint64_t>> jobs; ///< by line; empty if it is no longer wanted
        fs::file_time_type sent = fs::file_time_type::clock::now();
    };

    static fs::path make_state_folder(const fs::path& project, const std::string& app) {
        if (!fs::exists(project / "bin" / "create_work"))
            throw file_error(
                concat(project.string(), ": this is no BOINC project's folder, since it has no bin/create_work"));
        fs::path state_folder = project / "starling" / app;
        for (const char* name : {"sent", "inbox"}) fs::create_directories(state_folder / name);
        return state_folder;
    }

    /// The jobs that were in flight are sent again only if no unit that is out has them.
    void resume() {
        std::map<std::string, std::uint64_t> open;
        for (std::int64_t left = source_->status().in_flight; left > 0; --left) {
            if (auto job = source_->try_ask(anonymous)) open.emplace(std::move(job->text), job->id);
        }
        for (const fs::directory_entry& file : fs::directory_iterator(state_folder_ / "sent")) {
            const work_unit copy = work_unit::read(support::read_file(file, longest_input));
            sent_unit out{.jobs = {}, .sent = file.last_write_time()};
            for (const std::string& line : copy.lines) {
                const auto found = copy.problem == problem_ ? open.extract(line) : decltype(open)::node_type{};
                out.jobs.push_back(found ? std::optional(found.mapped()) : std::nullopt);
            }
            if (std::ranges::count(out.jobs, std::optional<std::uint64_t>{}) < std::ssize(out.jobs)) {
                sent_units_.emplace(file.path().filename().string(), std::move(out));
            } else {
                fs::remove(file);
            }
        }
        for (auto& [text, id] : open) unsent_.push_back({id, text});
    }

    /// The inbox's files are named UNIT.HOST; or UNIT.lost if the server gave it up, or UNIT.missing if it has no
    /// output.
    void read_inbox() {
        for (const fs::directory_entry& file : fs::directory_iterator(state_folder_ / "inbox")) {
            const std::string name = file.path().stem().string();
            if (name.starts_with('.')) continue;
            if (const auto found = sent_units_.find(name); found != sent_units_.end()) {
                const std::string ending = file.path().extension().string();
                if (ending == ".missing")
                    support::note("dropped ", name, ": its output file is missing on the server, or unreadable");
                const auto host =
                    support::parse_number<worker_id>(std::string_view(ending).substr(ending.empty() ? 0 : 1));
                close(found, host ? results_in(file) : std::vector<std::string>{}, host.value_or(anonymous));
            }
            fs::remove(file);
        }
    }

    [[nodiscard]] std::vector<std::string> results_in(const fs::path& file) const {
        try {
            work_unit output = work_unit::read(support::read_file(file, longest_output));
            support::require(output.problem == problem_, "it is for another problem");
            return std::move(output.lines);
        } catch (const error& why) {
            support::note("dropped ", file.filename().string(), ": ", support::printable(why.what()));
            return {};
        }
    }

    /// A job with no readable result, or with that of a host that is shut out, is given up.
    auto close(typename std::map<std::string, sent_unit>::iterator out, const std::vector<std::string>& results,
               worker_id host) {
        for (std::size_t line = 0; line < out->second.jobs.size(); ++line) {
            const std::optional<std::uint64_t> id = out->second.jobs[line];
            if (id && (line >= results.size() || source_->tell(*id, results[line], host) != receipt::accepted))
                source_->abandon(*id);
        }
        failed_in_a_row_ = results.empty() ? failed_in_a_row_ + 1 : 0;
        succeeded_ = succeeded_ || !results.empty();
        if (failed_in_a_row_ == 20) support::note(failed_in_a_row_, failed_units_text);
        fs::remove(state_folder_ / "sent" / out->first);
        return sent_units_.erase(out);
    }

    /// Gives up the units that have been out for 3 deadlines. Until then the server sends a late unit to another host
    /// by itself.
    void expire() {
        const auto now = fs::file_time_type::clock::now();
        for (auto next = sent_units_.begin(); next != sent_units_.end();)
            next = now - next->second.sent > 3 * settings_->deadline ? close(next, {}, anonymous) : std::next(next);
    }

    /// Asks for jobs, and submits them as units until `units` are out.
    void submit_units() {
        const auto size = static_cast<std::size_t>(settings_->jobs_per_unit);
        const auto free_units =
            static_cast<std::size_t>(std::clamp<std::int64_t>(settings_->units - std::ssize(sent_units_), 0, 1000));
        while (unsent_.size() < free_units * size) {
            std::optional<text_job> job = source_->try_ask(anonymous);
            if (!job) break;
            unsent_.push_back(std::move(*job));
        }
        if (unsent_.empty()) return;
        // The inputs wait here until their units exist.
        const fs::path inputs = state_folder_ / "inputs";
        fs::remove_all(inputs);
        fs::create_directory(inputs);
        std::map<std::string, sent_unit> new_units;
        for (std::size_t first = 0; first < unsent_.size(); first += size) {
            const std::string name =
                concat(settings_->app, "_", std::chrono::system_clock::now().time_since_epoch().count(), "_",
                       unsent_[first].id);
            work_unit input{problem_};
            for (std::size_t i = first; i < std::min(unsent_.size(), first + size); ++i) {
                input.lines.push_back(unsent_[i].text);
                new_units[name].jobs.emplace_back(unsent_[i].id);
            }
            support::write_file(inputs / name, input.write());
        }
        if (!submitter_.submit(inputs)) return;
        for (const auto& [name, made] : new_units) fs::rename(inputs / name, state_folder_ / "sent" / name);
        sent_units_.merge(new_units);
        unsent_.clear();
    }

    const Settings* settings_;
    text_source* source_;
    fs::path project_;
    fs::path state_folder_;
    support::file_lock lock_;
    std::string problem_;
    submitter submitter_;
    std::map<std::string, sent_unit> sent_units_; ///< by the unit's name
    std::vector<text_job> unsent_;
    std::int64_t failed_in_a_row_ = 0;
    bool succeeded_ = false;
};

} // namespace starling::asyncopt::detail::boinc
