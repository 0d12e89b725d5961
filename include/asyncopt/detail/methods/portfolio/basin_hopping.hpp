#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/evaluated_point.hpp>
#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/descent/run.hpp>
#include <asyncopt/detail/methods/portfolio/context.hpp>
#include <starling/random.hpp>

#include <algorithm>
#include <optional>

namespace starling::asyncopt::detail {

/// Basin hopping: descents that start a short distance from the best point, to find the minima next to it.
///
/// The distance grows by 1.2 when a descent falls back to where it came from, and shrinks by 1.1 when it does not, so
/// that it settles at about the size of a basin. Lengths are in widths of the window.
class basin_hopping {
public:
    void perturb(vector& x, random_stream& random, const portfolio_context& now) const {
        const vector direction = normal_vector(x.size(), random);
        x = now.best.x + length_ / direction.norm() * direction.cwiseProduct(now.domain.width());
        now.domain.clamp(x);
    }

    [[nodiscard]] descent_run begin(descent_method method, const evaluated_point& start, const portfolio_context& now) {
        from_ = now.best;
        rise_ = std::min(gain(start.result, now.best.result), std::abs(now.best.result.value));
        return {method, now.domain, start, length_ / 4};
    }

    [[nodiscard]] bool under_way() const { return from_.has_value(); }

    /// Most hops fail, so each gets far less patience than another descent.
    [[nodiscard]] bool has_failed(const descent_run& run, const portfolio_context& now) const {
        return fell_back(run, now) || run.cannot_reach(now.best.result, 3, 0.5);
    }

    void end(const descent_run& run, const portfolio_context& now) {
        adapt(fell_back(run, now));
        from_.reset();
    }

    void adapt(bool too_short) { length_ = std::clamp(too_short ? 1.2 * length_ : length_ / 1.1, 1e-4, 1.0); }

private:
    /// Nearly the same value means a symmetry, a plateau, or integers that the hop did not move.
    [[nodiscard]] bool fell_back(const descent_run& run, const portfolio_context& now) const {
        if (!from_ || run.best() < from_->result) return false;
        return gain(run.best(), from_->result) <= 1e-4 * rise_ ||
               (run.centre() - from_->x).cwiseQuotient(now.domain.width()).norm() < length_ / 4;
    }

    double length_ = 0.1;
    double rise_ = 0; ///< of the hop's start over `from_`
    std::optional<evaluated_point> from_;
};

} // namespace starling::asyncopt::detail
