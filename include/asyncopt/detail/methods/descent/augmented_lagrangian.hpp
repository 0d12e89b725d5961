#pragma once

#include <asyncopt/detail/methods/common/evaluated_point.hpp>
#include <asyncopt/observation.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

namespace starling::asyncopt::detail {

/// The method of multipliers, for more parameters or constraints than can be modelled. Each *round* minimises
///   f + sum_k (max(0, lambda_k + rho (g_k + delta))^2 - lambda_k^2) / (2 rho)
/// without constraints, and then sets lambda_k to that maximum. The rounds alone would near the constraints from
/// outside and never meet them, so the margin delta is a share of the last round's distance from them.
class augmented_lagrangian {
public:
    explicit augmented_lagrangian(const evaluated_point& start)
        : multipliers_(start.result.constraints.size()), lowest_(start),
          penalty_(10 * std::max(1.0, std::abs(start.result.value)) /
                   std::max(1.0, start.result.violation * start.result.violation)) {}

    [[nodiscard]] const evaluated_point& lowest() const { return lowest_; }

    [[nodiscard]] double operator()(const observation& result) const {
        double sum = 0;
        for (std::size_t k = 0; k < multipliers_.size(); ++k) {
            const double shift = std::max(-multipliers_[k], penalty_ * (result.constraints[k] + margin_));
            sum += shift * (shift + 2 * multipliers_[k]);
        }
        return result.value + sum / (2 * penalty_);
    }

    void observe(const evaluated_point& seen) {
        if ((*this)(seen.result) < (*this)(lowest_.result)) lowest_ = seen;
    }

    /// Ends a round at its lowest point. False if another would gain nothing.
    bool next_round() {
        double distance = 0;
        for (std::size_t k = 0; k < multipliers_.size(); ++k) {
            const double g = lowest_.result.constraints[k];
            distance = std::max(distance, std::abs(std::max(g, -multipliers_[k] / penalty_)));
            multipliers_[k] = std::max(0.0, multipliers_[k] + penalty_ * (g + margin_));
        }
        if (distance > distance_ / 2) penalty_ *= 10;
        distance_ = distance;
        margin_ = distance / 20;
        return ++rounds_ < 30 && (distance > 1e-10 || !lowest_.result.feasible());
    }

private:
    std::vector<double> multipliers_;
    evaluated_point lowest_; ///< in this round
    double penalty_;         ///< rho
    double margin_ = 0;
    double distance_ = std::numeric_limits<double>::infinity();
    int rounds_ = 0;
};

} // namespace starling::asyncopt::detail
