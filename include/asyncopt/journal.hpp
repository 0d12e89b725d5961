#pragma once

#include <asyncopt/detail/journal/job_durations.hpp>
#include <asyncopt/detail/journal/point_cells.hpp>
#include <asyncopt/detail/journal/reader.hpp>
#include <asyncopt/detail/journal/replayer.hpp>
#include <asyncopt/detail/journal/row.hpp>
#include <asyncopt/detail/journal/settings.hpp>
#include <asyncopt/detail/journal/writer.hpp>
#include <asyncopt/detail/search/best_mark.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/journal_file.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/result.hpp>
#include <asyncopt/search.hpp>
#include <asyncopt/search_options.hpp>
#include <asyncopt/spaces/space.hpp>
#include <asyncopt/stop_reason.hpp>
#include <asyncopt/validators/validator.hpp>
#include <starling/error.hpp>
#include <starling/support/text.hpp>

#include <chrono>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::asyncopt {

namespace detail {

struct replay_stopped : stopped_error {
    replay_stopped() : stopped_error("asyncopt::journal: stopped by its token") {}
};

} // namespace detail

/// A search whose every call is appended to a file before it returns. Made again on that file, it goes on where it
/// stopped, and first hands out the jobs that were in flight. It is a job source, so any executor can run it.
///
/// The limits in the options may differ from the recorded ones, and so may the policies. Throws file_error, leaving
/// the file as it is, if that is damaged, in use or of another problem; and from any call if it cannot be written.
template <search_space Space, class Updater, validator Validator = no_validator>
class journal {
public:
    using search_type = asyncopt::search<Space, Updater, Validator>;
    using genome_type = typename Space::genome_type;
    using job_type = job<genome_type>;
    using result_type = outcome;

    journal(const journal_file& file, const Space& space, const Updater& updater, const search_options& options)
        : journal(file, space, updater, Validator{}, options) {}

    /// `stop` ends a long replay with a stopped_error.
    journal(const journal_file& file, const Space& space, const Updater& updater, const Validator& validator,
            const search_options& options, const std::stop_token& stop = {})
        : journal(file, space, updater, validator, options, nullptr, stop) {}

    /// For `best()` and the counts.
    [[nodiscard]] const search_type& search() const { return *search_; } // NOLINT(*-unchecked-optional-access)

    /// What a user should know of the resumption: a torn line, or results that could not be replayed.
    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

    /// As `search::take_notes`.
    std::vector<std::string> take_notes() { return live().take_notes(); }

    [[nodiscard]] const Space& space() const { return search().space(); }
    [[nodiscard]] const search_options& options() const { return search().options(); }
    [[nodiscard]] bool done() const { return search().done(); }
    [[nodiscard]] bool shut_out(worker_id worker) const { return search().shut_out(worker); }

    /// Does nothing for a point that was suggested before the run was resumed.
    void suggest(const genome_type& x) {
        if (writer_ && replayer_.was_suggested(cells_of(x))) return;
        live().suggest(x);
        if (!writer_) return;
        add({.event = entry::suggest, .x = cells_});
        flush();
    }

    /// As `search::take_up`. One that was taken up before the run was resumed is not added again.
    bool take_up(const old_result& old)
        requires std::same_as<Space, box>
    {
        const std::optional<genome_type> x = replayer_.admitted(old.x);
        if (!x || old.result.failed()) return false;
        if (writer_ && replayer_.was_taken_up(cells_of(*x), old.result.value())) return true;
        live().take_up({*x, old.result});
        if (!writer_) return true;
        add({.event = entry::old,
             .value = old.result.value(),
             .constraints = detail::constraints_cell(old.result),
             .x = cells_});
        flush();
        return true;
    }

    void set_pool_size(std::int64_t workers) {
        live().set_pool_size(workers);
        if (writer_) add({.event = entry::pool, .value = static_cast<double>(workers)});
    }

    job_type ask(worker_id worker = anonymous) {
        if (auto job = resend_unfinished(worker)) return std::move(*job);
        job_type job = live().ask(worker);
        if (writer_) record(entry::ask, job, worker);
        return job;
    }

    std::optional<job_type> try_ask(worker_id worker = anonymous) {
        return writer_ ? try_ask_recorded(worker) : live().try_ask(worker);
    }

    receipt tell(std::uint64_t id, const outcome& result, worker_id worker = anonymous) {
        return writer_ ? tell_recorded(id, result, worker) : live().tell(id, result, worker);
    }

    bool abandon(std::uint64_t id) {
        if (!live().abandon(id)) return false;
        if (writer_) {
            add({.event = entry::abandon, .job = id});
            flush();
        }
        return true;
    }

private:
    template <class>
    friend class detail::run_controller;

