#pragma once

#include <asyncopt/detail/alarm_clock.hpp>
#include <asyncopt/detail/best_mark.hpp>
#include <asyncopt/evaluation.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/options.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/result.hpp>
#include <asyncopt/search_options.hpp>
#include <asyncopt/spaces/space.hpp>
#include <asyncopt/stop_reason.hpp>
#include <asyncopt/validators/validator.hpp>
#include <starling/detail/progress_line.hpp>
#include <starling/detail/say.hpp>
#include <starling/detail/text.hpp>

#include <atomic>
#include <charconv>
#include <chrono>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

struct no_observer {};

/// A search as a job source, with all that needs a clock or the outside world: the journal, the time limit, the stop
/// token, the observer, the history and the progress line.
template <class Journal, class Observer>
class monitor {
    using genome = typename Journal::genome_type;
    static constexpr bool observed = !std::same_as<Observer, no_observer>;

public:
    using job_type = typename Journal::job_type;
    using result_type = std::optional<outcome>; ///< empty if the evaluation was called off

    template <search_space Space, class Updater, validator Validator>
    monitor(const Space& space, const Updater& updater, const Validator& validator, const search_options& limits,
            const options& settings, Observer& observer, alarm_clock& alarms)
        : journal_(settings.journal, space, updater, validator, limits, settings.history ? &history_ : nullptr),
          settings_(&settings), observer_(&observer), relay_(settings.stop, halter{halt_}) {
        using starling::detail::say;
        for (const std::string& note : journal_.notes()) say("note: ", note);
        if (settings.max_time) deadline_.emplace(alarms, *settings.max_time, halt_);
        if (!settings.progress) return;
        if (resumed_ > 0) say("resumed after ", resumed_, " evaluations");
        publish();
        line_.emplace([this] { return describe(); });
    }

    void suggest(const genome& x) { journal_.suggest(x); }
    [[nodiscard]] const auto& space() const { return search_->space(); }
    [[nodiscard]] const auto& search() const { return *search_; }
    void set_pool_size(std::int64_t workers) { journal_.set_pool_size(workers); }
    [[nodiscard]] bool shut_out(worker_id worker) const { return journal_.shut_out(worker); }

    /// Signalled when the run is ending, for whatever reason.
    [[nodiscard]] const std::stop_source& halt() const { return halt_; }
    [[nodiscard]] bool done() const { return search_->done() || halt_.stop_requested(); }

    std::optional<job_type> try_ask(worker_id worker) {
        std::optional<job_type> job = journal_.try_ask(worker);
        if (observed && job) out_.emplace(job->id, job->x);
        return job;
    }

    void abandon(std::uint64_t id) {
        journal_.abandon(id);
        out_.erase(id);
    }

    receipt tell(std::uint64_t id, const result_type& told, worker_id worker) {
        if (!told) return receipt::accepted;
        const auto& best = search_->best();
        const bool watched = observed || settings_->history;
        const auto before = watched ? mark_of(best) : std::nullopt;
        if (const receipt answer = journal_.tell(id, *told, worker); answer != receipt::accepted) return answer;
        if (sitting_failure_.empty() && told->failed()) sitting_failure_ = told->cause();
        const bool improved = watched && best && mark_of(best) != before;
        if (improved && settings_->history)
            history_.push_back({search_->evaluations(), seconds(), best->value, best->violation});
        if (line_) publish();
        if constexpr (observed) {
            static_assert(
                std::is_void_v<std::invoke_result_t<Observer&, const evaluation<genome>&>>,
                "asyncopt: an observer returns nothing; to end the run, signal the stop token of its options");
            const auto asked = out_.extract(id);
            (*observer_)(evaluation<genome>{search_->evaluations(), id, worker, asked.mapped(), *told, best, improved});
        }
        // Evaluations under way are called off, unless they are within the budget, or one may yet give a first best.
        if (best && search_->reason().value_or(stop_reason::budget) != stop_reason::budget) halt_.request_stop();
        return receipt::accepted;
    }

    result<genome> finish() {
        line_.reset();
        result<genome> r{search_->best().value_or(solution<genome>{})};
        r.evaluations = search_->evaluations();
        r.failures = search_->failures();
        r.first_failure = search_->first_failure();
        const stop_reason outside = settings_->stop.stop_requested() ? stop_reason::requested : stop_reason::time;
        r.reason = search_->reason().value_or(outside);
        if (r.reason == stop_reason::failures && !sitting_failure_.empty()) r.first_failure = sitting_failure_;
        r.seconds = seconds();
        r.history = std::move(history_);
        r.audit = search_->audit();
        r.resumed = resumed_;
        return r;
    }

private:
    struct halter {
        std::stop_source source;
        void operator()() { source.request_stop(); }
    };

    [[nodiscard]] double seconds() const {
        return earlier_seconds_ + std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    }

    void publish() {
        shown_evaluations_.store(search_->evaluations(), std::memory_order_relaxed);
        shown_failures_.store(search_->failures(), std::memory_order_relaxed);
        if (const auto& best = search_->best()) {
            shown_value_.store(best->value, std::memory_order_relaxed);
            shown_violation_.store(best->violation, std::memory_order_relaxed);
        }
    }

    [[nodiscard]] std::string describe() const {
        using starling::detail::concat;
        using starling::detail::to_text;
        std::string line = concat(shown_evaluations_.load(), "/", settings_->max_evaluations, " evaluations");
        if (shown_failures_ > 0) line += concat(" (", shown_failures_.load(), " failed)");
        if (!std::isnan(shown_value_))
            line += concat(", best ", to_text(shown_value_.load(), std::chars_format::general, 9));
        if (shown_violation_ > 0) line += " (infeasible)";
        return concat(line, ", ", to_text(seconds(), std::chars_format::fixed, 1), " s");
    }

    std::vector<improvement> history_;
    Journal journal_;
    const typename Journal::search_type* search_ = &journal_.search();
    std::int64_t resumed_ = search_->evaluations();
    double earlier_seconds_ = journal_.seconds();
    const options* settings_;
    Observer* observer_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::stop_source halt_;
    std::stop_callback<halter> relay_;
    std::optional<alarm_clock::alarm> deadline_;
    std::map<std::uint64_t, genome> out_; ///< the points of the jobs in flight, for the observer

    std::string sitting_failure_; ///< the first since the run resumed

    std::atomic<std::int64_t> shown_evaluations_ = 0;
    std::atomic<std::int64_t> shown_failures_ = 0;
    std::atomic<double> shown_value_ = std::numeric_limits<double>::quiet_NaN();
    std::atomic<double> shown_violation_ = 0;
    std::optional<starling::detail::progress_line> line_; ///< last, since its thread reads the members above
};

} // namespace starling::asyncopt::detail
