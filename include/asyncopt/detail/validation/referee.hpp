#pragma once

#include <asyncopt/audit.hpp>
#include <asyncopt/detail/planner.hpp>
#include <asyncopt/detail/validation/appeals.hpp>
#include <asyncopt/detail/validation/ballot.hpp>
#include <asyncopt/detail/validation/docket.hpp>
#include <asyncopt/detail/validation/front.hpp>
#include <asyncopt/detail/validation/roster.hpp>
#include <asyncopt/detail/validation/rules.hpp>
#include <asyncopt/detail/validation/typical_size.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/score.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Decides what to believe. It stands between the results and a planner, which its calls are given.
template <std::copy_constructible Planner>
class referee {
    using proposal = typename Planner::proposal;

public:
    explicit referee(const validation_rules& rules) : rules_(rules), docket_(rules), roster_(rules.pardons) {}

    [[nodiscard]] const validation_rules& rules() const { return rules_; }
    [[nodiscard]] const docket& claims() const { return docket_; }
    [[nodiscard]] docket& claims() { return docket_; }
    [[nodiscard]] const roster& workers() const { return roster_; }
    [[nodiscard]] roster& workers() { return roster_; }
    [[nodiscard]] const appeals<proposal>& appellants() const { return appeals_; }
    [[nodiscard]] appeals<proposal>& appellants() { return appeals_; }
    [[nodiscard]] const proposal& point(claim_id id) const { return subjects_.at(id).point; }

    /// Results that differed from an earlier one for their point.
    [[nodiscard]] std::int64_t disputes() const { return disputes_; }

    [[nodiscard]] asyncopt::audit audit() const {
        asyncopt::audit now = audit_;
        now.pending = docket_.size();
        now.shut_out = roster_.shut_out();
        return now;
    }

    /// The first result for a point. One that was `stolen` from another worker is always checked, or a worker could
    /// hide the others' good points.
    void hear_first(Planner& plan, claim_id id, const proposal& point, vote cast, bool stolen) {
        weigh(cast, stolen);
        const bool certain = rules_.kind == stance::full_quorum || stolen || point.from == origin::resampled;
        if (!certain && !matters(plan, point, cast.judged)) {
            plan.learn(point, cast.judged, cast.said.constraints());
            plan.remember(point, cast.judged);
            return;
        }
        // One false best misleads every job until its check returns, and 1 lie in 100 jobs on 100 workers keeps one
        // there all the time. So once there has been a dispute, a leap forward waits for its check.
        const bool wary = rules_.kind == stance::optimistic && !rules_.rate && disputes_ > 0;
        const bool doubted = certain || roster_.on_probation(cast.worker) || (wary && front_.outruns(cast.judged));
        subject& own = subjects_.emplace(id, subject{point}).first->second;
        arrivals_.push_back({id, plan.board().evaluations(), plan.updater().position()});
        if (rules_.kind == stance::optimistic && !doubted) believe(plan, own, &cast);
        docket_.add(id, std::move(cast));
        if (doubted) docket_.hasten(id);
    }

    void count_check() { ++audit_.checks; }

    /// A further result. It is no vote if the claim is settled, or the worker has no name or has voted.
    void hear_again(Planner& plan, claim_id id, vote cast) {
        weigh(cast, false);
        if (!docket_.holds(id) || cast.worker == anonymous || docket_[id].heard(cast.worker)) return;
        const bool calm = !docket_[id].disputed();
        docket_.add(id, std::move(cast));
        if (calm && docket_[id].disputed()) dispute(plan, id);
        if (docket_[id].support() >= rules_.quorum) {
            settle(plan, id);
        } else {
            reconsider(plan, id);
        }
    }

    /// Lets go of claims that are more than `horizon` results old, that no longer matter, or that all of `voters`
    /// workers have voted on in vain. Then brings the updater up to date.
    void tidy(Planner& plan, std::int64_t horizon, std::int64_t voters) {
        const std::int64_t now = plan.board().evaluations();
        while (!arrivals_.empty()) {
            const arrival first = arrivals_.front();
            if (docket_.holds(first.id) && now - first.time <= horizon) break;
            arrivals_.pop_front();
            if (docket_.holds(first.id)) age_out(plan, first.id);
        }
        while (const auto id = docket_.first_waiting()) {
            if (docket_[*id].voters() >= voters) {
                give_up(plan, *id);
            } else if (overtaken(plan, *id)) {
                let_stand(plan, *id);
            } else {
                break;
            }
        }
        const auto oldest = arrivals_.empty() ? plan.updater().position() : arrivals_.front().position;
        plan.updater().catch_up(oldest, 2 * horizon);
    }

