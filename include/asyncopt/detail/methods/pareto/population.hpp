#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/evaluated_point.hpp>
#include <asyncopt/observation.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// A steady-state population for several objectives. Members are judged by how many dominate them, and then by the
/// additive epsilon indicator: how far, in the front's extents, the others would have to improve to dominate them.
class pareto_population {
public:
    struct member : evaluated_point {
        vector objectives{};
        int dominators = 0;
        double indicator = 0;
    };

    [[nodiscard]] const std::vector<member>& members() const { return members_; }

    /// Of the front, or of all members in an objective in which that has none.
    [[nodiscard]] const vector& extent() const { return extent_; }

    [[nodiscard]] bool has_front() const { return front_.cols() > 0; }

    /// The indicator that a point with these objectives would have; above 0 unless it is dominated. There is a front.
    [[nodiscard]] double gain(const vector& objectives) const {
        double least = std::numeric_limits<double>::infinity();
        for (Eigen::Index j = 0; j < front_.cols(); ++j) least = std::min(least, epsilon(front_.col(j), objectives));
        return least;
    }

    /// To the nearest member of the front, in its extents.
    [[nodiscard]] double distance(const vector& objectives) const {
        double least = std::numeric_limits<double>::infinity();
        for (Eigen::Index j = 0; j < front_.cols(); ++j)
            least = std::min(least, (front_.col(j) - objectives).cwiseQuotient(extent_).norm());
        return least;
    }

    /// By how much `other` falls short of dominating `own`.
    [[nodiscard]] double epsilon(const Eigen::Ref<const vector>& other, const vector& own) const {
        double most = -std::numeric_limits<double>::infinity();
        for (Eigen::Index k = 0; k < own.size(); ++k) most = std::max(most, (other[k] - own[k]) / extent_[k]);
        return most;
    }

    /// Gives what the result has gained: its indicator, or before there is a front the share of violation that it
    /// saves.
    double add(const evaluated_point& seen) {
        member added{seen, vector::Map(seen.result.objectives().data(), std::ssize(seen.result.objectives()))};
        if (seen.result.feasible() &&
            (added.objectives.size() == 0 || (has_front() && added.objectives.size() != front_.rows())))
            return 0;
        if (seen.result.failed()) return 0;
        const double gained = gain_of(added);
        for (const member& one : members_) {
            if (!dominates(one, added)) continue;
            if (dominates(added, one)) return 0;
            ++added.dominators;
        }
        for (member& one : members_) one.dominators += dominates(added, one) ? 1 : 0;
        const bool leads = added.dominators == 0;
        members_.push_back(std::move(added));
        if (leads) measure();
        while (drop_one()) {}
        return gained;
    }

    /// The winner of a tournament of two. There are members.
    [[nodiscard]] const member& pick(random_stream& random) const {
        const member& a = any(random);
        const member& b = any(random);
        return worse(a, b) ? b : a;
    }

    [[nodiscard]] const member& any(random_stream& random) const {
        return members_[static_cast<std::size_t>(random.below(std::ssize(members_)))];
    }

    /// The nearest member of the front that is better than `own` in objective `k`, or else `own`. There is a front.
    [[nodiscard]] const member& next_to(const member& own, Eigen::Index k) const {
        const member* nearest = &own;
        double least = std::numeric_limits<double>::infinity();
        for (const member& one : members_) {
            if (!on_front(one) || !on_front(own) || one.objectives[k] > own.objectives[k] - 1e-3 * extent_[k]) continue;
            const double apart = (one.objectives - own.objectives).cwiseQuotient(extent_).squaredNorm();
            if (apart < least) std::tie(nearest, least) = std::pair(&one, apart);
        }
        return *nearest;
    }

private:
    static bool dominates(const member& a, const member& b) { return weakly_dominates(a.result, b.result); }

    static bool worse(const member& a, const member& b) {
        return a.dominators != b.dominators ? a.dominators > b.dominators : a.indicator < b.indicator;
    }

    static bool on_front(const member& one) { return one.dominators == 0 && one.result.feasible(); }

    [[nodiscard]] double gain_of(const member& added) const {
        if (has_front()) return added.result.feasible() ? std::max(0.0, gain(added.objectives)) : 0;
        double least = std::numeric_limits<double>::max();
        for (const member& one : members_) least = std::min(least, one.result.violation);
        return std::max(0.0, 1 - added.result.violation / least);
    }

    /// The dominated are kept only while there are few members.
    bool drop_one() {
        const auto worst = std::ranges::min_element(members_, worse);
        if (members_.size() <= (worst->dominators > 0 ? 6U : 150U)) return false;
        const member dropped = std::move(*worst);
        members_.erase(worst);
        for (member& one : members_) one.dominators -= dominates(dropped, one) ? 1 : 0;
        if (dropped.dominators == 0) measure();
        return true;
    }

    /// The best in each objective gets an indicator of at least twice the mean, so that the front keeps its ends.
    void measure() {
        std::vector<member*> front;
        for (member& one : members_) {
            one.indicator = 0;
            if (on_front(one)) front.push_back(&one);
        }
        if (front.empty()) return;
        front_.resize(front.front()->objectives.size(), std::ssize(front));
        for (Eigen::Index j = 0; const member* one : front) front_.col(j++) = one->objectives;
        measure_extent();
        double mean = 0;
        for (Eigen::Index j = 0; member * one : front) {
            one->indicator = 1;
            for (Eigen::Index other = 0; other < front_.cols(); ++other) {
                if (other != j) one->indicator = std::min(one->indicator, epsilon(front_.col(other), one->objectives));
            }
            mean += one->indicator / static_cast<double>(front.size());
            ++j;
        }
        for (Eigen::Index k = 0; k < front_.rows(); ++k) {
            member& end = **std::ranges::min_element(front, {}, [k](const member* one) { return one->objectives[k]; });
            end.indicator = std::max(end.indicator, 2 * mean);
        }
    }

    void measure_extent() {
        extent_ = vector::Zero(front_.rows());
        for (Eigen::Index k = 0; k < front_.rows(); ++k) {
            const double best = front_.row(k).minCoeff();
            double all = 0;
            for (const member& one : members_) {
                if (!one.result.feasible()) continue;
                all = std::max(all, one.objectives[k] - best);
                if (on_front(one)) extent_[k] = std::max(extent_[k], one.objectives[k] - best);
            }
            if (extent_[k] == 0) extent_[k] = all > 0 ? all : std::max(1.0, std::abs(best));
        }
    }

    std::vector<member> members_;
    matrix front_; ///< a column of objectives for each member that is feasible and not dominated
    vector extent_;
};

} // namespace starling::asyncopt::detail
