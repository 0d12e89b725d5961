#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/evaluated_point.hpp>
#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/spaces/region.hpp>
#include <starling/random.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>

namespace starling::asyncopt::detail {

/// Tests with three evaluations whether a function is a sum of one term for each coordinate. If a and b move
/// complementary halves of the coordinates, such a sum has f(x + a + b) - f(x + a) - f(x + b) + f(x) = 0.
class additivity_test {
public:
    additivity_test(const evaluated_point& base, const region& domain, random_stream& random)
        : corners_{base.x, base.x, base.x}, base_(base.result) {
        for (Eigen::Index i = 0; i < base.x.size(); ++i) {
            const double width = domain.width(i);
            const double move = std::max(domain.step[i], random.uniform(0.03, 0.1) * width);
            const std::size_t half = i < 2 ? static_cast<std::size_t>(i) : static_cast<std::size_t>(random.below(2));
            corners_[half][i] = corners_[2][i] =
                moved_along_axis(domain, i, base.x[i], random.chance(0.5) ? move : -move);
        }
    }

    [[nodiscard]] bool complete() const { return std::ranges::all_of(results_, &std::optional<score>::has_value); }
    [[nodiscard]] bool all_sent() const { return asked_ >= corners_.size(); }

    /// Writes a corner whose result is missing, and gives its number.
    std::size_t ask(vector& x) {
        while (results_[asked_ % 3]) ++asked_;
        x = corners_[asked_ % 3];
        return asked_++ % 3;
    }

    void tell(std::size_t corner, score result) { results_[corner] = result; }

    /// That difference, as a share of the smaller change of the two; 1 if it cannot be told.
    [[nodiscard]] double interaction() const {
        std::array<double, 3> rises{};
        for (std::size_t k = 0; k < 3; ++k) {
            const score result = results_[k].value_or(score{});
            if (!result.feasible() || !base_.feasible()) return 1;
            rises[k] = result.value - base_.value;
        }
        const double smaller = std::min(std::abs(rises[0]), std::abs(rises[1]));
        return smaller > 0 ? std::abs(rises[2] - rises[0] - rises[1]) / smaller : 1;
    }

private:
    std::array<vector, 3> corners_;
    std::array<std::optional<score>, 3> results_{};
    score base_;
    std::size_t asked_ = 0;
};

} // namespace starling::asyncopt::detail