    /// Whether a best has proved false that the updater can no longer take back. It says so once.
    bool take_misled() { return std::exchange(misled_, false); }

    /// The updater has been started afresh, and knows none of the claims.
    void restart(const Planner& plan) {
        for (auto& [id, own] : subjects_) {
            own.point.detach();
            own.place.reset();
            own.held.reset();
        }
        for (arrival& one : arrivals_) one.position = plan.updater().position();
        front_ = {};
        docket_.set_record(plan.board().record());
    }

private:
    /// The claim that is the best.
    struct settled_claim {
        claim_id id = 0;
        proposal point;
        std::vector<vote> votes; ///< its quorum
    };

    struct subject {
        proposal point;
        std::optional<std::uint64_t> place{}; ///< in the rewinder's log, once the updater has been told
        std::optional<vote> held{};           ///< what the updater believes
        std::optional<vote> former{};         ///< its verdict, if it is being confirmed anew
    };

    struct arrival {
        claim_id id;
        std::int64_t time;
        std::uint64_t position;
    };

    void weigh(vote& cast, bool stolen) {
        roster_.count_result(cast.worker);
        cast.answerable = !cast.judged.failed() || stolen;
        if (sizes_.settled() || cast.judged.failed()) return;
        rules_.sizes = sizes_.add(cast.said);
        docket_.set_rules(rules_);
    }

    static bool matters(const Planner& plan, const proposal& point, score judged) {
        return !judged.failed() && (judged < plan.board().record() || point.from != origin::bred ||
                                    plan.updater().live().would_use(point.code, judged, point.memo));
    }

    /// A result that the updater holds is still in use if one that is a hair better would replace it.
    [[nodiscard]] bool overtaken(const Planner& plan, claim_id id) const {
        if (docket_.urgent(id)) return false;
        score judged = docket_[id].boldest();
        const subject& own = subjects_.at(id);
        if (own.held) judged.value = std::nextafter(judged.value, std::numeric_limits<double>::lowest());
        return !matters(plan, own.point, judged);
    }

    /// Has the updater hold `cast` for this point, or nothing if it is null.
    void believe(Planner& plan, subject& own, const vote* cast) {
        if (own.held ? cast != nullptr && rules_.agree(own.held->said, cast->said) : cast == nullptr) return;
        const auto constraints = cast != nullptr ? cast->said.constraints() : std::span<const double>{};
        auto& updater = plan.updater();
        if (own.place && !updater.live().retracts) {
            updater.amend(*own.place, cast != nullptr ? std::optional(cast->judged) : std::nullopt, constraints);
        } else {
            if (own.held) updater.retract(own.point.code, own.held->judged);
            // A job is told at most once, so a correction comes as a point that was not asked for.
            if (own.place) own.point.detach();
            own.place = updater.position();
            if (cast != nullptr) plan.learn(own.point, cast->judged, constraints);
        }
        if (own.held) front_.remove(own.held->judged);
        if (cast != nullptr) front_.add(cast->judged);
        own.held = cast != nullptr ? std::optional(*cast) : std::nullopt;
    }

    /// The updater is left with no result for this point, and expects none.
    void withdraw(Planner& plan, subject& own) {
        if (!own.place) plan.forget(own.point);
        believe(plan, own, nullptr);
    }

    ballot close(claim_id id) {
        subjects_.erase(id);
        return docket_.close(id);
    }

    void give_up(Planner& plan, claim_id id) {
        withdraw(plan, subjects_.at(id));
        audit_.undecided += close(id).disputed() ? 1 : 0;
    }

    void let_stand(Planner& plan, claim_id id) {
        believe(plan, subjects_.at(id), docket_[id].most_modest());
        close(id);
    }

    /// No claim that could be false and the best stays with the updater once it is too old to be taken back.
    void age_out(Planner& plan, claim_id id) {
        subject& own = subjects_.at(id);
        if (id == docket_.first_leader() && !docket_[id].disputed()) {
            withdraw(plan, own);
            own.point.detach();
            own.place.reset();
            arrivals_.push_back({id, plan.board().evaluations(), plan.updater().position()});
        } else if (own.held && !docket_.leads(id) && !docket_[id].disputed()) {
            close(id);
        } else {
            give_up(plan, id);
        }
    }