    using entry = detail::entry;
    static constexpr std::size_t longest_cause = 10'000;

    /// `history`, unless null, gets the recorded improvements.
    journal(const journal_file& file, const Space& space, const Updater& updater, const Validator& validator,
            const search_options& options, std::vector<improvement>* history, const std::stop_token& stop)
        : search_(std::in_place, space, updater, validator, options), replayer_(live()) {
        if (file.path.empty()) return;
        const auto problem =
            detail::problem_notes(file.name, detail::describe(space), options, !std::same_as<Validator, no_validator>);
        std::string limits = detail::limits_note(options);
        detail::journal_writer& writer = writer_.emplace(file.path);
        no_point_ = replayer_.cells().blank();
        writer.add_header(replayer_.cells().header());
        add_format();
        for (const std::string& note : problem) add_note(entry::problem, note);
        add_note(entry::limits, limits);
        if (!writer.holds_only_a_start()) {
            detail::journal_reader reader(file.path);
            for (const std::string& note : problem)
                detail::require_same_problem(reader, opening_note(reader, entry::problem), note);
            // The first budget has steered the search.
            limits = opening_note(reader, entry::limits);
            if (limits != detail::limits_note(options))
                reader.at_line(
                    [&] { search_.emplace(space, updater, validator, detail::with_limits(options, limits)); });
            replay(reader, file, limits, history, stop);
            writer.continue_at(reader.end());
            if (reader.version() < detail::journal_version) add_format();
        }
        start_ = std::chrono::steady_clock::now();
        start_sitting(options, limits);
    }

    [[gnu::noinline]] std::optional<job_type> try_ask_recorded(worker_id worker) {
        if (!unfinished_.empty() && !done()) {
            if (auto job = resend_unfinished(worker)) return job;
        }
        std::optional<job_type> job = live().try_ask(worker);
        if (job) record(entry::ask, *job, worker);
        return job;
    }

    [[gnu::noinline]] receipt tell_recorded(std::uint64_t id, const outcome& given, worker_id worker) {
        const outcome result = replayer_.mismatch(given).value_or(given);
        auto open = replayer_.find(id);
        const std::int64_t counted = replayer_.counted();
        const receipt answer = open ? live().tell(id, result, worker) : replayer_.tell_late(id, result, worker, open);
        const std::string constraints = detail::constraints_cell(result);
        const std::string cause = detail::text_cell(result.cause().substr(0, longest_cause));
        const entry accepted = replayer_.counted() > counted ? entry::tell : entry::uncounted;
        add({.event = answer == receipt::accepted ? accepted : entry::ignored,
             .job = id,
             .checks = open ? open->checks : std::nullopt,
             .worker = worker,
             .value = result.failed() ? std::nan("") : result.value(),
             .constraints = constraints,
             .note = cause,
             .x = open ? cells_of(open->job.x) : std::string_view()});
        add_changes();
        flush();
        return answer;
    }

    search_type& live() { return *search_; } // NOLINT(bugprone-unchecked-optional-access)
    void flush() { writer_->flush(); }       // NOLINT(bugprone-unchecked-optional-access)

    /// The time that the run has taken, in all its sittings.
    [[nodiscard]] double seconds() const {
        if (!start_) return 0;
        return earlier_seconds_ + std::chrono::duration<double>(std::chrono::steady_clock::now() - *start_).count();
    }

    static std::string opening_note(detail::journal_reader& reader, entry event) {
        const auto row = reader.next();
        if (!row || row->event != event) reader.fail("it ends within its settings, and holds no result; delete it");
        return row->text();
    }

    void replay(detail::journal_reader& reader, const journal_file& file, std::string& limits,
                std::vector<improvement>* history, const std::stop_token& stop) {
        detail::job_durations durations;
        // A short replay is finished, so that a run which is stopped at once still reports its best.
        const auto patience = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
        while (const auto row = reader.next()) {
            if (stop.stop_requested() && std::chrono::steady_clock::now() > patience) throw detail::replay_stopped{};
            reader.at_line([&] {
                replayer_.play(*row, reader.version());
                durations.add(*row);
                if (row->event == entry::limits) limits = row->text();
                if (row->event != entry::best) return;
                const double violation = row->result().violation();
                recorded_best_ = detail::mark_of(row->value, violation);
                if (history != nullptr)
                    history->push_back({search().evaluations(), row->seconds, row->value, violation});
            });
            earlier_seconds_ = row->seconds;
        }
        replayer_.catch_up();
        slowest_ = durations.longest();
        recorded_refunds_ = replayer_.recorded_refunds();
        recorded_noise_ = search().noisy();
        if (!reader.torn_note().empty()) notes_.push_back(reader.torn_note());
        if (replayer_.adopted() == 0) return;
        notes_.push_back(support::concat(
            file.path.string(), ": it was written with another updater, validator, release or processor, so ",
            replayer_.adopted(), " results were adopted instead of replayed; none is lost"));
    }

