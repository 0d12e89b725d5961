#pragma once

#include <asyncopt/detail/dense.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/spaces/box.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>

namespace starling::asyncopt::detail {

/// The scores of recent points of a box with integers, where updaters often propose the same point again.
class recall {
public:
    /// Empty if the box has no integer.
    static std::optional<recall> for_box(const box& space) {
        recall memory;
        bool integers = false;
        for (Eigen::Index i = 0; i < space.dimension(); ++i) {
            if (space[i].lower == space[i].upper) continue;
            integers = integers || space[i].whole;
            memory.points_ *= space[i].whole ? space[i].upper - space[i].lower + 1 : 1e300;
        }
        if (!integers) return std::nullopt;
        memory.capacity_ = static_cast<std::size_t>(std::min<Eigen::Index>(50'000, 1'000'000 / space.dimension()));
        return memory;
    }

    /// A failure may not happen again, so it is not kept.
    void keep(const Eigen::VectorXd& x, score result) {
        if (scores_.size() >= capacity_) scores_.clear();
        if (!result.failed()) scores_.emplace(x, result);
    }

    /// Empty for a new point, and for all once no new point is left.
    [[nodiscard]] std::optional<score> find(const Eigen::VectorXd& x) const {
        const auto found = scores_.find(x);
        if (found == scores_.end() || static_cast<double>(scores_.size()) >= points_) return std::nullopt;
        return found->second;
    }

private:
    std::map<vector, score, decltype(&before)> scores_{before};
    double points_ = 1;
    std::size_t capacity_ = 0;
};

} // namespace starling::asyncopt::detail