    /// After a change of votes that leaves no quorum. Until one is reached, the most modest vote stands in.
    void reconsider(Planner& plan, claim_id id) {
        const ballot& votes = docket_[id];
        subject& own = subjects_.at(id);
        const bool fails = votes.failures() >= rules_.quorum;
        const bool endless = votes.voters() > 4 * std::int64_t{rules_.quorum} || votes.failures() > 2 * rules_.quorum;
        const bool baseless =
            votes.most_modest() == nullptr && (fails || (votes.votes().empty() && own.point.from == origin::bred));
        if (fails && votes.most_modest() == nullptr && !own.place) {
            plan.learn(own.point, {}, {});
            plan.credit(own.point, {}, {}, {});
            close(id);
        } else if (endless || baseless) {
            give_up(plan, id);
        } else if (own.place) {
            believe(plan, own, fails ? nullptr : votes.most_modest());
        }
    }

    /// Nobody is blamed yet, but too good is how lies look: the bolder side's other results wait for their checks.
    void dispute(Planner& plan, claim_id id) {
        ++disputes_;
        const ballot& votes = docket_[id];
        const worker_id bolder = std::ranges::min(votes.votes(), {}, &vote::judged).worker;
        if (bolder == anonymous || votes.failures() > 0) return;
        roster_.suspect(bolder);
        for (int latest = 3; const claim_id other : docket_.claims_of(bolder)) {
            if (other == id || docket_[other].votes().size() > 1) continue;
            if (latest-- == 0) break;
            believe(plan, subjects_.at(other), nullptr);
            docket_.hasten(other);
        }
    }

    void settle(Planner& plan, claim_id id) {
        subject& own = subjects_.at(id);
        const vote verdict = docket_[id].verdict(rules_);
        believe(plan, own, &verdict);
        misled_ = misled_ || (own.former && !rules_.agree(own.former->said, verdict.said));
        settled_claim settled{id, std::move(own.point), {}};
        const ballot votes = close(id);
        std::vector<worker_id> right;
        std::vector<worker_id> wrong;
        for (const vote& cast : votes.votes()) {
            const bool agrees = votes.sides_with_most(cast, rules_);
            audit_.wrong += !agrees && cast.answerable ? 1 : 0;
            if (cast.worker == anonymous || !(agrees || cast.answerable)) continue;
            (agrees ? right : wrong).push_back(cast.worker);
            if (agrees) settled.votes.push_back(cast);
            if (!agrees && !cast.judged.failed()) appeals_.record(settled.point, cast, verdict);
        }
        const std::uint64_t before = plan.best_number();
        plan.credit(settled.point, verdict.judged, verdict.said.constraints(), right);
        if (plan.best_number() != before) best_ = std::move(settled);
        docket_.set_record(plan.board().record());
        ++audit_.confirmed;
        for (const worker_id worker : right) roster_.confirm(worker);
        for (const worker_id worker : wrong) blame(plan, worker);
    }

    /// A worker that is shut out loses all its open votes, and its vote for the best.
    void blame(Planner& plan, worker_id worker) {
        if (!roster_.refute(worker)) return;
        appeals_.open(worker);
        plan.clear_memory();
        plan.retract_samples(worker);
        docket_.set_record(plan.board().record());
        if (best_ && !plan.board().noisy() && std::ranges::count(best_->votes, worker, &vote::worker) > 0) {
            settled_claim doubted = std::move(*best_);
            best_.reset();
            reopen(plan, std::move(doubted));
        }
        for (const claim_id id : docket_.claims_of(worker)) {
            docket_.remove(id, worker);
            reconsider(plan, id);
        }
    }

    void reopen(Planner& plan, settled_claim doubted) {
        plan.board().withdraw();
        docket_.set_record(plan.board().record());
        doubted.point.detach();
        subjects_.emplace(doubted.id, subject{.point = std::move(doubted.point), .former = doubted.votes.front()});
        std::erase_if(arrivals_, [&](const arrival& one) { return one.id == doubted.id; });
        arrivals_.push_back({doubted.id, plan.board().evaluations(), plan.updater().position()});
        for (vote& cast : doubted.votes) docket_.add(doubted.id, std::move(cast));
        docket_.hasten(doubted.id);
    }

    validation_rules rules_;
    docket docket_;
    roster roster_;
    front front_;
    typical_size sizes_;
    appeals<proposal> appeals_;
    std::optional<settled_claim> best_;
    bool misled_ = false;
    std::unordered_map<claim_id, subject> subjects_;
    std::deque<arrival> arrivals_;
    asyncopt::audit audit_;
    std::int64_t disputes_ = 0;
};

} // namespace starling::asyncopt::detail
