#pragma once

#include <asyncopt/detail/methods/common/evaluated_point.hpp>
#include <asyncopt/detail/methods/portfolio/start_scale.hpp>
#include <asyncopt/spaces/region.hpp>
#include <starling/random.hpp>

#include <cmath>
#include <cstdint>

namespace starling::asyncopt::detail {

/// What the members of the portfolio know of the search as a whole.
struct portfolio_context {
    region domain;
    std::int64_t budget = 0; ///< doubles whenever it is overrun
    bool noisy = false;
    std::int64_t spent = 0;
    evaluated_point best{};
    double jobs_at_once = 1;
    start_scale scale{domain};

    [[nodiscard]] double dimension() const { return static_cast<double>(domain.dimension()); }
    [[nodiscard]] double remaining() const { return static_cast<double>(budget - spent); }

    /// The results in which a descent gets to the end of a curved valley.
    [[nodiscard]] double descent_length() const { return (100 + 5 * dimension()) * dimension() + 60 * jobs_at_once; }

    /// The domain for a run that is to look elsewhere.
    [[nodiscard]] region restart_domain(random_stream& random) const { return scale.widened(domain, random); }

    /// The arithmetic operations that a model may cost for each result; over a run they add up to about 1e10. Whoever
    /// has a small budget has slow evaluations, early results gain most, and all workers wait while a model is fitted.
    [[nodiscard]] double allowance() const {
        return 3e9 * std::pow(static_cast<double>(spent + 100), -0.75) *
               std::pow(static_cast<double>(budget) * jobs_at_once, -0.25);
    }
};

/// 1 for n = 0, 1/2 at `half`, and then falling as n to the minus `power`.
inline double fading(double n, double half, double power = 2) {
    return 1 / (1 + std::pow(n / half, power));
}

} // namespace starling::asyncopt::detail
