#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/descent/quadratic.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Minimises a quadratic while others stay below their limits, by Newton's method on a logarithmic barrier.
class barrier {
public:
    barrier(quadratic objective, double radius) : objective_(std::move(objective)), radius_(radius) {
        quadratic ball = quadratic::flat(objective_.gradient.size());
        ball.hessian = plus_identity(std::move(ball.hessian), 2);
        require(std::move(ball), radius * radius);
    }

    /// Keeps rise(s) below `room`, which is at least 0. A rise without a Hessian is linear.
    void require(quadratic rise, double room) {
        // The search starts at 0, which must be strictly inside.
        const double least = 1e-9 * radius_ * rise.gradient.norm() + 1e-300;
        walls_.push_back({std::move(rise), std::max(room, least)});
    }

    /// A low point within the radius. It gives up about the share `caution` of its fall for each limit that it presses
    /// against, to keep clear of them.
    [[nodiscard]] vector lowest(double caution) const {
        vector s = vector::Zero(objective_.gradient.size());
        const double scale = objective_.size() * radius_;
        double weight = 0.05 * scale;
        for (int round = 0; round < 14 && weight > 0; ++round) {
            for (int step = 0; step < 25 && newton_step(s, weight);) ++step;
            if (weight < -caution * objective_(s)) break;
            weight /= 6;
        }
        return s;
    }

private:
    struct wall {
        quadratic rise;
        double room;

        [[nodiscard]] bool curved() const { return rise.hessian.size() > 0; }
        [[nodiscard]] double slack(const vector& s) const { return room - (curved() ? rise(s) : rise.gradient.dot(s)); }
    };

    [[nodiscard]] double merit(const vector& s, double weight) const {
        double sum = objective_(s) / weight;
        for (const wall& w : walls_) {
            const double slack = w.slack(s);
            if (!(slack > 0)) return std::numeric_limits<double>::infinity();
            sum -= std::log(slack);
        }
        return sum;
    }

    /// False once there is little more to gain.
    bool newton_step(vector& s, double weight) const {
        quadratic local{1 / weight * objective_.slope(s), 1 / weight * objective_.hessian};
        matrix pushes(s.size(), std::ssize(walls_));
        for (Eigen::Index k = 0; const wall& w : walls_) {
            const double nearness = 1 / w.slack(s);
            const vector push = nearness * (w.curved() ? w.rise.slope(s) : w.rise.gradient);
            pushes.col(k++) = push;
            local.gradient += push;
            if (w.curved()) local.hessian += nearness * w.rise.hessian;
        }
        local.hessian += outer(pushes);
        matrix root = local.hessian;
        if (!cholesky(root)) {
            root = plus_identity(local.hessian, 2 * local.convexity_shift());
            if (!cholesky(root)) return false;
        }
        vector step = -1.0 * solve(root, local.gradient);
        const double expected = -step.dot(local.gradient);
        const double before = merit(s, weight);
        for (int halving = 0; halving < 30; ++halving, step *= 0.5) {
            if (merit(s + step, weight) < before) {
                s += step;
                return expected > 0.3;
            }
        }
        return false;
    }

    quadratic objective_;
    double radius_;
    std::vector<wall> walls_;
};

} // namespace starling::asyncopt::detail
