#pragma once

#include <asyncopt/detail/search/pareto_archive.hpp>
#include <asyncopt/observation.hpp>
#include <asyncopt/score.hpp>
#include <starling/detail/compiled.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Results from before the run. They guide the updater, but only a fresh evaluation can become the best.
///
/// So the *leaders*, which no other result dominates, are evaluated again, in a *round*. Where that gives less than was
/// recorded, others come to lead, and get a round too. After the third, those that still lead untested are dropped; and
/// so are all the rest if no value has held, since they are then of another model.
template <starling::detail::lazy = void>
class old_result_pool {
public:
    struct entry {
        Eigen::VectorXd x;
        observation judged;
        bool fresh = false;
    };

    void add(Eigen::VectorXd x, observation judged) {
        const std::pair rank(judged.violation, judged.value);
        entries_.emplace(rank, entry{std::move(x), std::move(judged)});
        rounds_ = 0;
        round_due_ = true;
    }

    /// Best first.
    [[nodiscard]] const auto& entries() const { return entries_; }
    [[nodiscard]] bool round_due() const { return round_due_; }

    /// The points of the next round: at most `most`, evenly picked.
    std::vector<Eigen::VectorXd> begin_round(std::size_t most) {
        round_due_ = fell_short_ = false;
        ++rounds_;
        std::vector<const entry*> leaders;
        for (const auto& [rank, one] : entries_) {
            if (!dominated(one, leaders)) leaders.push_back(&one);
            if (leaders.size() == pareto_archive<Eigen::VectorXd>::capacity) break;
        }
        std::erase_if(leaders, [](const entry* one) { return one->fresh; });
        const std::size_t count = std::min(most, leaders.size());
        std::vector<Eigen::VectorXd> points;
        points.reserve(count);
        for (std::size_t i = 0; i < count; ++i)
            points.push_back(leaders[i * (leaders.size() - 1) / std::max<std::size_t>(1, count - 1)]->x);
        return points;
    }

    /// Puts a fresh result in the place of the old ones for `x`. Gives the best of those if it was far off, and
    /// otherwise a failure.
    score replace(const Eigen::VectorXd& x, const observation& fresh) {
        const auto found = std::ranges::find_if(entries_, [&](const auto& one) { return one.second.x == x; });
        if (found == entries_.end()) return {};
        const observation old = found->second.judged;
        std::erase_if(entries_, [&](const auto& one) { return one.second.x == x; });
        if (!fresh.failed()) entries_.emplace(std::pair(fresh.violation, fresh.value), entry{x, fresh, true});
        fell_short_ = fell_short_ || !weakly_dominates(fresh, old);
        const bool near = std::abs(gain(old, fresh)) <= 1e-2 * std::abs(old.value) + 1e-6;
        held_ = held_ || near;
        return near ? score{} : old.rank();
    }

    /// Gives the number of results that are dropped. Under noise no value is expected to hold.
    std::size_t end_round(bool noisy) {
        round_due_ = fell_short_ && rounds_ < 3;
        if (round_due_ || !fell_short_) return 0;
        std::vector<entry> tested;
        for (const auto& [rank, one] : entries_) {
            if (one.fresh) tested.push_back(one);
        }
        return std::erase_if(entries_, [&](const auto& ranked) {
            const entry& one = ranked.second;
            const auto beats = [&](const entry& other) { return weakly_dominates(other.judged, one.judged); };
            return !one.fresh && !noisy && (!held_ || std::ranges::none_of(tested, beats));
        });
    }

private:
    static bool dominated(const entry& one, const std::vector<const entry*>& by) {
        return std::ranges::any_of(by, [&](const entry* other) { return weakly_dominates(other->judged, one.judged); });
    }

    std::multimap<std::pair<double, double>, entry> entries_; ///< by violation and value
    int rounds_ = 0;
    bool round_due_ = false;
    bool fell_short_ = false; ///< a result of this round
    bool held_ = false;
};

} // namespace starling::asyncopt::detail
