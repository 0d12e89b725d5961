#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/descent/quadratic.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// A primal-dual interior-point method for the trust-region subproblem with constraints:
///   minimise m(s) + sum_k rho_k max(0, c_k(s) - b_k),
/// where m and each c_k are quadratics that are 0 at s = 0, and |s| <= radius and the bounds are among the c_k. The
/// rho_k are so large that the constraints are met if they can be. But s = 0 need not meet them, and they may leave no
/// interior, as the two halves of an equality do.
///
/// With an excess t and a slack w for each, it takes Newton steps on
///   grad m + sum_k lambda_k grad c_k = 0,    c - b = t - w,    lambda w = mu,    (rho - lambda) t = mu,
/// and divides mu by 6 after each long one. All functions are scaled to change by about 1 within the radius.
class interior_point {
public:
    struct solution {
        vector step;
        vector multipliers; ///< of the constraints, as `add_constraint` had them
    };

    /// The multipliers are those of an objective that changes by at least `least_change`, so never all 0.
    interior_point(const quadratic& objective, double radius, double least_change = 0)
        : radius_(radius), scale_(size_of(objective, 0) + least_change), objective_(scaled(objective, scale_)),
          s_(vector::Zero(objective.gradient.size())) {
        const Eigen::Index d = s_.size();
        terms_.emplace_back(quadratic{s_, plus_identity(matrix::Zero(d, d), 2)}, 1, firm, 1);
    }

    /// function(s) <= `bound`. All constraints are added before any bound.
    void add_constraint(const quadratic& function, double bound) {
        add_term(function, bound, elastic);
        ++constraints_;
    }

    /// normal . s <= `room`.
    void add_bound(vector normal, double room) { add_term({std::move(normal), {}}, room, firm); }

    /// A point on the central path. It stops at a feasible one with mu < `margin` |m(s)|, and so gives up about that
    /// share of the reduction for each active constraint, to stay clear of them.
    solution minimize(double margin) {
        double mu = 1;
        for (int round = 0; round < 60 && mu > 1e-16; ++round) {
            const double share = newton_step(mu);
            if (share == 0) break;
            const auto met = [&](const term& t) { return t.value(s_) <= 0; };
            if (share > 0.9 && mu < margin * std::abs(objective_(s_)) && std::ranges::all_of(terms_, met)) break;
            if (share > 0.5) mu /= 6;
        }
        return {radius_ / std::max(1.0, s_.norm()) * s_, multipliers()};
    }

private:
    static constexpr double elastic = 1e3; ///< rho of a constraint
    static constexpr double firm = 1e6;    ///< of the radius and the bounds

    struct term {
        term(quadratic c, double b, double rho, double unit)
            : function(std::move(c)), bound(b), penalty(rho), size(unit), slack(std::max(b, 0.0) + 1),
              excess(std::max(-b, 0.0) + 1 / rho), multiplier(1 / slack) {}

        quadratic function; ///< without a Hessian if it is linear
        double bound;
        double penalty;
        double size; ///< what it has been divided by
        double slack;
        double excess;
        double multiplier;

        [[nodiscard]] bool curved() const { return function.hessian.size() > 0; }
        [[nodiscard]] vector gradient(const vector& s) const {
            return curved() ? function.gradient_at(s) : function.gradient;
        }
        [[nodiscard]] double value(const vector& s) const {
            return (curved() ? function(s) : function.gradient.dot(s)) - bound;
        }
    };

    [[nodiscard]] double size_of(const quadratic& f, double bound) const {
        return (f.gradient.lpNorm<1>() + f.hessian.lpNorm<1>() * radius_) * radius_ + 1e-6 * std::abs(bound) + 1e-300;
    }

    /// As a function of s / radius.
    [[nodiscard]] quadratic scaled(const quadratic& f, double size) const {
        return {f.gradient * radius_ / size, f.hessian * (radius_ * radius_) / size};
    }

    void add_term(const quadratic& function, double bound, double penalty) {
        const double size = size_of(function, bound);
        terms_.emplace_back(scaled(function, size), bound / size, penalty, size);
    }

