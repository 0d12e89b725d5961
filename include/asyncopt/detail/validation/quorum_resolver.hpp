#pragma once

#include <asyncopt/audit.hpp>
#include <asyncopt/detail/search/point_proposer.hpp>
#include <asyncopt/detail/validation/appeals.hpp>
#include <asyncopt/detail/validation/ballot.hpp>
#include <asyncopt/detail/validation/pending_claims.hpp>
#include <asyncopt/detail/validation/rules.hpp>
#include <asyncopt/detail/validation/top_scores.hpp>
#include <asyncopt/detail/validation/typical_size.hpp>
#include <asyncopt/detail/validation/worker_reputation.hpp>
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

/// Decides what to believe. It stands between the results and a `point_proposer`, which its calls are given.
template <std::copy_constructible Proposer>
class quorum_resolver {
    using proposal = typename Proposer::proposal;

public:
    explicit quorum_resolver(const validation_rules& rules)
        : rules_(rules), claims_(rules), reputation_(rules.pardons) {}

    [[nodiscard]] const validation_rules& rules() const { return rules_; }
    [[nodiscard]] const pending_claims<>& claims() const { return claims_; }
    [[nodiscard]] pending_claims<>& claims() { return claims_; }
    [[nodiscard]] const worker_reputation& workers() const { return reputation_; }
    [[nodiscard]] worker_reputation& workers() { return reputation_; }
    [[nodiscard]] const appeals<proposal>& appellants() const { return appeals_; }
    [[nodiscard]] appeals<proposal>& appellants() { return appeals_; }
    [[nodiscard]] const proposal& point(claim_id id) const { return open_.at(id).point; }

    /// The oldest claim on a required point that this worker could check.
    [[nodiscard]] std::optional<claim_id> required_check(worker_id worker) const {
        for (const arrival& one : arrivals_) {
            if (claims_.holds(one.id) && point(one.id).from == origin::required && claims_.wants_check(one.id, worker))
                return one.id;
        }
        return std::nullopt;
    }

    /// Results that differed from an earlier one for their point.
    [[nodiscard]] std::int64_t disputes() const { return disputes_; }

    [[nodiscard]] asyncopt::audit audit() const {
        asyncopt::audit now = audit_;
        now.pending = claims_.size();
        now.shut_out = reputation_.shut_out();
        return now;
    }

    /// The first result for a point. One that was `stolen` from another worker is always checked, or a worker could
    /// hide the others' good points.
    void add_first_vote(Proposer& proposer, claim_id id, const proposal& point, vote cast, bool stolen) {
        register_vote(cast, stolen);
        const bool certain = rules_.kind == validator_kind::full_quorum || stolen || point.from >= origin::resampled;
        const bool for_front = proposer.front().would_take(cast.judged); // only a quorum puts a point there
        if (!certain && !for_front && !matters(proposer, point, cast.judged)) {
            proposer.learn(point, cast.judged);
            proposer.remember(point, cast.judged);
            return;
        }
        // One false best misleads every job until its check returns, and 1 lie in 100 jobs on 100 workers keeps one
        // there all the time. So once there has been a dispute, a large gain waits for its check.
        const bool after_dispute = rules_.kind == validator_kind::optimistic && !rules_.rate && disputes_ > 0;
        const bool doubted = certain || reputation_.on_probation(cast.worker) ||
                             (after_dispute && top_scores_.is_large_gain(cast.judged));
        open_claim& own = open_.emplace(id, open_claim{point}).first->second;
        arrivals_.push_back({id, proposer.board().evaluations(), proposer.updater().position()});
        if (rules_.kind == validator_kind::optimistic && !doubted) set_told_value(proposer, own, &cast);
        claims_.add(id, std::move(cast));
        if (doubted || for_front) claims_.make_urgent(id);
    }

    void count_check() { ++audit_.checks; }

    /// A further result. It is no vote if the claim is settled, or the worker has no name or has voted.
    void add_vote(Proposer& proposer, claim_id id, vote cast) {
        register_vote(cast, false);
        if (!claims_.holds(id) || cast.worker == anonymous || claims_[id].heard(cast.worker)) return;
        const bool all_agree = !claims_[id].disputed();
        claims_.add(id, std::move(cast));
        if (all_agree && claims_[id].disputed()) dispute(proposer, id);
        if (claims_[id].support() >= rules_.quorum) {
            settle(proposer, id);
        } else {
            reconsider(proposer, id);
        }
    }

