#pragma once

#include <asyncopt/detail/search/coded_space.hpp>
#include <asyncopt/detail/search/failures/failure_attribution.hpp>
#include <asyncopt/detail/search/failures/hang_retries.hpp>
#include <asyncopt/detail/search/job_table.hpp>
#include <asyncopt/detail/search/point_proposer.hpp>
#include <asyncopt/detail/search/repeats/replication.hpp>
#include <asyncopt/detail/search/repeats/worker_bias.hpp>
#include <asyncopt/detail/search/search_notes.hpp>
#include <asyncopt/detail/search/updater_adapter.hpp>
#include <asyncopt/detail/search/worker_census.hpp>
#include <asyncopt/detail/validation/rollback_updater.hpp>
#include <asyncopt/detail/validation/validation.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/search_options.hpp>
#include <asyncopt/spaces/space.hpp>
#include <asyncopt/stop_reason.hpp>
#include <asyncopt/validators/validator.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace starling::asyncopt::detail {

/// All that a search knows, and what follows from it. `job_selection` and `result_intake` change it.
template <search_space Space, class Updater, validator Validator>
struct search_state {
    static constexpr bool validated = !std::same_as<Validator, no_validator>;
    using domain_type = domain_of<Space>;
    using usable = std::conditional_t<updater_on<Updater, domain_type> && std::copy_constructible<Updater>, Updater,
                                      stand_in_updater>;
    using proposer_type =
        point_proposer<Space,
                       std::conditional_t<validated, rollback_updater<domain_type, state_of<usable, domain_type>>,
                                          adapter_for<domain_type, usable>>>;
    using proposal = typename proposer_type::proposal;
    using genome = typename Space::genome_type;
    using job_type = job<genome>;

    using known_point = std::pair<worker_id, proposal>;

    struct open_job {
        proposal point;
        job_assignment sent{};
        asyncopt::purpose purpose = purpose::explore;
        bool free = false;            ///< outside the budget
        worker_id target = anonymous; ///< whom it is meant for
        double delay = 0;
    };

    struct failed_job {
        std::uint64_t id = 0;
        open_job job;
        outcome result;
        worker_id worker = anonymous;
    };

    proposer_type proposer;
    job_table<open_job> jobs{open_job{proposer.blank()}};
    std::conditional_t<validated, detail::validation<proposer_type>, std::monostate> validation;
    replication<proposer_type> repeats{proposer.board().options().max_evaluations, quorum()};
    failure_attribution<failed_job> failures{};
    hang_retries<proposal> hangs{};
    worker_census workers{};
    worker_bias bias{};
    search_notes notes{proposer.board().sign()};
    std::vector<known_point> known_good{}; ///< the first successes of three workers
    genome spare{};                        ///< a finished job's point, whose memory the next job takes
    std::uint64_t next_id = 0;
    std::uint64_t next_resent = 0;
    std::uint64_t expired_below = 0;
    std::int64_t late = 0;
    std::int64_t free_jobs = 0;
    double max_outage = proposer.board().options().max_outage;
    std::int64_t routine_results = 0; ///< below this many evaluations no rule is met, and no repeat is due
    std::int64_t routine_jobs = 0;    ///< below this many with the jobs in flight, the budget has room
    bool outage = false;
    bool finished = false;        ///< an earlier sitting has ended well
    bool exclusive = false;       ///< a repeat that decides something waits until no other job is out
    bool waits_overruled = false; ///< `ask` has overruled a wait, so jobs may be lost unseen, and none is waited for

    search_state(Space space, const Updater& updater, const Validator& validator, const search_options& options)
        : proposer(std::move(space), usable(updater), options), validation(start(validator)) {}

    /// Whether the next job is a new point, and a success that is no new best needs no `review`. This is only a short
    /// cut, for a fitness that costs less than all the other questions.
    [[nodiscard]] bool routine() const {
        const std::int64_t evaluations = proposer.board().evaluations();
        return !validated && evaluations < routine_results && evaluations + jobs.size() < routine_jobs;
    }

