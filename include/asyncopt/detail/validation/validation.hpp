#pragma once

#include <asyncopt/audit.hpp>
#include <asyncopt/detail/validation/appeals.hpp>
#include <asyncopt/detail/validation/ballot.hpp>
#include <asyncopt/detail/validation/docket.hpp>
#include <asyncopt/detail/validation/pacer.hpp>
#include <asyncopt/detail/validation/referee.hpp>
#include <asyncopt/detail/validation/rules.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/stop_reason.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

namespace starling::asyncopt::detail {

/// What a validator notes on each job.
struct errand {
    std::optional<claim_id> checks{};
    worker_id asker = anonymous;
    std::int64_t ticket = 0;
};

/// A validator's state, as a search sees it: the pacer hands out checks, and the referee takes in results.
template <std::copy_constructible Planner>
class validation {
    using proposal = typename Planner::proposal;

public:
    validation(Planner& plan, const validation_rules& rules) : referee_(rules), pacer_(rules) {
        const std::int64_t budget = plan.board().options().max_evaluations;
        support::require_setting(budget == 0 || budget >= rules.quorum, "asyncopt::search", "max_evaluations", budget,
                                 " cannot confirm anything with quorum = ", rules.quorum, "; raise it");
        start_log(plan);
    }

    /// The updater has been started afresh.
    void restart(Planner& plan) {
        start_log(plan);
        referee_.restart(plan);
    }

    bool take_misled() { return referee_.take_misled(); }

    [[nodiscard]] const validation_rules& rules() const { return referee_.rules(); }
    [[nodiscard]] const appeals<proposal>& appellants() const { return referee_.appellants(); }
    [[nodiscard]] appeals<proposal>& appellants() { return referee_.appellants(); }
    [[nodiscard]] std::int64_t shut_out() const { return referee_.workers().shut_out(); }

    /// Workers that are down are not waited for, as long as a quorum is left.
    void set_down(std::int64_t workers) {
        down_ = pacer_.voters(shut_out() + workers).value_or(0) >= rules().quorum ? workers : 0;
    }

    [[nodiscard]] asyncopt::audit audit() const { return referee_.audit(); }
    [[nodiscard]] worker_record record(worker_id worker) const { return referee_.workers().record(worker); }
    [[nodiscard]] const proposal& point(claim_id id) const { return referee_.point(id); }
    [[nodiscard]] std::optional<claim_id> first_waiting() const { return claims().first_waiting(); }

    [[nodiscard]] bool has_voted(claim_id id, worker_id worker) const {
        return claims().holds(id) && claims()[id].heard(worker);
    }

    [[nodiscard]] std::vector<worker_id> voters(claim_id id) const {
        std::vector<worker_id> named;
        if (!claims().holds(id)) return named;
        for (const vote& cast : claims()[id].votes()) {
            if (cast.worker != anonymous) named.push_back(cast.worker);
        }
        return named;
    }

    /// Whether a claim could still change the best.
    [[nodiscard]] bool unsettled() const { return claims().leaders() > 0; }

    void set_pool_size(std::int64_t workers) {
        pacer_.set_pool_size(workers, referee_.workers().shut_out_beyond(workers));
    }

    /// A resumed run may have other workers, so its search for a quorum begins anew.
    void start_sitting() {
        drought_ = {.since = audit()};
        appellants().close_all();
    }

    /// It changes nothing, so that a `try_ask` which gives no job needs no place in a journal. `kept` is
    /// the end of the budget, which is not the validator's.
    [[nodiscard]] pacer::choice choose(const Planner& plan, worker_id worker, std::uint64_t job, std::int64_t in_flight,
                                       std::int64_t kept) const {
        const auto& board = plan.board();
        const auto leader = claims().first_leader();
        return pacer_.choose(claims(), worker,
                             {.budget = board.options().max_evaluations,
                              .evaluations = board.evaluations() + kept,
                              .in_flight = in_flight,
                              .population = plan.updater().live().population(),
                              .shut_out = shut_out() + down_,
                              .ready = plan.ready(),
                              .on_target = leader && board.meets_target(claims()[*leader].boldest()),
                              .chance = random_stream(~plan.seed_of(job)).uniform()});
    }