    [[nodiscard]] matrix normals() const {
        matrix all(s_.size(), std::ssize(terms_));
        for (Eigen::Index k = 0; const term& t : terms_) all.col(k++) = t.gradient(s_);
        return all;
    }

    /// Eliminating t and w gives  d lambda = kappa (e + grad c . d s),  with
    ///   1 / kappa = w / lambda + t / (rho - lambda),    e = c - b + mu / lambda - mu / (rho - lambda).
    /// Gives the share of the step that keeps all of them positive; 0 if there is no step.
    double newton_step(double mu) {
        const matrix a = normals();
        quadratic local{objective_.gradient_at(s_), objective_.hessian};
        vector kappa(a.cols());
        vector e(a.cols());
        for (Eigen::Index k = 0; const term& t : terms_) {
            const double room = t.penalty - t.multiplier;
            kappa[k] = 1 / (t.slack / t.multiplier + t.excess / room);
            e[k] = t.value(s_) + mu / t.multiplier - mu / room;
            local.gradient += (t.multiplier + kappa[k] * e[k]) * a.col(k);
            if (t.curved()) local.hessian += t.multiplier * t.function.hessian;
            ++k;
        }
        local.hessian += weighted_outer(a, kappa);
        matrix factor = local.hessian;
        if (!cholesky(factor)) {
            factor = plus_identity(local.hessian, 2 * local.convexity_shift());
            if (!cholesky(factor)) return 0;
        }
        const vector move = -1.0 * solve(factor, local.gradient);
        const vector change = kappa.cwiseProduct(e + product(transposed(a), move));
        return change.allFinite() ? advance(move, change, mu) : 0;
    }

    double advance(const vector& move, const vector& multiplier_changes, double mu) {
        double primal = std::min(1.0, 1 / move.norm());
        double dual = 1;
        const auto keep_positive = [](double& share, double value, double change) {
            if (change < 0) share = std::min(share, -0.99 * value / change);
        };
        std::vector<std::pair<double, double>> changes; // of w and t
        for (Eigen::Index k = 0; const term& t : terms_) {
            const double change = multiplier_changes[k++];
            const double room = t.penalty - t.multiplier;
            const auto [of_slack, of_excess] = changes.emplace_back((mu - t.slack * change) / t.multiplier - t.slack,
                                                                    (mu + t.excess * change) / room - t.excess);
            keep_positive(primal, t.slack, of_slack);
            keep_positive(primal, t.excess, of_excess);
            keep_positive(dual, t.multiplier, change);
            keep_positive(dual, room, -change);
        }
        s_ += primal * move;
        for (std::size_t k = 0; term & t : terms_) {
            t.slack += primal * changes[k].first;
            t.excess += primal * changes[k].second;
            t.multiplier += dual * multiplier_changes[static_cast<Eigen::Index>(k++)];
        }
        return std::min(primal, dual);
    }

    /// The lambda_k are huge for constraints that oppose each other, and nearly cancel. These have the same sum of
    /// lambda_k grad c_k, with the least sum of their squares over lambda_k. They are in the functions' own units.
    [[nodiscard]] vector multipliers() const {
        const matrix a = normals().middleCols(1, constraints_);
        vector lambda(constraints_);
        vector units(constraints_);
        for (Eigen::Index k = 0; k < constraints_; ++k) {
            const term& t = terms_[static_cast<std::size_t>(k) + 1];
            lambda[k] = t.multiplier;
            units[k] = scale_ / t.size;
        }
        matrix factor = weighted_outer(a, lambda);
        factor = plus_identity(factor, 1e-12 * factor.trace());
        if (cholesky(factor)) lambda = lambda.cwiseProduct(product(transposed(a), solve(factor, product(a, lambda))));
        return lambda.cwiseProduct(units);
    }

    double radius_;
    double scale_; ///< what the objective has been divided by
    quadratic objective_;
    vector s_;                ///< in radii
    std::vector<term> terms_; ///< the radius, the constraints and the bounds
    Eigen::Index constraints_ = 0;
};

} // namespace starling::asyncopt::detail
