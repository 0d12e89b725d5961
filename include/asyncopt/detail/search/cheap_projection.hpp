#pragma once

#include <asyncopt/observation.hpp>
#include <asyncopt/spaces/box.hpp>
#include <asyncopt/spaces/box_coding.hpp>
#include <asyncopt/spaces/region.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace starling::asyncopt::detail {

/// With the values of the cheap constraints after the inequalities, so that a model can follow them like the others.
inline observation with_cheap_constraints(const box& space, const Eigen::VectorXd& x, observation seen) {
    if (seen.failed()) return seen;
    for (const cheap_constraint& g : space.cheap_constraints())
        seen.constraints.insert(seen.constraints.end() - 2 * std::ssize(seen.equalities()), g.function(x));
    return seen;
}

/// Brings points of a box within its cheap constraints. It is made for one call.
template <starling::detail::lazy = void>
class cheap_projection {
public:
    cheap_projection(const box& space, const coding<box>& rules, const region& domain)
        : space_(&space), coding_(&rules), domain_(&domain) {}

    /// Moves `code` to about the nearest point that meets them, by Newton steps on one violated constraint after
    /// another, each a little longer than the last. False, with nothing changed, if that finds none.
    bool project(Eigen::VectorXd& code) const {
        Eigen::VectorXd moved = code;
        for (int round = 0; round < 24; ++round) {
            const cheap_constraint* const violated = space_->violated(point_at(moved));
            if (violated == nullptr) {
                code = moved;
                return true;
            }
            const double excess = violated->function(point_at(moved));
            const Eigen::VectorXd slopes = gradient(*violated, moved, excess);
            const double length = std::min(1.5, 1 + 1e-9 * std::pow(30, round)) * excess / slopes.squaredNorm();
            if (!std::isfinite(length)) return false;
            moved -= length * slopes.cwiseProduct(domain_->width());
            domain_->clamp(moved);
        }
        return false;
    }

    /// A code that meets them, from up to `tries` uniform ones; empty if none does.
    [[nodiscard]] Eigen::VectorXd sample(random_stream& random, int tries) const {
        for (int i = 1; i <= tries; ++i) {
            Eigen::VectorXd code = domain_->sample(random);
            const bool due = i % std::max<Eigen::Index>(20, code.size()) == 0 || i == tries;
            if (due ? project(code) : space_->violated(point_at(code)) == nullptr) return code;
        }
        return {};
    }

    /// For a search that has found no point at all. It names the constraints that fail everywhere, or else all.
    [[noreturn]] void refuse(random_stream random) const {
        std::vector<std::string> all;
        std::vector<std::string> never;
        for (const cheap_constraint& g : space_->cheap_constraints()) {
            all.push_back("'" + g.name + "'");
            bool met = false;
            for (int i = 0; i < 1000 && !met; ++i) met = g.function(point_at(domain_->sample(random))) <= 0;
            if (!met) never.push_back(all.back());
        }
        const std::vector<std::string>& named = never.empty() ? all : never;
        support::refuse("asyncopt::search: no point was found that meets the cheap constraint",
                        named.size() > 1 ? "s " : " ", support::comma_list(named), never.empty() ? " at once" : "",
                        "; mend that or the bounds, or give a start that meets it");
    }

private:
    [[nodiscard]] Eigen::VectorXd point_at(Eigen::VectorXd code) const {
        Eigen::VectorXd x;
        coding_->decode(code, x);
        return x;
    }

    /// In widths of the window. It is 0 for a choice, and where a bound is in the way.
    [[nodiscard]] Eigen::VectorXd gradient(const cheap_constraint& g, Eigen::VectorXd code, double excess) const {
        const region& domain = *domain_;
        Eigen::VectorXd slopes = Eigen::VectorXd::Zero(code.size());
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