    /// Lets go of claims that are more than `claim_lifetime` results old, that no longer matter, or that all of
    /// `voters` workers have voted on in vain. Then brings the updater up to date.
    void prune(Proposer& proposer, std::int64_t claim_lifetime, std::int64_t voters) {
        const std::int64_t now = proposer.board().evaluations();
        while (!arrivals_.empty()) {
            const arrival first = arrivals_.front();
            if (claims_.holds(first.id) && now - first.time <= claim_lifetime) break;
            arrivals_.pop_front();
            if (claims_.holds(first.id)) age_out(proposer, first.id);
        }
        while (const auto id = claims_.first_waiting()) {
            if (claims_[*id].voters() >= voters) {
                give_up(proposer, *id);
            } else if (overtaken(proposer, *id)) {
                accept_unchecked(proposer, *id);
            } else {
                break;
            }
        }
        const auto oldest = arrivals_.empty() ? proposer.updater().position() : arrivals_.front().position;
        proposer.updater().catch_up(oldest, 2 * claim_lifetime);
    }

    /// Whether a best has proved false that the updater can no longer take back. It says so once.
    bool take_false_best() { return std::exchange(best_was_false_, false); }

    /// The updater has been started afresh, and knows none of the claims.
    void restart(const Proposer& proposer) {
        for (auto& [id, own] : open_) {
            own.point.detach();
            own.place.reset();
            own.held.reset();
        }
        for (arrival& one : arrivals_) one.position = proposer.updater().position();
        top_scores_ = {};
        claims_.set_record(proposer.board().record());
    }

private:
    /// The claim that is the best.
    struct settled_claim {
        claim_id id = 0;
        proposal point;
        std::vector<vote> votes; ///< its quorum
    };

    struct open_claim {
        proposal point;
        std::optional<std::uint64_t> place{}; ///< in the `rollback_updater`'s log, once the updater has been told
        std::optional<vote> held{};           ///< what the updater believes
        std::optional<vote> former{};         ///< its verdict, if it is being confirmed anew
    };

    struct arrival {
        claim_id id;
        std::int64_t time;
        std::uint64_t position;
    };

    void register_vote(vote& cast, bool stolen) {
        reputation_.count_result(cast.worker);
        cast.answerable = !cast.judged.failed() || stolen;
        if (sizes_.settled() || cast.judged.failed()) return;
        rules_.sizes = sizes_.add(cast.judged);
        claims_.set_rules(rules_);
    }

    static bool matters(const Proposer& proposer, const proposal& point, score judged) {
        return !judged.failed() && (judged < proposer.board().record() || point.from != origin::bred ||
                                    proposer.updater().live().would_use(point.code, judged, point.memo));
    }

    /// A result that the updater holds is still in use if one that is better by one unit in the last place would
    /// replace it.
    [[nodiscard]] bool overtaken(const Proposer& proposer, claim_id id) const {
        if (claims_.urgent(id)) return false;
        score judged = claims_[id].best_claimed();
        const open_claim& own = open_.at(id);
        if (own.held) judged.value = std::nextafter(judged.value, std::numeric_limits<double>::lowest());
        return !matters(proposer, own.point, judged);
    }

    /// Has the updater hold `cast` for this point, or nothing if it is null.
    void set_told_value(Proposer& proposer, open_claim& own, const vote* cast) {
        if (own.held ? cast != nullptr && rules_.agree(own.held->judged, cast->judged) : cast == nullptr) return;

        auto& updater = proposer.updater();
        if (own.place && !updater.live().retracts()) {
            updater.amend(*own.place, cast != nullptr ? &cast->judged : nullptr);
        } else {
            const auto* const job = own.point.from == origin::bred ? &own.point.memo : nullptr;
            if (own.held) updater.retract(own.point.code, own.held->judged, job);
            // A job is told at most once, so a correction comes as a point that was not asked for.
            if (own.place) own.point.detach();
            own.place = updater.position();
            if (cast != nullptr) proposer.learn(own.point, cast->judged);
        }
        if (own.held) top_scores_.remove(own.held->judged);
        if (cast != nullptr) top_scores_.add(cast->judged);
        own.held = cast != nullptr ? std::optional(*cast) : std::nullopt;
    }

    /// The updater is left with no result for this point, and expects none.
    void withdraw(Proposer& proposer, open_claim& own) {
        if (!own.place) proposer.forget(own.point);
        set_told_value(proposer, own, nullptr);
    }

    ballot close(claim_id id) {
        open_.erase(id);
        return claims_.close(id);
    }

    void give_up(Proposer& proposer, claim_id id) {
        withdraw(proposer, open_.at(id));
        audit_.undecided += close(id).disputed() ? 1 : 0;
    }

    void accept_unchecked(Proposer& proposer, claim_id id) {
        set_told_value(proposer, open_.at(id), claims_[id].worst_claimed());
        close(id);
    }

