#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/descent/quadratic.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// The log-barrier method for the trust-region subproblem with constraints:
///   minimise m(s)  subject to  c_k(s) < b_k  and  |s| < radius,
/// where m and each c_k are quadratics that are 0 at s = 0. Damped Newton steps minimise
///   m(s) / mu - sum_k ln(b_k - c_k(s))
/// for a barrier parameter mu that falls by a factor of 6 each round.
class log_barrier {
public:
    log_barrier(quadratic objective, double radius) : objective_(std::move(objective)), radius_(radius) {
        quadratic ball = quadratic::zero(objective_.gradient.size());
        ball.hessian = plus_identity(std::move(ball.hessian), 2);
        add_constraint(std::move(ball), radius * radius);
    }

    /// Adds the constraint function(s) < `bound`, which is at least 0. A function without a Hessian is linear.
    void add_constraint(quadratic function, double bound) {
        // The search starts at 0, which must be strictly inside.
        const double least = 1e-9 * radius_ * function.gradient.norm() + 1e-300;
        constraints_.push_back({std::move(function), std::max(bound, least)});
    }

    /// A point on the central path. It stops at mu < `margin` |m(s)|, and so gives up about that share of the reduction
    /// for each active constraint, to stay clear of them.
    [[nodiscard]] vector minimizer(double margin) const {
        vector s = vector::Zero(objective_.gradient.size());
        const double scale = objective_.magnitude() * radius_;
        double mu = 0.05 * scale;
        for (int round = 0; round < 14 && mu > 0; ++round) {
            for (int step = 0; step < 25 && newton_step(s, mu);) ++step;
            if (mu < -margin * objective_(s)) break;
            mu /= 6;
        }
        return s;
    }

private:
    struct constraint {
        quadratic function;
        double bound;

        [[nodiscard]] bool has_hessian() const { return function.hessian.size() > 0; }
        [[nodiscard]] double slack(const vector& s) const {
            return bound - (has_hessian() ? function(s) : function.gradient.dot(s));
        }
    };

    [[nodiscard]] double barrier_value(const vector& s, double mu) const {
        double sum = objective_(s) / mu;
        for (const constraint& c : constraints_) {
            const double slack = c.slack(s);
            if (!(slack > 0)) return std::numeric_limits<double>::infinity();
            sum -= std::log(slack);
        }
        return sum;
    }

    /// One Newton step with backtracking. False once the squared Newton decrement is 0.3 or less, or no step helps.
    bool newton_step(vector& s, double mu) const {
        quadratic local{1 / mu * objective_.gradient_at(s), 1 / mu * objective_.hessian};
        matrix log_gradients(s.size(), std::ssize(constraints_));
        for (Eigen::Index k = 0; const constraint& c : constraints_) {
            const double inverse_slack = 1 / c.slack(s);
            const vector log_gradient =
                inverse_slack * (c.has_hessian() ? c.function.gradient_at(s) : c.function.gradient);
            log_gradients.col(k++) = log_gradient;
            local.gradient += log_gradient;
            if (c.has_hessian()) local.hessian += inverse_slack * c.function.hessian;
        }
        local.hessian += outer(log_gradients);
        matrix factor = local.hessian;
        if (!cholesky(factor)) {
            factor = plus_identity(local.hessian, 2 * local.convexity_shift());
            if (!cholesky(factor)) return false;
        }
        vector step = -1.0 * solve(factor, local.gradient);
        const double decrement = -step.dot(local.gradient);
        const double before = barrier_value(s, mu);
        for (int halving = 0; halving < 30; ++halving, step *= 0.5) {
            if (barrier_value(s + step, mu) < before) {
                s += step;
                return decrement > 0.3;
            }
        }
        return false;
    }

    quadratic objective_;
    double radius_;
    std::vector<constraint> constraints_;
};

} // namespace starling::asyncopt::detail
