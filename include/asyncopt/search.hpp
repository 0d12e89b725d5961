#pragma once

#include <asyncopt/audit.hpp>
#include <asyncopt/detail/search/coded_space.hpp>
#include <asyncopt/detail/search/job_selection.hpp>
#include <asyncopt/detail/search/result_intake.hpp>
#include <asyncopt/detail/search/search_state.hpp>
#include <asyncopt/detail/search/updater_adapter.hpp>
#include <asyncopt/fit_statistics.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/old_result.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/search_options.hpp>
#include <asyncopt/solution.hpp>
#include <asyncopt/spaces/box.hpp>
#include <asyncopt/spaces/space.hpp>
#include <asyncopt/stop_reason.hpp>
#include <asyncopt/updaters/updater.hpp>
#include <asyncopt/validators/validator.hpp>
#include <starling/error.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace starling::asyncopt {

namespace detail {
template <class Search>
class replayer;
template <class Request>
class run_controller;
} // namespace detail

/// An optimisation as a state machine: ask for jobs, and tell their results in any order, late, twice or never.
///
/// Besides new points it hands out a few jobs that make its answer trustworthy: repeats of the best, and probes that
/// tell a bad point from a broken worker or an outage.
///
/// It has no threads, clock or network. Its state follows from its settings and the ordered calls made to it, and a
/// copy carries on as the original would. Calls must not overlap.
template <search_space Space, class Updater, validator Validator = no_validator>
class search {
    using state_type = detail::search_state<Space, Updater, Validator>;
    using selection = detail::job_selection<state_type>;
    using intake = detail::result_intake<state_type>;
    static constexpr bool validated = state_type::validated;
    static_assert(detail::explain_updater<Updater, detail::domain_of<Space>>());

public:
    using space_type = Space;
    using genome_type = typename Space::genome_type;
    using job_type = job<genome_type>;
    using result_type = outcome;

    /// With only a seed, a search has no budget and no target.
    search(Space space, const Updater& updater, std::uint64_t seed = 0)
        : search(std::move(space), updater, Validator{}, search_options{.seed = seed}) {}

    search(Space space, const Updater& updater, const search_options& options)
        : search(std::move(space), updater, Validator{}, options) {}

    search(Space space, const Updater& updater, const Validator& validator, std::uint64_t seed = 0)
        : search(std::move(space), updater, validator, search_options{.seed = seed}) {}

    /// Throws argument_error for settings that cannot work, the policies' included.
    search(Space space, const Updater& updater, const Validator& validator, const search_options& options)
        : state_(std::move(space), updater, validator, options) {}

    /// Queues a point, such as a starting point, ahead of the updater's. The updater adopts its result.
    /// A box with an infinite bound takes its scale from the first, and needs it before any `ask`.
    void suggest(const genome_type& x) {
        if (state_.proposer.suggest(x)) state_.restart();
    }

    /// Takes up a result from before the search, at no cost in budget. It guides the updater, and the best of them are
    /// evaluated again before any counts. False, with nothing changed, for a failure or a point that is not of the
    /// space.
    bool take_up(const old_result& old)
        requires std::same_as<Space, box>
    {
        state_.routine_results = 0;
        return state_.proposer.add_old(old.x, old.result);
    }

