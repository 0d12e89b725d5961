#pragma once

#include <asyncopt/audit.hpp>
#include <asyncopt/detail/validation/appeals.hpp>
#include <asyncopt/detail/validation/ballot.hpp>
#include <asyncopt/detail/validation/check_scheduler.hpp>
#include <asyncopt/detail/validation/pending_claims.hpp>
#include <asyncopt/detail/validation/quorum_resolver.hpp>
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
struct job_assignment {
    std::optional<claim_id> checks{};
    worker_id asker = anonymous;
    std::int64_t ask_index = 0;
};

/// A validator's state, as a search sees it: `check_scheduler` hands out checks, and `quorum_resolver` takes in
/// their results.
template <std::copy_constructible Proposer>
class validation {
    using proposal = typename Proposer::proposal;

public:
    validation(Proposer& proposer, const validation_rules& rules) : resolver_(rules), scheduler_(rules) {
        const std::int64_t budget = proposer.board().options().max_evaluations;
        support::require_setting(budget == 0 || budget >= rules.quorum, "asyncopt::search", "max_evaluations", budget,
                                 " cannot confirm anything with quorum = ", rules.quorum, "; raise it");
        start_log(proposer);
    }

    /// The updater has been started afresh.
    void restart(Proposer& proposer) {
        start_log(proposer);
        resolver_.restart(proposer);
    }

    bool take_false_best() { return resolver_.take_false_best(); }

    [[nodiscard]] const validation_rules& rules() const { return resolver_.rules(); }
    [[nodiscard]] const appeals<proposal>& appellants() const { return resolver_.appellants(); }
    [[nodiscard]] appeals<proposal>& appellants() { return resolver_.appellants(); }
    [[nodiscard]] std::int64_t shut_out() const { return resolver_.workers().shut_out(); }

    /// Workers that are down are not waited for, as long as a quorum is left.
    void set_down(std::int64_t workers) {
        down_ = scheduler_.voters(shut_out() + workers).value_or(0) >= rules().quorum ? workers : 0;
    }

    [[nodiscard]] asyncopt::audit audit() const { return resolver_.audit(); }
    [[nodiscard]] worker_record record(worker_id worker) const { return resolver_.workers().record(worker); }
    [[nodiscard]] const proposal& point(claim_id id) const { return resolver_.point(id); }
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

    [[nodiscard]] std::optional<claim_id> required_check(worker_id worker) const {
        return resolver_.required_check(worker);
    }

    /// Whether a claim could still change the best.
    [[nodiscard]] bool unsettled() const { return claims().leaders() > 0; }

    void set_pool_size(std::int64_t workers) {
        scheduler_.set_pool_size(workers, resolver_.workers().shut_out_beyond(workers));
    }

    /// A resumed run may have other workers, so its search for a quorum begins anew.
    void start_sitting() {
        unconfirmed_ = {.since = audit()};
        appellants().close_all();
    }

    /// It changes nothing, so that a `try_ask` which gives no job needs no place in a journal. `kept` is
    /// the end of the budget, which is not the validator's.
    [[nodiscard]] check_scheduler::choice choose(const Proposer& proposer, worker_id worker, std::uint64_t job,
                                                 std::int64_t in_flight, std::int64_t kept) const {
        const auto& board = proposer.board();
        const auto leader = claims().first_leader();
        return scheduler_.choose(claims(), worker,
                                 {.budget = board.options().max_evaluations,
                                  .evaluations = board.evaluations() + kept,
                                  .in_flight = in_flight,
                                  .population = proposer.updater().live().population(),
                                  .shut_out = shut_out() + down_,
                                  .ready = proposer.ready(),
                                  .on_target = leader && board.meets_target(claims()[*leader].best_claimed()),
                                  .noisy = board.noisy(),
                                  .chance = random_stream(~proposer.seed_of(job)).uniform()});
    }

    /// Notes a job that is going out.
    job_assignment send(Proposer& proposer, std::uint64_t job, worker_id worker, std::optional<claim_id> checks) {
        resolver_.workers().note_worker(worker);
        pending_claims<>& open = resolver_.claims();
        if (checks) open.send_check(*checks, job, worker);
        // A dispute that no present worker can end must not block those behind it.
        if (const auto first = open.first_waiting(); first && open[*first].disputed()) open.postpone(*first);
        if (job > scheduler_.resend_after()) open.end_checks_before(job - scheduler_.resend_after());
        prune(proposer);
        return {checks, worker, scheduler_.ask_index()};
    }