    /// The jobs in flight that count against the budget.
    [[nodiscard]] std::int64_t budgeted_jobs() const { return jobs.size() - free_jobs; }

    /// Whether the budget has room for one more job, and `reserve` after it.
    [[nodiscard]] bool room(std::int64_t reserve) const {
        return proposer.board().affords(budgeted_jobs() + 1 + reserve);
    }

    /// The end of the budget, which is kept for repeats.
    [[nodiscard]] std::int64_t reserve() const {
        if (budgeted_jobs() > 0) return repeats.reserve(proposer);
        return proposer.board().best() ? repeats.final_reserve(proposer) : 0;
    }

    typename replication<proposer_type>::effects effects() {
        return {&proposer, &notes, [this] { restart(); }, !validated && workers.size() <= 1};
    }

    [[nodiscard]] bool banned([[maybe_unused]] worker_id worker) const {
        if constexpr (validated) return validation.record(worker).shut_out;
        return false;
    }

    /// Those that are neither down nor shut out, or fewer.
    [[nodiscard]] std::int64_t able_workers() const {
        std::int64_t able = workers.size() - failures.down();
        if constexpr (validated) able -= validation.shut_out();
        return able;
    }

    [[nodiscard]] bool all_down() const { return failures.down() > 0 && able_workers() <= 0; }

    /// The stopping rule that is met, whether or not the best has been repeated.
    [[nodiscard]] std::optional<stop_reason> rule() const {
        if constexpr (validated) return validation.reason(proposer, repeats.final_reserve(proposer));
        return proposer.board().reason();
    }

    /// Whether a rule ends the run with its best, which therefore is to be repeated.
    static bool reports_best(std::optional<stop_reason> met) {
        return met && met != stop_reason::failures && met != stop_reason::no_quorum;
    }

    [[nodiscard]] std::optional<stop_reason> reason() const {
        if (routine()) [[likely]]
            return std::nullopt;
        if (notes.contradiction()) [[unlikely]]
            return stop_reason::inconsistent;
        if (outage) [[unlikely]]
            return stop_reason::outage;
        const std::optional<stop_reason> met = rule();
        return met && !outstanding(*met) ? met : std::nullopt;
    }

    /// The point is copied into `storage`.
    [[nodiscard]] job_type make_job(std::uint64_t id, const open_job& open, genome storage = {}) const {
        storage = proposer.point_of(open.point);
        return {id,           std::move(storage), open.point.seed,    open.point.site,
                open.purpose, open.delay,         open.point.patience};
    }

    /// Applies the stopping rules.
    void review() {
        routine_results = 0;
        auto& board = proposer.board();
        bool unsettled = false;
        if constexpr (validated) {
            validation.set_down(failures.down());
            unsettled = validation.unsettled();
            if (validation.audit().wrong > 0) repeats.require_three_repeats();
        }
        if (!board.affords(1)) repeats.run_out(effects());
        if (board.noisy()) [[unlikely]] {
            if (const auto change = proposer.take_change())
                notes.contradict(notes.changed_model(show_point(proposer.space(), change->x), change->values.before,
                                                     change->values.after));
        }
        const bool quiet = budgeted_jobs() == 0;
        board.review({unsettled, quiet && proposer.exhausted() && !failures.holds_any(),
                      board.best() && !proposer.has_suggestions() ? repeats.final_reserve(proposer) : 0});
        if (!validated && !board.best() && reports_best(board.reason())) notes.contradict(repeats.withdrawn());
        outage = outage || (failures.down() > 0 && failures.waited() >= max_outage &&
                            (waits_overruled || (quiet && !repeats.awaited(false))));
        if (board.residuals() + board.objectives() > 0) [[unlikely]]
            review_parts(board.objectives());
        plan_routine();
    }