    void start_sitting(const search_options& options, const std::string& recorded_limits) {
        const std::vector<std::uint64_t> ids = replayer_.start_sitting(detail::journal_version);
        unfinished_.assign(ids.begin(), ids.end());
        add({.event = entry::start});
        const std::string limits = detail::limits_note(options);
        if (limits != recorded_limits) {
            replayer_.set_limits(options);
            add_note(entry::limits, limits);
        }
        add_changes();
    }

    /// A job that was in flight when the run stopped.
    std::optional<job_type> resend_unfinished(worker_id worker) {
        while (!unfinished_.empty() && !search().record_of(worker).shut_out) {
            auto open = replayer_.find(unfinished_.front());
            unfinished_.pop_front();
            if (!open) continue;
            if (replayer_.can_repeat(*open, worker)) {
                record(entry::again, open->job, worker);
                return std::move(open->job);
            }
            abandon(open->job.id);
        }
        return std::nullopt;
    }

    const std::string& cells_of(const genome_type& x) {
        replayer_.cells().write(x, cells_);
        return cells_;
    }

    void record(entry event, const job_type& job, worker_id worker) {
        add({.event = event,
             .job = job.id,
             .checks = replayer_.checks(job.id),
             .worker = worker,
             .note = detail::purpose_notes.at(static_cast<std::size_t>(job.purpose)),
             .x = cells_of(job.x)});
        flush();
    }

    void add(detail::journal_row row) {
        row.seconds = seconds();
        if (row.x.empty()) row.x = no_point_;
        writer_->add(row); // NOLINT(bugprone-unchecked-optional-access)
    }

    void add_note(entry event, std::string_view note) { add({.event = event, .note = detail::text_cell(note)}); }

    void add_format() { add_note(entry::format, support::concat(detail::journal_magic, detail::journal_version)); }

    /// What a reader could not tell from the results without replaying them.
    void add_changes() {
        if (const auto refunds = replayer_.refunded() - std::exchange(recorded_refunds_, replayer_.refunded());
            refunds > 0)
            add({.event = entry::excused, .value = static_cast<double>(refunds)});
        if (std::exchange(recorded_noise_, search().noisy()) != search().noisy()) add({.event = entry::noise});
        if (search().reason() == stop_reason::inconsistent && !std::exchange(recorded_contradiction_, true))
            add_note(entry::contradiction, search().explanation());
        const auto& best = search().best();
        if (!best) return;
        if (std::exchange(recorded_best_, detail::mark_of(best)) != detail::mark_of(best)) {
            add({.event = entry::best,
                 .value = best->value,
                 .constraints = best->violation > 0 ? support::to_text(best->violation) : "",
                 .note = best->samples > 1 ? support::concat("mean of ", best->samples) : "",
                 .x = cells_of(best->x)});
            recorded_end_ = false;
        }
        if (done() && !std::exchange(recorded_end_, true)) add_findings(best->x);
    }

    void add_findings(const genome_type& best) {
        if (const auto names = detail::at_bounds(space(), best); !names.empty())
            add_note(entry::bounds, support::comma_list(names));
        if (const auto fit = search().fit()) {
            std::string errors;
            for (const double error : fit->standard_errors)
                errors += std::isnan(error) ? "," : support::concat(error, ",");
            errors.pop_back();
            add({.event = entry::fit, .note = fit->converged ? "converged" : "not converged", .x = errors});
        }
    }

    std::optional<search_type> search_; ///< never empty
    detail::replayer<search_type> replayer_;
    std::optional<detail::journal_writer> writer_;
    std::deque<std::uint64_t> unfinished_;
    std::vector<std::string> notes_;
    std::string cells_;
    std::string no_point_;
    detail::best_mark recorded_best_;
    std::int64_t recorded_refunds_ = 0;
    bool recorded_noise_ = search().noisy();
    bool recorded_contradiction_ = false;
    bool recorded_end_ = false;
    double slowest_ = 0; ///< the seconds of the longest job that has succeeded in earlier sittings
    std::optional<std::chrono::steady_clock::time_point> start_;
    double earlier_seconds_ = 0;
};

} // namespace starling::asyncopt