    /// Notes a job that is going out.
    errand send(Planner& plan, std::uint64_t job, worker_id worker, std::optional<claim_id> checks) {
        referee_.workers().meet(worker);
        docket& open = referee_.claims();
        if (checks) open.send_check(*checks, job, worker);
        // A dispute that no present worker can end must not block those behind it.
        if (const auto first = open.first_waiting(); first && open[*first].disputed()) open.postpone(*first);
        if (job > pacer_.patience()) open.end_checks_before(job - pacer_.patience());
        tidy(plan);
        return {checks, worker, pacer_.ticket()};
    }

    /// Whether a result must leave its job open, since the worker is checking itself in another's place.
    [[nodiscard]] bool intrudes(const errand& sent, worker_id worker) const {
        return sent.checks && stolen(sent, worker) && has_voted(*sent.checks, worker);
    }

    void hear(Planner& plan, std::uint64_t job, const errand& sent, const proposal& point, const vote& cast) {
        if (sent.checks) {
            referee_.claims().end_check(*sent.checks, job);
            referee_.count_check();
            referee_.hear_again(plan, *sent.checks, cast);
        } else {
            referee_.hear_first(plan, job, point, cast, stolen(sent, cast.worker));
        }
        pacer_.count_result(sent.ticket, referee_.disputes());
        tidy(plan);
        const asyncopt::audit now = audit();
        drought_.nameless = cast.worker == anonymous ? drought_.nameless + 1 : 0;
        drought_.results = unsettled() ? drought_.results + 1 : 0;
        if (now.confirmed > drought_.since.confirmed) drought_ = {.since = now};
    }

    /// A result from a job that this search never sent, as a vote on claim `id`.
    void hear_foreign(Planner& plan, claim_id id, bool check, const proposal& point, const vote& cast) {
        if (check) referee_.count_check();
        if (claims().holds(id)) {
            referee_.hear_again(plan, id, cast);
        } else {
            referee_.hear_first(plan, id, point, cast, false);
        }
        tidy(plan);
    }

    void lose(Planner& plan, std::uint64_t job, const errand& sent, const proposal& point) {
        if (sent.checks) {
            referee_.claims().end_check(*sent.checks, job);
        } else {
            plan.forget(point);
        }
    }

    /// Why the search is done, given what its scoreboard says.
    [[nodiscard]] std::optional<stop_reason> reason(const Planner& plan, std::int64_t kept) const {
        const auto& board = plan.board();
        if (const auto ended = board.reason())
            return board.best() || ended == stop_reason::failures ? ended : stop_reason::no_quorum;
        if (hopeless()) return stop_reason::no_quorum;
        const bool spent = !board.affords(pacer_.reserve(board.options().max_evaluations) + kept + 1);
        return spent && board.best() && !unsettled() ? std::optional(stop_reason::budget) : std::nullopt;
    }

private:
    /// What has happened since a point was last confirmed.
    struct drought {
        asyncopt::audit since{};
        std::int64_t results = 0;  ///< in a row, during which a would-be best was waiting
        std::int64_t nameless = 0; ///< results in a row that named no worker
    };

    [[nodiscard]] const docket& claims() const { return referee_.claims(); }

    void start_log(Planner& plan) const {
        if (rules().kind == stance::optimistic) plan.updater().start_log(plan.blank().code);
    }

    static bool stolen(const errand& sent, worker_id worker) {
        return sent.asker != anonymous && worker != anonymous && sent.asker != worker;
    }

    void tidy(Planner& plan) {
        const auto voters = pacer_.voters(shut_out() + down_);
        referee_.tidy(plan, pacer_.horizon(plan.updater().live().population()),
                      voters.value_or(std::numeric_limits<std::int64_t>::max()));
    }

    /// Too few workers are left or have ever come, or their results never agree.
    [[nodiscard]] bool hopeless() const {
        const roster& workers = referee_.workers();
        const int quorum = referee_.rules().quorum;
        if (const auto voters = pacer_.voters(workers.shut_out())) {
            if (*voters < quorum) return true;
        } else if (drought_.results >= 1000 && workers.known() - workers.shut_out() < quorum) {
            return true;
        }
        const asyncopt::audit now = audit();
        return drought_.nameless >= 1000 || static_cast<double>(drought_.results) >= pacer_.endurance() ||
               now.undecided - drought_.since.undecided >= (now.confirmed == 0 ? 20 : 100);
    }

    referee<Planner> referee_;
    pacer pacer_;
    drought drought_;
    std::int64_t down_ = 0;
};

} // namespace starling::asyncopt::detail
