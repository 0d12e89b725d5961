#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <deque>
#include <ranges>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// The L-BFGS approximation of an inverse Hessian, from the latest steps s and changes of the gradient y.
///
/// It starts from gamma D^-p, where D is the Hessian's measured diagonal. That suits parameters of unlike scales, but
/// spoils a problem whose narrow directions are oblique. So p is whichever of 0, 1/2 and 1 best maps the y onto the s.
/// gamma is the largest that any pair suggests, since BFGS soon mends steps that are too long, and short ones slowly.
class limited_memory_bfgs {
public:
    [[nodiscard]] bool empty() const { return pairs_.empty(); }
    void clear() { pairs_.clear(); }

    /// A pair without positive curvature is left out.
    void add(vector step, vector change) {
        const double product = step.dot(change);
        if (!(product > 1e-14 * step.norm() * change.norm())) return;
        const Eigen::Index capacity = std::clamp<Eigen::Index>(200'000 / step.size(), 5, 10 * step.size());
        if (std::ssize(pairs_) >= capacity) pairs_.pop_front();
        pairs_.push_back({std::move(step), std::move(change), product});
    }

    /// -H^-1 g by the two-loop recursion. `diagonal` is positive.
    [[nodiscard]] vector direction(const vector& gradient, const vector& diagonal) const {
        vector way = -gradient;
        std::vector<double> shares;
        shares.reserve(pairs_.size());
        for (const pair& p : pairs_ | std::views::reverse) {
            shares.push_back(p.step.dot(way) / p.product);
            way -= shares.back() * p.change;
        }
        way = way.cwiseProduct(initial_inverse(diagonal));
        for (const pair& p : pairs_) {
            way += (shares.back() - p.change.dot(way) / p.product) * p.step;
            shares.pop_back();
        }
        return way;
    }

private:
    struct pair {
        vector step;
        vector change;
        double product;
    };

    [[nodiscard]] vector initial_inverse(const vector& diagonal) const {
        vector chosen = diagonal.cwiseInverse();
        if (empty()) return chosen;
        const vector root = chosen.cwiseSqrt();
        for (const vector& other : {root, vector(vector::Ones(root.size()))}) {
            if (misfit(other) < misfit(chosen)) chosen = other;
        }
        const pair& last = pairs_.back();
        double gamma = last.step.cwiseAbs2().dot(chosen.cwiseInverse()) / last.product;
        for (const pair& p : pairs_) gamma = std::max(gamma, p.product / p.change.cwiseAbs2().dot(chosen));
        return gamma * chosen;
    }

    /// The sum of -ln cos² of the angles between s and H y, in the metric of H, over the latest pairs.
    [[nodiscard]] double misfit(const vector& inverse) const {
        double sum = 0;
        for (const pair& p : pairs_ | std::views::reverse | std::views::take(10)) {
            sum += std::log(p.change.cwiseAbs2().dot(inverse) / p.product *
                            p.step.cwiseAbs2().dot(inverse.cwiseInverse()) / p.product);
        }
        return sum;
    }

    std::deque<pair> pairs_;
};

} // namespace starling::asyncopt::detail