    /// No claim that could be false and the best stays with the updater once it is too old to be taken back.
    void age_out(Proposer& proposer, claim_id id) {
        open_claim& own = open_.at(id);
        if (id == claims_.first_leader() && !claims_[id].disputed()) {
            withdraw(proposer, own);
            own.point.detach();
            own.place.reset();
            arrivals_.push_back({id, proposer.board().evaluations(), proposer.updater().position()});
        } else if (own.held && !claims_.leads(id) && !claims_[id].disputed()) {
            close(id);
        } else {
            give_up(proposer, id);
        }
    }

    /// After a change of votes that leaves no quorum. Until one is reached, the worst vote stands in.
    void reconsider(Proposer& proposer, claim_id id) {
        const ballot& votes = claims_[id];
        open_claim& own = open_.at(id);
        const bool fails = votes.failures() >= rules_.quorum;
        const bool endless = votes.voters() > 4 * std::int64_t{rules_.quorum} || votes.failures() > 2 * rules_.quorum;
        const bool baseless =
            votes.worst_claimed() == nullptr && (fails || (votes.votes().empty() && own.point.from == origin::bred));
        if (fails && votes.worst_claimed() == nullptr && !own.place) {
            proposer.learn(own.point, {});
            proposer.offer_as_best(own.point, {}, {});
            close(id);
        } else if (endless || baseless) {
            give_up(proposer, id);
        } else if (own.place) {
            set_told_value(proposer, own, fails ? nullptr : votes.worst_claimed());
        }
    }

    /// Nobody is blamed yet. But false results are usually better than true ones, so the latest other results of the
    /// worker with the better claim wait for their checks.
    void dispute(Proposer& proposer, claim_id id) {
        ++disputes_;
        const ballot& votes = claims_[id];
        const worker_id claimant = std::ranges::min(votes.votes(), {}, &vote::judged).worker;
        if (claimant == anonymous || votes.failures() > 0) return;
        reputation_.suspect(claimant);
        for (int latest = 3; const claim_id other : claims_.claims_of(claimant)) {
            if (other == id || claims_[other].votes().size() > 1) continue;
            if (latest-- == 0) break;
            set_told_value(proposer, open_.at(other), nullptr);
            claims_.make_urgent(other);
        }
    }

    void settle(Proposer& proposer, claim_id id) {
        open_claim& own = open_.at(id);
        const vote verdict = claims_[id].verdict(rules_);
        set_told_value(proposer, own, &verdict);
        best_was_false_ = best_was_false_ || (own.former && !rules_.agree(own.former->judged, verdict.judged));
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
        const std::uint64_t before = proposer.best_number();
        proposer.offer_as_best(settled.point, verdict.judged, right);
        if (proposer.best_number() != before) best_ = std::move(settled);
        claims_.set_record(proposer.board().record());
        ++audit_.confirmed;
        for (const worker_id worker : right) reputation_.confirm(worker);
        for (const worker_id worker : wrong) penalize(proposer, worker);
    }

    /// A worker that is shut out loses all its open votes, and its vote for the best.
    void penalize(Proposer& proposer, worker_id worker) {
        if (!reputation_.refute(worker)) return;
        appeals_.open(worker);
        proposer.clear_memory();
        proposer.retract_samples(worker);
        proposer.doubt_front(worker);
        claims_.set_record(proposer.board().record());
        if (best_ && !proposer.board().noisy() && std::ranges::count(best_->votes, worker, &vote::worker) > 0) {
            settled_claim doubted = std::move(*best_);
            best_.reset();
            reopen(proposer, std::move(doubted));
        }
        for (const claim_id id : claims_.claims_of(worker)) {
            claims_.remove(id, worker);
            reconsider(proposer, id);
        }
    }

    void reopen(Proposer& proposer, settled_claim doubted) {
        proposer.board().withdraw();
        claims_.set_record(proposer.board().record());
        doubted.point.detach();
        open_.emplace(doubted.id, open_claim{.point = std::move(doubted.point), .former = doubted.votes.front()});
        std::erase_if(arrivals_, [&](const arrival& one) { return one.id == doubted.id; });
        arrivals_.push_back({doubted.id, proposer.board().evaluations(), proposer.updater().position()});
        for (vote& cast : doubted.votes) claims_.add(doubted.id, std::move(cast));
        claims_.make_urgent(doubted.id);
    }

    validation_rules rules_;
    pending_claims<> claims_;
    worker_reputation reputation_;
    top_scores top_scores_;
    typical_size sizes_;
    appeals<proposal> appeals_;
    std::optional<settled_claim> best_;
    bool best_was_false_ = false;
    std::unordered_map<claim_id, open_claim> open_;
    std::deque<arrival> arrivals_;
    asyncopt::audit audit_;
    std::int64_t disputes_ = 0;
};

} // namespace starling::asyncopt::detail
