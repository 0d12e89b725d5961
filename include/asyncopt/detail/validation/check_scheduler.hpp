#pragma once

#include <asyncopt/detail/methods/common/concurrency_estimator.hpp>
#include <asyncopt/detail/validation/pending_claims.hpp>
#include <asyncopt/detail/validation/rules.hpp>
#include <asyncopt/job.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

namespace starling::asyncopt::detail {

/// How a search stands when a job is asked for.
struct situation {
    std::int64_t budget = 0; ///< 0: none
    std::int64_t evaluations = 0;
    std::int64_t in_flight = 0;
    std::int64_t population = 0;
    std::int64_t shut_out = 0;
    bool ready = true;      ///< a new point can be had
    bool on_target = false; ///< the first leader would end the run
    bool noisy = false;
    double chance = 0; ///< uniform on [0, 1)
};

/// Decides whether the next job is a check.
class check_scheduler {
public:
    struct choice {
        std::optional<claim_id> check{};
        bool wait = false; ///< it would be better to give this worker no job now
    };

    explicit check_scheduler(validation_rules rules) : rules_(std::move(rules)) {}

    /// `absent` of the workers that are shut out so far are not in this pool.
    void set_pool_size(std::int64_t workers, std::int64_t absent) {
        support::require_setting(workers == 0 || workers >= rules_.quorum, "asyncopt::search", "quorum", rules_.quorum,
                                 " needs as many workers, but the pool has ", workers,
                                 "; add workers or threads, or do without a validator");
        pool_size_ = workers;
        absent_ = absent;
    }

    /// The workers that can be counted on; empty if the pool's size is not known.
    [[nodiscard]] std::optional<std::int64_t> voters(std::int64_t shut_out) const {
        return pool_size_ > 0 ? std::optional(pool_size_ + absent_ - shut_out) : std::nullopt;
    }

    std::int64_t ask_index() { return concurrency_.enter(); }

    /// `disputes` counts all so far.
    void count_result(std::int64_t ask_index, std::int64_t disputes) {
        concurrency_.leave(ask_index);
        const auto fresh = static_cast<double>(disputes - disputes_);
        dispute_share_ += (fresh - dispute_share_) / std::max(200.0, 2 * concurrency_.size());
        disputes_ = disputes;
    }

    /// The jobs after which a check that has not come back is sent again.
    [[nodiscard]] std::uint64_t resend_after() const { return static_cast<std::uint64_t>(16 + 4 * at_once()); }

    /// The results after which a claim is let go.
    [[nodiscard]] std::int64_t claim_lifetime(std::int64_t population) const {
        const std::int64_t rounds = rules_.kind == validator_kind::optimistic ? 4 : 16;
        return std::max({std::int64_t{2048}, rounds * at_once(), rounds * population});
    }

    /// The results after which a would-be best that has got no quorum never will.
    [[nodiscard]] double max_wait_for_quorum() const {
        return static_cast<double>(10'000 + 20 * at_once()) / rules_.rate.value_or(1);
    }

    /// The end of the budget, which goes to confirming the best.
    [[nodiscard]] std::int64_t reserve(std::int64_t budget) const {
        const std::int64_t quorum = rules_.quorum;
        return std::min(std::clamp(budget / 100, 2 * quorum, 50 * quorum), std::max(quorum - 1, budget / 3));
    }

    [[nodiscard]] choice choose(const pending_claims<>& claims, worker_id worker, const situation& now) const {
        const std::int64_t left = now.budget > 0 ? now.budget - now.evaluations - reserve(now.budget)
                                                 : std::numeric_limits<std::int64_t>::max();
        // Where jobs may be lost unnoticed, those in flight overstate what will be spent.
        const bool closing = left <= (pool_size_ > 0 ? now.in_flight : std::min(now.in_flight, at_once()));
        // A loop around `ask` spends the reserve on all its workers, so there new points have to end sooner.
        const bool ending = pool_size_ == 0 && left <= std::min(2 * (at_once() - 1), now.budget / 10);
        const bool forced = !now.ready || ending || congested(claims, now);
        const bool drawn = now.chance < rate(claims, now);

        auto depth = pending_claims<>::reach::urgent;
        if (forced || drawn) depth = pending_claims<>::reach::all;
        if (closing && (claims.leaders() > 0 || pool_size_ > 0) && now.ready) depth = pending_claims<>::reach::leader;
        if (rules_.rate && depth == pending_claims<>::reach::urgent) {
            if (!now.on_target) return {};
            depth = pending_claims<>::reach::leader;
        }
        const bool near_end = now.on_target || ending;
        const int spare = near_end ? static_cast<int>(std::min<std::int64_t>(4, at_once() / 8)) : 0;
        if (const auto check = claims.pick(worker, depth, spare)) return {check, saves_for_last(now)};
        if (!closing && now.ready && !congested(claims, now)) return {};
        const auto other = claims.pick(anonymous, depth, 0);
        return {.wait = now.in_flight > 0 || (other && claims[*other].voters() < voters(now.shut_out))};
    }

private:
    [[nodiscard]] std::int64_t at_once() const { return std::max<std::int64_t>(1, std::llround(concurrency_.size())); }

    /// Half of the reserve waits for the jobs that are out, since the best may be among them.
    [[nodiscard]] bool saves_for_last(const situation& now) const {
        if (pool_size_ == 0 || now.budget == 0 || now.in_flight == 0 || now.on_target) return false;
        return now.budget - now.evaluations - now.in_flight <= (reserve(now.budget) + 1) / 2;
    }

    /// Whether claims come in faster than the other workers check them. Under noise the samples for the best's mean
    /// are urgent claims, and one that is never checked is lost to the mean. They begin only once a leader is
    /// confirmed.
    [[nodiscard]] bool congested(const pending_claims<>& claims, const situation& now) const {
        if (now.noisy && claims.urgently_waiting() > at_once()) return true;
        if (now.noisy && now.budget > 0 && claims.leaders() > at_once() + now.budget / 20) return true;
        if (rules_.rate) return false;
        if (rules_.kind == validator_kind::full_quorum) return claims.waiting() > 4 + at_once();
        const std::int64_t backlog = rules_.kind == validator_kind::optimistic ? claims.leaders() : claims.waiting();
        return backlog > 64 + 2 * std::max(at_once(), now.population);
    }

    [[nodiscard]] double rate(const pending_claims<>& claims, const situation& now) const {
        if (rules_.kind == validator_kind::full_quorum) return 1;
        const auto waiting = static_cast<double>(claims.waiting());
        const double by_queue = waiting / (waiting + static_cast<double>(std::max<std::int64_t>(1, now.population)));
        const double by_disputes = std::min(0.5, 0.02 + 3 * dispute_share_);
        return rules_.rate.value_or(rules_.kind == validator_kind::optimistic ? std::min(by_queue, by_disputes)
                                                                              : by_queue);
    }

    validation_rules rules_;
    concurrency_estimator concurrency_;
    double dispute_share_ = 0;
    std::int64_t disputes_ = 0;
    std::int64_t pool_size_ = 0;
    std::int64_t absent_ = 0;
};

} // namespace starling::asyncopt::detail
