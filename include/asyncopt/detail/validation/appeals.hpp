#pragma once

#include <asyncopt/detail/validation/ballot.hpp>
#include <asyncopt/detail/validation/rules.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/score.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Tells workers that are wrong on their own from a second camp, whose side a quorum takes or not by luck.
///
/// Before a worker that is shut out leaves, it evaluates a few points on which others were outvoted. If a quorum of the
/// outvoted agree on one, two quorums contradict each other, and no vote can say which is right.
template <std::copyable Proposal>
class appeals {
public:
    struct dissent {
        Proposal point;
        vote outvoted;
        vote verdict;
        std::vector<worker_id> supporters; ///< of the outvoted side
    };

    /// The latest of each of the last 64 workers is kept.
    void record(const Proposal& point, const vote& outvoted, const vote& verdict) {
        std::erase_if(dissents_, [&](const auto& kept) {
            return kept.second.outvoted.worker == outvoted.worker && !wanted(kept.first);
        });
        if (dissents_.size() >= 64 && !wanted(dissents_.begin()->first)) dissents_.erase(dissents_.begin());
        dissents_.emplace(numbers_++, dissent{point, outvoted, verdict, {outvoted.worker}});
    }

    void open(worker_id worker) {
        std::vector<std::uint64_t> numbers;
        for (auto next = dissents_.rbegin(); next != dissents_.rend() && numbers.size() < 6; ++next) {
            if (std::ranges::count(next->second.supporters, worker) == 0) numbers.push_back(next->first);
        }
        if (!numbers.empty()) open_.emplace(worker, appeal{std::move(numbers)});
    }

    [[nodiscard]] bool any() const { return !open_.empty(); }
    [[nodiscard]] bool has(worker_id worker) const { return open_.contains(worker); }

    /// Whose job is due: the asker's or, if it has no name, anyone's.
    [[nodiscard]] std::optional<worker_id> due(worker_id asker) const {
        for (const auto& [worker, own] : open_) {
            if (!own.out && (asker == anonymous || asker == worker)) return worker;
        }
        return std::nullopt;
    }

    const Proposal& send(worker_id worker) {
        appeal& own = open_.at(worker);
        own.out = true;
        return dissents_.at(own.numbers.back()).point;
    }

    /// Gives the dissent if this vote has brought it a quorum.
    const dissent* receive(const vote& cast, const validation_rules& rules) {
        if (!has(cast.worker)) return nullptr;
        appeal& own = open_.at(cast.worker);
        dissent& tried = dissents_.at(own.numbers.back());
        own.numbers.pop_back();
        own.out = false;
        if (own.numbers.empty()) open_.erase(cast.worker);
        if (!rules.agree(cast.judged, tried.outvoted.judged)) return nullptr;
        tried.supporters.push_back(cast.worker);
        return std::ssize(tried.supporters) >= rules.quorum ? &tried : nullptr;
    }

    /// Its job is sent again.
    void lose(worker_id worker) {
        if (!has(worker)) return;
        open_.at(worker).out = false;
        if (++open_.at(worker).losses == 3) close(worker);
    }

    void close(worker_id worker) { open_.erase(worker); }
    void close_all() { open_.clear(); }

private:
    struct appeal {
        std::vector<std::uint64_t> numbers;
        bool out = false;
        int losses = 0;
    };

    [[nodiscard]] bool wanted(std::uint64_t number) const {
        return std::ranges::any_of(open_,
                                   [&](const auto& one) { return std::ranges::count(one.second.numbers, number) > 0; });
    }

    std::map<std::uint64_t, dissent> dissents_;
    std::map<worker_id, appeal> open_;
    std::uint64_t numbers_ = 0;
};

} // namespace starling::asyncopt::detail
