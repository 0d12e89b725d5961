#pragma once

#include <asyncopt/detail/dense.hpp>
#include <asyncopt/detail/descent/run.hpp>
#include <asyncopt/detail/observation.hpp>
#include <asyncopt/detail/operators.hpp>
#include <asyncopt/detail/portfolio/standing.hpp>
#include <starling/random.hpp>

#include <algorithm>
#include <optional>

namespace starling::asyncopt::detail {

/// Basin hopping: descents that start a short way from the best point, to find the minima next to it.
///
/// The way grows when a descent falls back to where it came from, and shrinks when it does not, so that it settles at
/// about the size of a basin. Lengths are in widths of the region.
class hops {
public:
    void leap(vector& x, random_stream& random, const standing& now) const {
        const vector way = normal_vector(x.size(), random);
        x = now.best.x + length_ / way.norm() * way.cwiseProduct(now.domain.width());
        now.domain.clamp(x);
    }

    [[nodiscard]] descent_run begin(const observation& landing, const standing& now) {
        from_ = now.best;
        return {now.domain, landing, length_ / 4};
    }

    [[nodiscard]] bool under_way() const { return from_.has_value(); }

    /// Most hops fail, so each gets far less patience than another descent.
    [[nodiscard]] bool has_failed(const descent_run& run, const standing& now) const {
        return fell_back(run, now) || run.hopeless(now.best.result, 3, 0.5);
    }

    void end(const descent_run& run, const standing& now) {
        adapt(fell_back(run, now));
        from_.reset();
    }

    void adapt(bool too_short) { length_ = std::clamp(too_short ? 1.2 * length_ : length_ / 1.1, 1e-4, 1.0); }

private:
    /// The same value means a plateau, or integers that the leap did not move.
    [[nodiscard]] bool fell_back(const descent_run& run, const standing& now) const {
        if (!from_ || run.best() < from_->result) return false;
        return run.best() == from_->result ||
               (run.centre() - from_->x).cwiseQuotient(now.domain.width()).norm() < length_ / 4;
    }

    double length_ = 0.1;
    std::optional<observation> from_;
};

} // namespace starling::asyncopt::detail
