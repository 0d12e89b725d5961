#pragma once

#include <asyncopt/job.hpp>
#include <asyncopt/observation.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// The feasible results that no other is at least as good as in every objective, in order of the first. Beyond its
/// capacity, a newcomer replaces its nearest neighbour.
template <std::semiregular Genome>
class pareto_archive {
public:
    static constexpr std::size_t capacity = 5000;

    struct member {
        Genome x;
        observation judged;
        std::vector<worker_id> workers; ///< that have given it
    };

    [[nodiscard]] const std::vector<member>& members() const { return members_; }

    [[nodiscard]] bool would_take(const observation& judged) const {
        if (judged.objectives().empty() || !judged.feasible()) return false;
        return std::ranges::none_of(members_, [&](const member& one) {
            return one.judged.objectives().size() != judged.objectives().size() || weakly_dominates(one.judged, judged);
        });
    }

    /// Whether it has been taken.
    bool offer(const Genome& x, const observation& judged, std::span<const worker_id> workers) {
        if (!would_take(judged)) return false;
        std::erase_if(members_, [&](const member& one) { return weakly_dominates(judged, one.judged); });
        if (members_.size() == capacity) members_.erase(nearest(judged.objectives()));
        const auto after = std::ranges::find_if(members_, [&](const member& one) { return judged < one.judged; });
        members_.insert(after, {x, judged, {workers.begin(), workers.end()}});
        return true;
    }

    /// Takes out the members that `worker` has vouched for, or all for `anonymous`, and gives their points.
    std::vector<Genome> withdraw(worker_id worker) {
        std::vector<Genome> points;
        std::erase_if(members_, [&](const member& one) {
            const bool doubted = worker == anonymous || std::ranges::count(one.workers, worker) > 0;
            if (doubted) points.push_back(one.x);
            return doubted;
        });
        return points;
    }

private:
    /// By the largest difference in any objective, as a share of its range. The first member stays: it is the best.
    [[nodiscard]] auto nearest(std::span<const double> to) const {
        std::vector<double> distances(members_.size());
        distances.front() = std::numeric_limits<double>::infinity();
        for (std::size_t k = 0; k < to.size(); ++k) {
            double low = to[k];
            double high = to[k];
            for (const member& one : members_) {
                low = std::min(low, one.judged.objectives()[k]);
                high = std::max(high, one.judged.objectives()[k]);
            }
            for (std::size_t i = 0; i < members_.size() && low < high; ++i)
                distances[i] =
                    std::max(distances[i], std::abs(members_[i].judged.objectives()[k] - to[k]) / (high - low));
        }
        return members_.begin() + (std::ranges::min_element(distances) - distances.begin());
    }

    std::vector<member> members_;
};

} // namespace starling::asyncopt::detail
