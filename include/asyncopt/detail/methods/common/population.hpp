#pragma once

#include <asyncopt/score.hpp>
#include <asyncopt/spaces/region.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace starling::asyncopt::detail {

inline constexpr std::int64_t max_population = 10'000'000;

/// Refuses a population that is too small for its method, or that would take more than 8 GB.
inline std::int64_t checked_population(std::string_view call, std::int64_t size, std::int64_t least,
                                       const region& domain) {
    support::require_between(call, "population", size, least,
                             std::min(max_population, 1'000'000'000 / domain.dimension()));
    return size;
}

/// Scored points in numbered slots, which fill from the first.
class population {
public:
    population(Eigen::Index dimension, Eigen::Index capacity) : points_(Eigen::MatrixXd::Zero(dimension, capacity)) {}

    [[nodiscard]] Eigen::Index size() const { return std::ssize(scores_); }
    [[nodiscard]] Eigen::Index capacity() const { return points_.cols(); }
    [[nodiscard]] bool full() const { return size() == capacity(); }
    [[nodiscard]] Eigen::MatrixXd::ConstColXpr operator[](Eigen::Index slot) const { return points_.col(slot); }
    [[nodiscard]] score score_of(Eigen::Index slot) const { return scores_[static_cast<std::size_t>(slot)]; }
    [[nodiscard]] Eigen::Index best() const { return best_; }
    [[nodiscard]] Eigen::Index worst() const { return std::ranges::max_element(scores_) - scores_.begin(); }

    /// Whether a result would fill the next slot or, when all are full, match or beat the holder of `slot`.
    [[nodiscard]] bool admits(Eigen::Index slot, score result) const {
        return !result.failed() && (!full() || result <= score_of(slot));
    }

    /// Stores a result that `admits` allows, and gives the slot that it took.
    Eigen::Index admit(Eigen::Index slot, const Eigen::VectorXd& x, score result) {
        if (!full()) {
            slot = size();
            scores_.emplace_back();
        }
        points_.col(slot) = x;
        scores_[static_cast<std::size_t>(slot)] = result;
        if (result < score_of(best_)) best_ = slot;
        return slot;
    }

private:
    Eigen::MatrixXd points_;
    std::vector<score> scores_;
    Eigen::Index best_ = 0;
};

} // namespace starling::asyncopt::detail
