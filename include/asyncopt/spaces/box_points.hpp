#pragma once

#include <asyncopt/spaces/axis.hpp>
#include <asyncopt/spaces/box.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace starling::asyncopt::detail {

/// Counts and numbers the distinct points of a box. Its conditions make a forest, in which a choice has as many points
/// as the sum, over its options, of the product of those of the parameters that each enables.
class box_points {
public:
    explicit box_points(const box& space)
        : space_(&space), children_(static_cast<std::size_t>(space.dimension()) + 1), counts_(space.dimension()) {
        for (Eigen::Index i = 0; i < space.dimension(); ++i)
            children_[static_cast<std::size_t>(space.parent(i) + 1)].push_back(i);
        for (const Eigen::Index root : children_of(-1)) count_below(root);
    }

    /// Infinity if a parameter that can count is real.
    [[nodiscard]] double count() const { return product(-1, 0); }

    /// For a whole `n` from 0 to below a finite count.
    [[nodiscard]] Eigen::VectorXd nth(double n) const {
        Eigen::VectorXd x(space_->dimension());
        for (Eigen::Index i = 0; i < x.size(); ++i) x[i] = inactive_value((*space_)[i]);
        fill(x, -1, 0, n);
        return x;
    }

private:
    [[nodiscard]] const std::vector<Eigen::Index>& children_of(Eigen::Index parent) const {
        return children_[static_cast<std::size_t>(parent + 1)];
    }

    /// The points of what is enabled when `parent` has that value.
    [[nodiscard]] double product(Eigen::Index parent, double value) const {
        double points = 1;
        for (const Eigen::Index i : children_of(parent))
            points *= parent < 0 || space_->enabled_by(i, value) ? counts_[i] : 1;
        return points;
    }

    // NOLINTBEGIN(misc-no-recursion): a box limits the depth
    void count_below(Eigen::Index i) {
        for (const Eigen::Index child : children_of(i)) count_below(child);
        const parameter& p = (*space_)[i];
        counts_[i] = p.is_choice() ? 0 : value_count(p);
        for (const option& one : p.options) counts_[i] += product(i, one.value);
    }

    /// `n` is in the mixed radix of the counts of what is enabled.
    void fill(Eigen::VectorXd& x, Eigen::Index parent, double value, double n) const {
        for (const Eigen::Index i : children_of(parent)) {
            if (parent >= 0 && !space_->enabled_by(i, value)) continue;
            double digit = std::fmod(n, counts_[i]);
            n = std::floor(n / counts_[i]);
            const parameter& p = (*space_)[i];
            if (!p.is_choice()) x[i] = nth_value(p, digit);
            for (const option& one : p.options) {
                const double points = product(i, one.value);
                if (digit >= 0 && digit < points) fill(x, i, x[i] = one.value, digit);
                digit -= points;
            }
        }
    }
    // NOLINTEND(misc-no-recursion)

    const box* space_;
    std::vector<std::vector<Eigen::Index>> children_; ///< of no parent, and then of each parameter
    Eigen::VectorXd counts_;
};

} // namespace starling::asyncopt::detail
