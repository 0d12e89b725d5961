#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/portfolio/axis_profile.hpp>
#include <asyncopt/detail/methods/portfolio/context.hpp>
#include <asyncopt/detail/methods/portfolio/member.hpp>
#include <asyncopt/score.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Coordinate search: changes one coordinate of the best point at a time, which finds the global minimum of a function
/// whose parameters hardly interact, and moves integers and crosses plateaus on any other.
///
/// Most moves sweep a coordinate's whole range along a golden-ratio sequence, which leaves no gaps; the rest are steps
/// of every size, and visits to the dips that the sweep has found. Moves that helped a point which has since been
/// overtaken are tried again, together, on the new best.
class axis_scan : public member_defaults {
public:
    struct memo {
        std::optional<Eigen::Index> axis{}; ///< empty for moves tried again
        score from{};
    };

    static constexpr allocation_terms terms{.early_weight = 0.08,
                                            .late_weight = 0.08,
                                            .base_half_life = 200,
                                            .success_bonus = 1.5,
                                            .bonus_half_life = 1000};

    explicit axis_scan(const portfolio_context& now) : profiles_(static_cast<std::size_t>(now.domain.dimension())) {}

    static double results_per_success(const portfolio_context& now) {
        return 10 * static_cast<double>(now.domain.dimension());
    }

    static bool would_use(const vector& /*x*/, score result, const memo& job) { return result < job.from; }

    memo ask(vector& x, random_stream& random, const portfolio_context& now) {
        x = now.best.x;
        for (const auto& [axis, move] : std::exchange(late_moves_, {})) x[axis] = move.place;
        if (x != now.best.x) return {};

        if (phases_.size() == 0) phases_ = now.domain.sample(random) - now.domain.lower;
        const Eigen::Index i = std::exchange(next_, (next_ + 1) % x.size());
        const double lower = now.domain.lower[i];
        const double upper = now.domain.upper[i];
        axis_profile& profile = profiles_[static_cast<std::size_t>(i)];
        profile.follow(x[i], (upper - lower) / 300);
        if (const auto dip = random.chance(0.7) ? profile.promising() : std::nullopt) {
            x[i] = *dip;
        } else if (random.chance(0.7)) {
            phases_[i] = std::fmod(phases_[i] + std::numbers::phi * (upper - lower), upper - lower);
            x[i] = lower + phases_[i];
        } else {
            const double step = std::max(now.domain.step[i], (upper - lower) * std::pow(10, random.uniform(-3, -0.7)));
            const bool down = x[i] + step > upper || (x[i] - step >= lower && random.chance(0.5));
            x[i] += down ? -step : step;
        }
        return {i, now.best.result.rank()};
    }

    void tell(const evaluated_point& seen, const memo& job, const portfolio_context& now) {
        const auto& [x, result] = seen;
        if (!job.axis) return;
        if (result.feasible() && job.from.feasible()) {
            const auto capacity = std::clamp<std::size_t>(1'000'000 / profiles_.size(), 8, 512);
            profiles_[static_cast<std::size_t>(*job.axis)].add(x[*job.axis], result.value - job.from.value, capacity);
        }
        if (result >= job.from || job.from == now.best.result) return;
        helpful_move& kept = late_moves_[*job.axis];
        if (gain(job.from, result) > kept.gain) kept = {x[*job.axis], gain(job.from, result)};
    }

private:
    struct helpful_move {
        double place = 0;
        double gain = 0;
    };

    vector phases_; ///< where each sweep stands, above the lower bound
    std::vector<axis_profile> profiles_;
    std::map<Eigen::Index, helpful_move> late_moves_;
    Eigen::Index next_ = 0;
};

} // namespace starling::asyncopt::detail
