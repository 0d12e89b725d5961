#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/search/fit/jacobian_probes.hpp>
#include <asyncopt/fit_statistics.hpp>
#include <asyncopt/observation.hpp>
#include <asyncopt/spaces/axis.hpp>
#include <asyncopt/spaces/box.hpp>
#include <starling/detail/compiled.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>

namespace starling::asyncopt::detail {

/// The normal equations of a fit, with each of the Jacobian's columns scaled to length 1. An active constraint is a
/// row of great weight, so that only moves along it remain. Noise in the Jacobian would pass for information, so its
/// expected share is taken off the diagonal.
template <starling::detail::lazy = void>
class normal_equations {
public:
    normal_equations(const jacobian_probes<>& probes, const observation& centre)
        : lengths_(std::ssize(probes.columns())), noise_(vector::Zero(lengths_.size())) {
        const Eigen::Index count = std::ssize(centre.residuals());
        matrix rows = matrix::Zero(lengths_.size(), count + std::ssize(centre.constraints)); // J^T
        vector steps(lengths_.size());
        for (Eigen::Index j = 0; const auto& column : probes.columns()) {
            lengths_[j] = column.slopes.size() > 0 ? column.slopes.head(count).norm() : 0;
            if (lengths_[j] == 0) lengths_[j] = 1e-100;
            if (column.slopes.size() > 0) rows.row(j) = column.slopes / lengths_[j];
            noise_[j] = column.noise / lengths_[j] / lengths_[j];
            if (noise_[j] > 0.5) {
                rows.row(j).head(count).setZero();
                noise_[j] = 0;
            }
            steps[j] = column.step * lengths_[j];
            ++j;
        }
        const matrix of_residuals = rows.leftCols(count);
        normal_ = outer(of_residuals);
        normal_.diagonal() -= noise_;
        gradient_ = product(of_residuals, vector(vector::Map(centre.residuals().data(), count)));
        const std::size_t inequalities = centre.constraints.size() - 2 * centre.equalities().size();
        for (std::size_t k = 0; k < centre.constraints.size(); ++k) {
            const vector normal = rows.col(count + static_cast<Eigen::Index>(k));
            const bool active = k < inequalities ? centre.constraints[k] + normal.cwiseAbs().dot(steps) > 0
                                                 : (k - inequalities) % 2 == 0;
            if (active) hold(normal);
        }
    }

    /// Allows no move along `normal`, in the scaled parameters.
    void hold(const vector& normal) {
        if (!(normal.norm() > 0)) return;
        normal_ += weighted_outer(matrix(normal), vector::Constant(1, 1e8 / normal.squaredNorm()));
        ++held_;
    }

    [[nodiscard]] Eigen::Index held() const { return held_; }
    [[nodiscard]] const vector& lengths() const { return lengths_; }
    [[nodiscard]] const vector& gradient() const { return gradient_; }
    [[nodiscard]] const vector& noise() const { return noise_; }

    /// A ridge makes it exist. On its diagonal, a value near the ridge's inverse means no information.
    [[nodiscard]] matrix inverse() const {
        matrix factor = plus_identity(normal_, ridge());
        if (cholesky(factor)) return outer(inverse_transposed(factor));
        return plus_identity(matrix::Zero(normal_.rows(), normal_.rows()), 1 / ridge());
    }

    [[nodiscard]] double ridge() const { return held_ > 0 ? 1e-7 : 1e-13; }

private:
    vector lengths_;
    vector noise_;
    matrix normal_;
    vector gradient_;
    Eigen::Index held_ = 0;
};

/// `sum` is the best's sum of squares. Empty until the probes have measured the Jacobian.
template <starling::detail::lazy Lazy = void>
std::optional<fit_statistics> statistics_of(const box& space, const jacobian_probes<>& probes, double sum) {
    const observation* const centre = probes.measured();
    if (centre == nullptr || probes.columns().empty()) return std::nullopt;
    normal_equations<Lazy> equations(probes, *centre);
    const matrix inverse = equations.inverse();
    const Eigen::Index n = inverse.rows();
    const double blind = 0.01 / equations.ridge();
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    fit_statistics fit{
        vector::Constant(space.dimension(), nan), matrix::Constant(space.dimension(), space.dimension(), nan), {}};
    const Eigen::Index rank = n - std::lround(inverse.trace() * equations.ridge());
    fit.degrees_of_freedom = std::max<Eigen::Index>(0, std::ssize(centre->residuals()) - rank + equations.held());
    const double variance = fit.degrees_of_freedom > 0 ? sum / static_cast<double>(fit.degrees_of_freedom) : nan;
    double resolution = 0; // the change of the sum that a hundredth of each step brings about
    double spurious = 0;   // the gain that a step is expected to promise from roughness alone
    for (Eigen::Index j = 0; j < n; ++j) {
        const auto& column = probes.columns()[static_cast<std::size_t>(j)];
        const Eigen::Index i = column.parameter;
        const parameter& p = space[i];
        double& error = fit.standard_errors[i];
        const bool drowned = inverse.col(j).cwiseAbs2().dot(equations.noise()) > 2 * inverse(j, j);
        error =
            inverse(j, j) > blind || drowned ? INFINITY : std::sqrt(variance * inverse(j, j)) / equations.lengths()[j];
        if (std::isinf(error) || error > (p.upper - p.lower) / 2) fit.undetermined.push_back(name_of(p, i));
        for (Eigen::Index k = 0; const auto& other : probes.columns()) {
            fit.correlations(i, other.parameter) = inverse(j, k) / std::sqrt(inverse(j, j) * inverse(k, k));
            ++k;
        }
        resolution += std::pow(0.01 * column.step * equations.lengths()[j], 2);
        if (column.scatter > 0 && !std::isinf(error))
            spurious += column.scatter + variance * inverse(j, j) * equations.noise()[j];
        if (equations.gradient()[j] * column.closed < 0) equations.hold(vector::Unit(n, j));
    }
    const double promised = equations.gradient().dot(product(equations.inverse(), equations.gradient()));
    fit.converged =
        promised <=
        std::max(resolution, fit.degrees_of_freedom > 1 ? std::min(variance + 3 * spurious, sum / 4) : 0.01 * sum);
    return fit;
}

} // namespace starling::asyncopt::detail
