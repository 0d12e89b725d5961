#pragma once

#include <asyncopt/detail/run/evaluator.hpp>
#include <asyncopt/detail/run/progress_report.hpp>
#include <asyncopt/detail/run/run_request.hpp>
#include <asyncopt/detail/run/watchdog.hpp>
#include <asyncopt/detail/search/best_mark.hpp>
#include <asyncopt/detail/search/search_notes.hpp>
#include <asyncopt/evaluation.hpp>
#include <asyncopt/fitness_error.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/journal.hpp>
#include <asyncopt/options.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/result.hpp>
#include <asyncopt/search_options.hpp>
#include <asyncopt/spaces/space.hpp>
#include <asyncopt/stop_reason.hpp>
#include <asyncopt/validators/validator.hpp>
#include <starling/support/alarm_clock.hpp>
#include <starling/support/notes.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// A request's search as a job source, with all that needs a clock or the outside world: the journal, the time limit,
/// the stop token, the watchdog, the observer, the history, the notes and the progress line. A back end makes one,
/// drives it until it is done, and calls `finish`.
template <class Request>
class run_controller {
    using journal_type =
        journal<typename Request::space_type, typename Request::updater_type, typename Request::validator_type>;

public:
    using genome = typename Request::genome;
    using job_type = typename journal_type::job_type;
    using result_type = std::optional<outcome>; ///< empty if the evaluation was called off

    /// Starts or resumes the search. Both arguments must outlive it. `stop_replay` is for the journal.
    run_controller(const Request& request, const options& settings, const std::stop_token& stop_replay = {})
        : journal_(settings.journal, *request.space, *request.updater, *request.validator, limits_of(request, settings),
                   settings.history ? &history_ : nullptr, stop_replay),
          request_(&request), settings_(&settings), forward_stop_(settings.stop, stop_forwarder{halt_}),
          guard_(halt_.get_token(), hang_floor(settings.timeout, settings.hang_after)) {
        for (const std::string& note : journal_.notes()) support::note(note);
        state().exclusive = true;
        if (search_->best()) guard_.note_success(journal_.slowest_);
        if (settings.max_time) deadline_.emplace(alarms_, *settings.max_time, halt_);
        if constexpr (std::same_as<genome, Eigen::VectorXd>) {
            for (const coordinates& start : settings.starts) suggest(start.vector());
        } else {
            require(settings.starts.empty(), request.call,
                    ": starts holds vectors, which this space does not search; use search::suggest");
        }
        if (!settings.from.empty()) take_up_old_results();
        if (!settings.progress) return;
        if (resumed_ > 0) support::say("resumed after ", resumed_, " evaluations");
        progress_.emplace(search_->space(), settings.max_evaluations, [this] { return seconds(); });
        publish(true);
    }

    [[nodiscard]] const options& settings() const { return *settings_; }

    /// For the evaluators of this process.
    [[nodiscard]] evaluation_limits limits() { return {&guard_, settings_->timeout, &alarms_}; }

    void suggest(const genome& x) { journal_.suggest(x); }
    [[nodiscard]] const auto& space() const { return search_->space(); }
    [[nodiscard]] const auto& search() const { return *search_; }
    void set_pool_size(std::int64_t workers) { journal_.set_pool_size(workers); }
    [[nodiscard]] bool shut_out(worker_id worker) const { return journal_.shut_out(worker); }

    void name_workers(search_notes::namer names) { state().notes.name_workers(std::move(names)); }

    [[nodiscard]] std::vector<worker_id> broken() const { return search_->state_.failures.known_down(); }

    /// Whether the next job for a queue is the probe of a broken worker.
    [[nodiscard]] bool recovery_due() const {
        const auto& s = search_->state_;
        return s.failures.down() > 0 && s.failures.due_recovery(anonymous, s.all_down());
    }