    /// Whether the run has met a rule, and still needs `required_evaluations` that it can afford.
    [[nodiscard]] bool completing() const {
        return proposer.required().awaited() && reports_best(rule()) && !repeats.waived() &&
               proposer.board().affords(1 + repeats.repeat_reserve(proposer));
    }

    /// Starts the updater afresh. The results of the jobs that are out will be adopted.
    void restart() {
        proposer.restart();
        for (const std::uint64_t id : jobs.ids()) jobs.find(id)->point.detach();
        failures.for_each_held([](failed_job& held) { held.job.point.detach(); });
        hangs.detach();
        if constexpr (validated) validation.restart(proposer);
    }

    void set_limits(const search_options& limits) {
        proposer.set_limits(limits);
        repeats.plan(limits.max_evaluations);
        max_outage = limits.max_outage;
        review();
        finished = finished && rule();
    }

    /// A resumed run may have other workers and a mended model. If nothing has ever worked, it begins anew.
    void start_sitting(bool forgive) {
        auto& board = proposer.board();
        finished = reports_best(rule()) && !notes.contradiction() && (finished || reason() == rule());
        if (forgive && board.reason() == stop_reason::failures) {
            for (const failed_job& held : failures.discard()) proposer.forget(held.job.point);
            proposer.forget_failures();
            board.refund(board.failures());
        }
        if constexpr (validated) {
            validation.set_pool_size(0);
            validation.start_sitting();
        }
        workers.start_sitting();
        failures.start_sitting();
        notes.start_sitting();
        repeats.start_sitting(proposer);
        bias = {};
        outage = waits_overruled = false;
        review();
    }

private:
    auto start([[maybe_unused]] const Validator& validator) {
        if constexpr (validated) {
            return detail::validation<proposer_type>(proposer, rules_of(validator));
        } else {
            return std::monostate{};
        }
    }

    [[nodiscard]] int quorum() const {
        if constexpr (validated) return validation.rules().quorum;
        return 1;
    }

    void review_parts(std::size_t objectives) {
        if (objectives > 1 && !proposer.updater().live().takes_objectives())
            notes.contradict(concat("the fitness has ", objectives,
                                    " objectives, and this updater searches for one; use the default, on a box"));
        const bool ending = reports_best(rule());
        const std::int64_t cost = quorum() * proposer.jacobian_cost();
        const std::int64_t kept = ending ? repeats.repeat_reserve(proposer) : budgeted_jobs() + reserve();
        if (cost > 0 && proposer.board().affords(cost + kept)) proposer.plan_jacobian(ending);
    }

    void plan_routine() {
        const auto& board = proposer.board();
        const search_options& limits = board.options();
        const bool eventful =
            board.reason() || notes.contradiction() || outage || !failures.none_failing() || hangs.waiting() > 0;
        if (validated || eventful || !board.best() || board.noisy() || proposer.caches()) return;
        if (proposer.required().awaited() || board.residuals() + board.objectives() > 0) return;
        constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();
        routine_results = std::min(repeats.idle_until(proposer), board.stalls_at().value_or(never)) - 1;
        routine_jobs = limits.max_evaluations > 0 ? limits.max_evaluations - repeats.reserve(proposer) - 1 : never;
    }

    /// Whether a run that has met a rule still waits: for a slow worker's first success, an appeal, a Jacobian or a
    /// repeat.
    [[nodiscard]] bool outstanding(stop_reason met) const {
        if (met == stop_reason::failures) return budgeted_jobs() > 0 && !waits_overruled;
        if constexpr (validated) {
            if (validation.appellants().any() && workers.promised() > 0 && proposer.board().affords(1)) return true;
        }
        if (completing()) return true;
        return reports_best(met) && repeats.wanted(proposer, true) &&
               (proposer.board().affords(1) || repeats.free(proposer));
    }
};

} // namespace starling::asyncopt::detail
