#pragma once

#include <asyncopt/observation.hpp>
#include <asyncopt/spaces/box.hpp>
#include <asyncopt/spaces/box_coding.hpp>
#include <asyncopt/spaces/region.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <optional>

namespace starling::asyncopt::detail {

/// Puts the values of the cheap constraints at `x` after the inequalities. `stand_in` gives a number for one that only
/// says yes.
template <std::invocable<const cheap_constraint&> StandIn>
void add_cheap_constraints(const box& space, const Eigen::VectorXd& x, observation& seen, const StandIn& stand_in) {
    for (const cheap_constraint& g : space.cheap_constraints()) {
        const double value = g.function(x);
        seen.constraints.insert(seen.constraints.end() - 2 * std::ssize(seen.equalities()),
                                std::isfinite(value) ? value : stand_in(g));
    }
}

/// The geometry of a box's cheap constraints, in the codes that updaters propose. It is made for one call.
///
/// One that only says yes or no has no gradient. Its boundary is found by bisection instead, along the ray from an
/// *anchor* that meets them all.
template <starling::detail::lazy = void>
class cheap_projection {
    using vector = Eigen::VectorXd;

public:
    cheap_projection(const box& space, const coding<box>& rules, const region& domain)
        : space_(&space), coding_(&rules), domain_(&domain) {}

    [[nodiscard]] vector point_at(vector code) const {
        domain_->clamp(code);
        vector x;
        coding_->decode(code, x);
        return x;
    }

    [[nodiscard]] bool allows(const vector& code) const { return space_->violated(point_at(code)) == nullptr; }

    /// Moves `code` to about the nearest point that meets them, by Newton steps on one violated constraint after
    /// another, each a little longer than the last. False, with nothing changed, if that finds none.
    bool project(vector& code) const {
        vector moved = code;
        for (int round = 0; round < 24; ++round) {
            const cheap_constraint* const violated = space_->violated(point_at(moved));
            if (violated == nullptr) {
                code = moved;
                return true;
            }
            const double excess = violated->function(point_at(moved));
            if (!std::isfinite(excess)) return false;
            const vector slopes = gradient(*violated, moved, excess);
            const double length = std::min(1.5, 1 + 1e-9 * std::pow(30, round)) * excess / slopes.squaredNorm();
            if (!std::isfinite(length)) return false;
            moved -= length * slopes.cwiseProduct(domain_->width());
            domain_->clamp(moved);
        }
        return false;
    }

    /// Moves `code` back to the boundary, towards the anchor. False if its choices rule that out.
    bool retract(vector& code, const vector& anchor) const {
        const vector from = with_choices_of(code, anchor);
        if (!allows(from)) return false;
        const vector way = code - from;
        code = from + last_inside([&](double t) { return allows(from + t * way); }, 0, 1, full_precision) * way;
        return true;
    }

    /// The Minkowski functional of `g` around the anchor, less 1: how far `code`, which meets it, has come towards the
    /// boundary. It is as smooth as that is, and linear for a half-space.
    [[nodiscard]] double gauge(const cheap_constraint& g, const vector& code, const vector& anchor) const {
        constexpr double farthest = 16;
        const vector from = with_choices_of(code, anchor);
        const auto inside = [&](double t) { return g.function(point_at(from + t * (code - from))) <= 0; };
        double reach = 1;
        while (reach < farthest && inside(2 * reach)) reach *= 2;
        return 1 / (reach < farthest ? last_inside(inside, reach, 2 * reach, full_precision) : farthest) - 1;
    }

    /// An anchor well inside, from a `code` that meets them: it goes to the middle of one chord after another.
    [[nodiscard]] vector centred(vector code) const {
        random_stream random(0);
        for (int chord = 0; chord < 30; ++chord) {
            const vector way = with_choices_of(vector::Zero(code.size()), domain_->sample(random) - code);
            const auto reach = [&](double side) {
                return last_inside([&](double t) { return allows(code + side * t * way); }, 0, 1, 12);
            };
            vector middle = code + (reach(1) - reach(-1)) / 2 * way;
            domain_->clamp(middle);
            if (allows(middle)) code = middle;
        }
        return code;
    }

    /// A code that meets them, from up to `tries` uniform ones.
    [[nodiscard]] std::optional<vector> sample(random_stream& random, int tries) const {
        for (int i = 1; i <= tries; ++i) {
            vector code = domain_->sample(random);
            const bool due = i % std::max<Eigen::Index>(20, code.size()) == 0 || i == tries;
            if (due ? project(code) : allows(code)) return code;
        }
        return std::nullopt;
    }

private:
    static constexpr int full_precision = 44;

    /// Bisection between `in`, which is inside, and `out`.
    template <std::predicate<double> Inside>
    static double last_inside(const Inside& inside, double in, double out, int halvings) {
        for (int i = 0; i < halvings; ++i) {
            const double middle = (in + out) / 2;
            (inside(middle) ? in : out) = middle;
        }
        return in;
    }

    [[nodiscard]] vector with_choices_of(const vector& source, vector code) const {
        for (Eigen::Index i = 0; i < code.size(); ++i) {
            if (domain_->is_choice(i)) code[i] = source[i];
        }
        return code;
    }

    /// In widths of the window. It is 0 for a choice, and where a bound is in the way.
    [[nodiscard]] vector gradient(const cheap_constraint& g, vector code, double excess) const {
        const region& domain = *domain_;
        vector slopes = vector::Zero(code.size());
        for (Eigen::Index i = 0; i < code.size(); ++i) {
            if (domain.is_choice(i)) continue;
            const double from = code[i];
            double step = std::max(domain.step[i], 1e-7 * domain.width(i));
            if (from + step > domain.upper[i]) step = -step;
            code[i] = from + step;
            const double slope = (g.function(point_at(code)) - excess) / step * domain.width(i);
            code[i] = from;
            if (slope > 0 ? from > domain.lower[i] : slope < 0 && from < domain.upper[i]) slopes[i] = slope;
        }
        return slopes;
    }

    const box* space_;
    const coding<box>* coding_;
    const region* domain_;
};

} // namespace starling::asyncopt::detail