    /// The best as a job for another process, and how far its result there may differ. There is a best.
    [[nodiscard]] std::pair<job_type, double> best_as_job() const {
        const auto& s = search_->state_;
        const auto& best = s.proposer.incumbents().back();
        return {{s.next_id, s.proposer.point_of(best.point), s.proposer.seed_of(s.next_id), best.point.site},
                s.repeats.tolerance(best.judged)};
    }

    /// No two jobs can share files or state, so a repeat need not wait to be alone.
    void declare_isolated() { state().exclusive = false; }

    /// A run that had finished is not to wait for a worker to repeat its best.
    void accept_if_finished() {
        if (!state().finished || search_->done()) return;
        state().repeats.waive();
        support::note("this run had finished, and its best is not evaluated again");
    }

    /// Signalled when the run is ending, for whatever reason.
    [[nodiscard]] const std::stop_source& halt() const { return halt_; }
    [[nodiscard]] bool done() const { return search_->done() || halt_.stop_requested(); }

    std::optional<job_type> try_ask(worker_id worker) {
        std::optional<job_type> job = journal_.try_ask(worker);
        if (request_->observer && job) out_.emplace(job->id, job->x);
        return job;
    }

    void recycle(genome x) { state().spare = std::move(x); }

    void abandon(std::uint64_t id) {
        journal_.abandon(id);
        out_.erase(id);
        react();
    }

    receipt tell(std::uint64_t id, const result_type& told, worker_id worker) {
        if (!told) { // if the whole run is stopping, the job stays open for the next sitting
            if (!halt_.stop_requested()) abandon(id);
            return receipt::accepted;
        }
        if (const auto refused = search_->board().mismatch(*told)) [[unlikely]]
            return accept(id, *refused, worker);
        return accept(id, *told, worker);
    }

    receipt accept(std::uint64_t id, const outcome& told, worker_id worker) {
        const auto& best = search_->best();
        const bool watched = request_->observer || settings_->history || progress_;
        const auto before = watched ? mark_of(best) : std::nullopt;
        const std::int64_t counted = journal_.replayer_.counted();
        if (told.failed()) state().max_outage = max_outage();
        const receipt answer = journal_.tell(id, told, worker);
        const bool improved = watched && best && mark_of(best) != before;
        if (improved && settings_->history) {
            const std::int64_t least = history_.empty() ? 0 : history_.back().evaluations;
            history_.push_back({std::max(least, search_->evaluations()), seconds(), best->value, best->violation});
        }
        if (progress_) publish(mark_of(best) != before);
        if (request_->observer) {
            const auto asked = answer == receipt::accepted ? out_.extract(id) : typename decltype(out_)::node_type{};
            if (asked && journal_.replayer_.counted() > counted)
                request_->observer(
                    evaluation<genome>{search_->evaluations(), id, worker, asked.mapped(), told, best, improved});
        }
        react();
        return answer;
    }

    /// Throws fitness_error if results contradict each other, or nothing has worked since the run was resumed.
    result<genome> finish() {
        const std::string_view call = request_->call;
        progress_.reset();
        result<genome> r{search_->best().value_or(solution<genome>{})};
        r.evaluations = search_->evaluations();
        r.failures = search_->failures();
        r.first_failure = search_->first_failure();
        const stop_reason outside = settings_->stop.stop_requested() ? stop_reason::requested : stop_reason::time;
        r.reason = search_->reason().value_or(outside);
        if (r.reason == stop_reason::inconsistent) throw fitness_error(concat(call, ": ", search_->explanation()));
        if (r.reason == stop_reason::outage && r.evaluations <= resumed_) {
            throw fitness_error(concat(call, ": all evaluations since the journal was resumed failed, at no cost in ",
                                       "budget; the last: ", search_->explanation()));
        }
        if (r.reason == stop_reason::outage)
            support::note("the run stops, since the fitness has not recovered: ", search_->explanation());
        r.seconds = seconds();
        r.history = std::move(history_);
        r.audit = search_->audit();
        r.resumed = resumed_;
        r.confirmed = search_->confirmed();
        r.noisy = search_->noisy();
        r.jitter = search_->jitter();
        r.excused = search_->excused();
        r.at_bounds = at_bounds(space(), r.x);
        r.fit = search_->fit();
        r.front = search_->front();
        r.taken_up = taken_up_;
        r.left_out = std::ssize(settings_->from) - taken_up_;
        return r;
    }

private:
    struct stop_forwarder {
        std::stop_source source;
        void operator()() { source.request_stop(); }
    };