    /// Promises that the workers from 0 to `workers` - 1 will keep asking, and that lost jobs will be abandoned.
    /// No job of theirs then expires, and `try_ask` may keep a check or a repeat for another worker than the one who
    /// asks. Throws argument_error if they are too few for the quorum. 0 takes the promise back.
    void set_pool_size(std::int64_t workers) {
        support::require_between("asyncopt::search", "the pool's size", workers, 0, 1'000'000'000);
        if constexpr (validated) {
            state_.validation.set_pool_size(workers);
            if (workers < state_.workers.promised()) state_.validation.appellants().close_all(); // one may be gone
        }
        state_.workers.promise(workers);
    }

    /// Always gives a job, also past the budget. At a barrier the open jobs are repeated in turn. A worker that is shut
    /// out gets a job whose result is not wanted.
    job_type ask(worker_id worker = anonymous) {
        const detail::job_choice choice = selection::choose(state_, worker);
        state_.waits_overruled = state_.waits_overruled || (choice.wait && !state_.banned(worker));
        return send(choice, worker);
    }

    /// Gives no job when the search is done, at a barrier, or when the jobs in flight would use up the budget; nor to
    /// a worker that is shut out, or when the only jobs that are needed are for other workers.
    std::optional<job_type> try_ask(worker_id worker = anonymous) {
        if (done()) return std::nullopt;
        const detail::job_choice choice = selection::choose(state_, worker);
        if (choice.wait) return std::nullopt;
        return send(choice, worker);
    }

    /// A validator holds the worker named here to the result, whoever asked for the job.
    receipt tell(std::uint64_t id, const outcome& result, worker_id worker = anonymous) {
        return intake::tell(state_, id, result, worker);
    }

    /// Gives a job up as lost, which frees its share of the budget for `try_ask`. False if it is not open.
    bool abandon(std::uint64_t id) { return intake::abandon(state_, id); }

    /// The best point so far; none until an evaluation succeeds and any validator has confirmed it.
    [[nodiscard]] const std::optional<solution<genome_type>>& best() const { return board().best(); }

    /// For a fitness with objectives: the Pareto front so far, in order of the first.
    [[nodiscard]] std::vector<solution<genome_type>> front() const {
        std::vector<solution<genome_type>> all;
        for (const auto& one : state_.proposer.front().members())
            all.push_back(detail::solution_of(one.x, one.judged, board().sign()));
        return all;
    }

    /// For a fitness with residuals on a box, once the Jacobian at the best has been measured.
    [[nodiscard]] std::optional<fit_statistics> fit() const {
        if constexpr (std::same_as<Space, box>) return state_.proposer.required().fit(space(), board());
        return std::nullopt;
    }

    /// Whether the search is done, and its best has been evaluated again and has held.
    [[nodiscard]] bool confirmed() const {
        const auto& found = best();
        if (!found || !state_type::reports_best(state_.rule()) || reason() != state_.rule()) return false;
        return state_.repeats.confirmed(state_.proposer) || (noisy() ? found->samples > 1 : validated);
    }

    /// True once a stopping rule has been met, and the best has been repeated. When `try_ask` gives nothing and this is
    /// false, ask again after a tell.
    [[nodiscard]] bool done() const { return reason().has_value(); }

    [[nodiscard]] std::optional<stop_reason> reason() const { return state_.reason(); }

    /// For `stop_reason::inconsistent`, the values that contradict each other; for `outage`, the latest failure's
    /// cause.
    [[nodiscard]] std::string explanation() const {
        return state_.notes.contradiction().value_or(state_.outage ? state_.notes.latest_cause() : "");
    }

    /// What a user should hear of since the last call, such as noise that was found or a worker that is broken.
    std::vector<std::string> take_notes() { return state_.notes.take_notes(); }

    [[nodiscard]] const Space& space() const { return state_.proposer.space(); }
    [[nodiscard]] const search_options& options() const { return board().options(); }

    /// As declared, or as repeats have shown.
    [[nodiscard]] bool noisy() const { return board().noisy(); }

    /// The largest difference between repeats that was too small to count as noise.
    [[nodiscard]] double jitter() const { return state_.repeats.jitter(); }

    /// Accepted results, with failures, checks and repeats. Both counts fall when failures are excused.
    [[nodiscard]] std::int64_t evaluations() const { return board().evaluations(); }
    [[nodiscard]] std::int64_t failures() const { return board().failures(); }
    [[nodiscard]] const std::string& first_failure() const { return board().first_failure(); }

    /// Failures of a broken worker or in an outage, and hangs that are tried again.
    [[nodiscard]] std::int64_t excused() const { return board().excused(); }
    [[nodiscard]] std::int64_t in_flight() const { return state_.jobs.size(); }

    /// The updater's; 0 if it does not say.
    [[nodiscard]] std::int64_t population() const { return state_.proposer.updater().live().population(); }

    /// What a cell of a `cellular` or `panmictic` population holds, validated or not. Nothing if it is dead or empty,
    /// or the updater does not show its members.
    [[nodiscard]] std::optional<solution<genome_type>> member(std::int64_t cell) const {
        support::require_between("asyncopt::search", "cell", cell, 0, population() - 1);
        return state_.proposer.member(static_cast<int>(cell));
    }

    /// Tells that came after their job expired.
    [[nodiscard]] std::int64_t late() const { return state_.late; }

    [[nodiscard]] asyncopt::audit audit() const {
        if constexpr (validated) return state_.validation.audit();
        return {};
    }

    /// Empty without a validator.
    [[nodiscard]] worker_record record_of([[maybe_unused]] worker_id worker) const {
        if constexpr (validated) return state_.validation.record(worker);
        return {};
    }

    /// Whether a worker is to leave: a validator has shut it out, and has heard its appeal.
    [[nodiscard]] bool shut_out([[maybe_unused]] worker_id worker) const {
        if constexpr (validated) return state_.banned(worker) && !state_.validation.appellants().has(worker);
        return false;
    }

    /// The workers that should not get an open job: it checks a result of theirs, is meant for another, or they are
    /// broken. It is for a queue, whose jobs are asked for with no worker.
    [[nodiscard]] std::vector<worker_id> barred(std::uint64_t id) const {
        const auto* const open = state_.jobs.find(id);
        return open != nullptr ? selection::barred(state_, *open) : std::vector<worker_id>{};
    }

private:
    friend class detail::replayer<search>;
    template <class>
    friend class detail::run_controller;

    [[nodiscard]] const auto& board() const { return state_.proposer.board(); }

    job_type send(const detail::job_choice& choice, worker_id worker) {
        job_type job = selection::hand_out(state_, choice, worker);
        if (in_flight() > std::max(options().max_in_flight, 2 * state_.workers.promised())) expire_oldest();
        return job;
    }

    void expire_oldest() {
        const std::uint64_t id = state_.jobs.next_from(state_.expired_below).first;
        abandon(id);
        state_.expired_below = id + 1;
    }

    state_type state_;
};

} // namespace starling::asyncopt