    /// Whether a result must leave its job open, since the worker is checking itself in another's place.
    [[nodiscard]] bool intrudes(const job_assignment& sent, worker_id worker) const {
        return sent.checks && stolen(sent, worker) && has_voted(*sent.checks, worker);
    }

    void receive(Proposer& proposer, std::uint64_t job, const job_assignment& sent, const proposal& point,
                 const vote& cast) {
        if (sent.checks) {
            resolver_.claims().end_check(*sent.checks, job);
            resolver_.count_check();
            resolver_.add_vote(proposer, *sent.checks, cast);
        } else {
            resolver_.add_first_vote(proposer, job, point, cast, stolen(sent, cast.worker));
        }
        scheduler_.count_result(sent.ask_index, resolver_.disputes());
        prune(proposer);
        const asyncopt::audit now = audit();
        unconfirmed_.anonymous_results = cast.worker == anonymous ? unconfirmed_.anonymous_results + 1 : 0;
        unconfirmed_.results = unsettled() ? unconfirmed_.results + 1 : 0;
        if (now.confirmed > unconfirmed_.since.confirmed) unconfirmed_ = {.since = now};
    }

    /// A result from a job that this search never sent, as a vote on claim `id`.
    void add_foreign_vote(Proposer& proposer, claim_id id, bool check, const proposal& point, const vote& cast) {
        if (check) resolver_.count_check();
        if (claims().holds(id)) {
            resolver_.add_vote(proposer, id, cast);
        } else {
            resolver_.add_first_vote(proposer, id, point, cast, false);
        }
        prune(proposer);
    }

    void lose(Proposer& proposer, std::uint64_t job, const job_assignment& sent, const proposal& point) {
        if (sent.checks) {
            resolver_.claims().end_check(*sent.checks, job);
        } else {
            proposer.forget(point);
        }
    }

    /// Why the search is done, given what its scoreboard says.
    [[nodiscard]] std::optional<stop_reason> reason(const Proposer& proposer, std::int64_t kept) const {
        const auto& board = proposer.board();
        if (const auto ended = board.reason())
            return board.best() || ended == stop_reason::failures ? ended : stop_reason::no_quorum;
        if (no_quorum_possible()) return stop_reason::no_quorum;
        const bool spent = !board.affords(scheduler_.reserve(board.options().max_evaluations) + kept + 1);
        return spent && board.best() && !unsettled() ? std::optional(stop_reason::budget) : std::nullopt;
    }

private:
    /// What has happened since a point was last confirmed.
    struct since_confirmation {
        asyncopt::audit since{};
        std::int64_t results = 0;           ///< in a row, during which a would-be best was waiting
        std::int64_t anonymous_results = 0; ///< results in a row that named no worker
    };

    [[nodiscard]] const pending_claims<>& claims() const { return resolver_.claims(); }

    void start_log(Proposer& proposer) const {
        if (rules().kind == validator_kind::optimistic) proposer.updater().start_log(proposer.blank().code);
    }

    static bool stolen(const job_assignment& sent, worker_id worker) {
        return sent.asker != anonymous && worker != anonymous && sent.asker != worker;
    }

    void prune(Proposer& proposer) {
        const auto voters = scheduler_.voters(shut_out() + down_);
        resolver_.prune(proposer, scheduler_.claim_lifetime(proposer.updater().live().population()),
                        voters.value_or(std::numeric_limits<std::int64_t>::max()));
    }

    /// Too few workers are left or have ever come, or their results never agree.
    [[nodiscard]] bool no_quorum_possible() const {
        const worker_reputation& workers = resolver_.workers();
        const int quorum = resolver_.rules().quorum;
        if (const auto voters = scheduler_.voters(workers.shut_out())) {
            if (*voters < quorum) return true;
        } else if (unconfirmed_.results >= 1000 && workers.known() - workers.shut_out() < quorum) {
            return true;
        }
        const asyncopt::audit now = audit();
        return unconfirmed_.anonymous_results >= 1000 ||
               static_cast<double>(unconfirmed_.results) >= scheduler_.max_wait_for_quorum() ||
               now.undecided - unconfirmed_.since.undecided >= (now.confirmed == 0 ? 20 : 100);
    }

    quorum_resolver<Proposer> resolver_;
    check_scheduler scheduler_;
    since_confirmation unconfirmed_;
    std::int64_t down_ = 0;
};

} // namespace starling::asyncopt::detail