    static search_options limits_of(const Request& request, const options& settings) {
        check(request.call, settings);
        if (settings.starts.empty()) require_bounded(request.call, *request.space);
        return {.max_evaluations = settings.max_evaluations,
                .target = settings.target,
                .seed = settings.seed,
                .stall_evaluations = settings.stall_evaluations,
                .max_initial_failures = settings.max_initial_failures,
                .noisy = settings.noisy,
                .maximize = request.maximize,
                .max_in_flight = std::numeric_limits<std::int64_t>::max()}; // none is lost unseen
    }

    void take_up_old_results() {
        if constexpr (std::same_as<typename Request::space_type, box>) {
            for (const old_result& old : settings_->from) taken_up_ += journal_.take_up(old) ? 1 : 0;
            if (const std::int64_t rest = std::ssize(settings_->from) - taken_up_; rest > 0)
                support::note(rest, " of ", settings_->from.size(),
                              " old results lie outside the space or are incomplete, and are left out");
        } else {
            support::refuse(request_->call, ": old results can be taken up only in a box");
        }
    }

    auto& state() { return journal_.live().state_; }

    [[nodiscard]] double seconds() const {
        return earlier_seconds_ + std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    }

    [[nodiscard]] double max_outage() const {
        if (settings_->max_outage) return settings_->max_outage->count();
        const double worked = seconds() - earlier_seconds_ - journal_.search().state_.failures.waited();
        return std::clamp(worked, 60.0, 3600.0);
    }

    /// Evaluations under way are called off once the run is ending, unless they are within the budget, or one may yet
    /// give a first best.
    void react() {
        if (state().notes.has_notes()) [[unlikely]] {
            for (const std::string& note : journal_.take_notes()) support::note(note);
        }
        if (!ending_ && state().routine()) [[likely]]
            return;
        const std::optional<stop_reason> met = state().rule();
        const bool early = met && met != stop_reason::budget && search_->best();
        if (std::exchange(ending_, early) != early && early) guard_.call_off(state().next_id);
        const std::optional<stop_reason> reason = search_->reason();
        if (reason && (reason != met || early || state().budgeted_jobs() == 0)) halt_.request_stop();
    }

    void publish(bool best_changed) {
        // NOLINTBEGIN(bugprone-unchecked-optional-access)
        progress_->show_counts(search_->evaluations(), search_->failures(), state().all_down());
        if (best_changed) progress_->show_best(search_->best());
        // NOLINTEND(bugprone-unchecked-optional-access)
    }

    std::vector<improvement> history_;
    journal_type journal_;
    const typename journal_type::search_type* search_ = &journal_.search();
    std::int64_t resumed_ = search_->evaluations();
    std::int64_t taken_up_ = 0;
    double earlier_seconds_ = journal_.seconds();
    const Request* request_;
    const options* settings_;
    support::alarm_clock alarms_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::stop_source halt_;
    std::stop_callback<stop_forwarder> forward_stop_;
    watchdog guard_;
    std::optional<support::alarm_clock::alarm> deadline_;
    std::map<std::uint64_t, genome> out_; ///< the points of the jobs in flight, for the observer
    bool ending_ = state().rule().has_value();
    /// Last, since its thread reads the members above.
    std::optional<progress_report<typename journal_type::search_type::space_type>> progress_;
};

} // namespace starling::asyncopt::detail
