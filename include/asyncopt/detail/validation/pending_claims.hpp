#pragma once

#include <asyncopt/detail/validation/ballot.hpp>
#include <asyncopt/detail/validation/rules.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/score.hpp>
#include <starling/detail/compiled.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <iterator>
#include <optional>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// A claim is a point whose value is not settled. It goes by the id of the job that first evaluated it.
using claim_id = std::uint64_t;

/// The claims, and the order in which they are checked. A *leader* is one that would become the best if it were true.
template <starling::detail::lazy = void>
class pending_claims {
public:
    /// How far down the order a check may be taken from.
    enum class reach : std::uint8_t { leader, urgent, all };

    explicit pending_claims(validation_rules rules) : rules_(std::move(rules)) {}

    [[nodiscard]] bool holds(claim_id id) const { return claims_.contains(id); }
    [[nodiscard]] const ballot& operator[](claim_id id) const { return claims_.at(id).votes; }
    [[nodiscard]] bool leads(claim_id id) const { return leaders_.contains({claims_.at(id).rank, id}); }
    [[nodiscard]] bool urgent(claim_id id) const { return claims_.at(id).urgent; }
    [[nodiscard]] std::int64_t size() const { return std::ssize(claims_); }
    [[nodiscard]] std::int64_t waiting() const { return std::ssize(queue_); }
    [[nodiscard]] std::int64_t urgently_waiting() const { return urgently_waiting_; }
    [[nodiscard]] std::int64_t leaders() const { return std::ssize(leaders_); }

    [[nodiscard]] std::optional<claim_id> first_leader() const {
        return leaders_.empty() ? std::nullopt : std::optional(leaders_.begin()->second);
    }

    [[nodiscard]] std::optional<claim_id> first_waiting() const {
        return queue_.empty() ? std::nullopt : std::optional(std::get<2>(*queue_.begin()));
    }

    /// Those that a worker has voted on, newest first.
    [[nodiscard]] std::vector<claim_id> claims_of(worker_id worker) const {
        std::vector<claim_id> ids;
        for (auto next = voters_.lower_bound({worker, 0}); next != voters_.end() && next->first == worker; ++next)
            ids.push_back(next->second);
        std::ranges::reverse(ids);
        return ids;
    }

    /// Opens the claim if it is new.
    void add(claim_id id, vote cast) {
        if (cast.worker != anonymous) voters_.emplace(cast.worker, id);
        if (const auto [place, fresh] = claims_.try_emplace(id); fresh) place->second.turn = turns_++;
        change(id, [&](claim& own) {
            own.votes.add(std::move(cast), rules_);
            own.urgent = own.urgent || own.votes.disputed();
        });
    }

    void remove(claim_id id, worker_id worker) {
        voters_.erase({worker, id});
        change(id, [&](claim& own) { own.votes.remove(worker, rules_); });
    }

    void make_urgent(claim_id id) {
        change(id, [](claim& own) { own.urgent = true; });
    }

    /// Sends a claim to the back of its queue.
    void postpone(claim_id id) {
        change(id, [&](claim& own) { own.turn = turns_++; });
    }

    ballot close(claim_id id) {
        claim own = std::move(claims_.extract(id).mapped());
        unfile(id, own);
        for (const vote& cast : own.votes.votes()) voters_.erase({cast.worker, id});
        return std::move(own.votes);
    }

    void set_rules(const validation_rules& rules) { rules_ = rules; }

    /// Sets the score that a leader has to beat.
    void set_record(score record) {
        if (std::exchange(record_, record) < record) {
            for (const auto& [id, own] : claims_) leaders_.emplace(own.rank, id);
        }
        leaders_.erase(leaders_.lower_bound({record, 0}), leaders_.end());
    }

    void send_check(claim_id id, std::uint64_t job, worker_id worker) {
        change(id, [&](claim& own) { own.checks.push_back({job, worker}); });
        sent_.emplace_back(job, id);
    }

    /// The check has come back, or is no longer waited for.
    void end_check(claim_id id, std::uint64_t job) {
        if (holds(id))
            change(id, [&](claim& own) { std::erase_if(own.checks, [&](check c) { return c.job == job; }); });
    }

    /// Stops waiting for the checks that were sent before `job`, so that they are sent again.
    void end_checks_before(std::uint64_t job) {
        for (; !sent_.empty() && sent_.front().first < job; sent_.pop_front())
            end_check(sent_.front().second, sent_.front().first);
    }

    [[nodiscard]] bool wants_check(claim_id id, worker_id worker) const {
        return wanted(claims_.at(id)) > 0 && suits(claims_.at(id), worker);
    }

    /// The claim that `worker` should check next. The first leader may have `spare` more checks out than it needs.
    [[nodiscard]] std::optional<claim_id> pick(worker_id worker, reach depth, int spare) const {
        std::size_t seen = 0;
        for (const auto& [rank, id] : leaders_) {
            const claim& own = claims_.at(id);
            const bool disputed = own.votes.disputed();
            if (wanted(own) + (disputed ? 0 : std::exchange(spare, 0)) > 0 && suits(own, worker)) return id;
            ++seen;
            if (seen == lookahead || (!disputed && depth != reach::all && seen >= 2)) break;
        }
        seen = 0;
        for (const auto& [routine, turn, id] : queue_) {
            if (depth == reach::leader || (routine && depth != reach::all) || seen++ == lookahead) break;
            if (suits(claims_.at(id), worker)) return id;
        }
        return std::nullopt;
    }

private:
    static constexpr std::size_t lookahead = 12; ///< bounds the time of a pick

    struct check {
        std::uint64_t job;
        worker_id worker;
    };

    struct claim {
        ballot votes;
        std::vector<check> checks; ///< those that are out
        score rank;
        std::uint64_t turn = 0;
        bool urgent = false;
    };

    static bool suits(const claim& own, worker_id worker) {
        return !own.votes.heard(worker) &&
               (worker == anonymous || std::ranges::count(own.checks, worker, &check::worker) == 0);
    }

    [[nodiscard]] std::int64_t wanted(const claim& own) const {
        const int agreed = own.votes.worst_claimed() != nullptr ? own.votes.support() : own.votes.failures();
        return rules_.quorum - agreed - std::ssize(own.checks);
    }

    void unfile(claim_id id, const claim& own) {
        if (queue_.erase({!own.urgent, own.turn, id}) > 0 && own.urgent) --urgently_waiting_;
        leaders_.erase({own.rank, id});
    }

    template <std::invocable<claim&> Edit>
    void change(claim_id id, const Edit& edit) {
        claim& own = claims_.at(id);
        unfile(id, own);
        edit(own);
        own.rank = own.votes.best_claimed();
        if (wanted(own) > 0) {
            queue_.emplace(!own.urgent, own.turn, id);
            urgently_waiting_ += own.urgent ? 1 : 0;
        }
        if (own.rank < record_) leaders_.emplace(own.rank, id);
    }

    validation_rules rules_;
    std::unordered_map<claim_id, claim> claims_;
    std::set<std::tuple<bool, std::uint64_t, claim_id>> queue_; ///< those that want a check: the urgent, then by turn
    std::set<std::pair<score, claim_id>> leaders_;
    std::set<std::pair<worker_id, claim_id>> voters_;
    std::deque<std::pair<std::uint64_t, claim_id>> sent_; ///< by job
    score record_;
    std::uint64_t turns_ = 0;
    std::int64_t urgently_waiting_ = 0;
};

} // namespace starling::asyncopt::detail
