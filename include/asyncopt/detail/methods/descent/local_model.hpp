#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/descent/interior_point.hpp>
#include <asyncopt/detail/methods/descent/least_change_fit.hpp>
#include <asyncopt/detail/methods/descent/quadratic.hpp>
#include <asyncopt/detail/methods/descent/variable_metric.hpp>
#include <asyncopt/spaces/region.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// An evaluated point, as the models see it.
struct model_sample {
    vector x;
    double value = 0;
    std::vector<double> constraints{};
};

/// The models of a derivative-free trust-region method: quadratics for a function and each of its constraints, fitted
/// to the evaluated points nearest the best one, which is the centre. Best means the lowest merit,
///   f + sum_k w_k max(0, c_k),
/// whose weights are kept above the Lagrange multipliers, so that it is least where the constrained problem is.
///
/// Lengths are those of t in x = centre + width * (axes t). This variable metric is moved towards making the model's
/// Hessian a multiple of I, so that a narrow valley is well conditioned both for the fit and for the trust region.
class local_model {
public:
    local_model(region domain, model_sample centre)
        : region_(std::move(domain)), width_(region_.width()), centre_{std::move(centre)},
          axes_(plus_identity(matrix::Zero(dimension(), dimension()), 1)), inverse_axes_(axes_),
          models_(1 + constraint_count(), quadratic::zero(dimension())),
          multipliers_(vector::Zero(std::ssize(centre_.constraints))), weights_(multipliers_) {}

    [[nodiscard]] const region& domain() const { return region_; }
    [[nodiscard]] Eigen::Index dimension() const { return centre_.x.size(); }
    [[nodiscard]] Eigen::Index size() const { return std::ssize(points_); }
    [[nodiscard]] const vector& centre() const { return centre_.x; }
    [[nodiscard]] double merit() const { return merit(centre_); }
    [[nodiscard]] std::size_t constraint_count() const { return centre_.constraints.size(); }
    [[nodiscard]] double distance(const vector& x) const { return step_between(centre_.x, x).norm(); }

    [[nodiscard]] bool has_point_near(const vector& x, double within) const {
        const vector offset = in_units(x);
        return std::ranges::any_of(points_, [&](const sample& p) {
            return p.offset.size() > 0 && (p.offset - offset).norm() * unit_ < within;
        });
    }

    /// How far each coordinate can move within a distance of 1.
    [[nodiscard]] vector extent() const { return row_norms(axes_).cwiseProduct(width_); }

    [[nodiscard]] double merit(const model_sample& p) const {
        double sum = p.value;
        for (Eigen::Index k = 0; const double g : p.constraints) sum += weights_[k++] * std::max(0.0, g);
        return sum;
    }

    /// The models' merit at the centre, less that at `x`.
    [[nodiscard]] double predicted_reduction(const vector& x) const {
        const vector s = in_units(x);
        double reduction = -objective()(s);
        for (std::size_t k = 0; k < constraint_count(); ++k) {
            const double g = centre_.constraints[k];
            reduction +=
                weights_[static_cast<Eigen::Index>(k)] * (std::max(0.0, g) - std::max(0.0, g + models_[k + 1](s)));
        }
        return reduction;
    }

    /// Remembers a point until a fit finds it among the farthest. One of lower merit becomes the centre.
    void add(model_sample seen) {
        sample added{std::move(seen)};
        if (merit(added) < merit()) recentre(added);
        if (added.x != centre_.x) points_.push_back(std::move(added));
    }

    /// Refits to the `capacity` nearest points, for steps of about `radius`, after moving the metric by the share
    /// `metric_rate` towards the Hessian.
    void fit(double radius, double metric_rate, Eigen::Index capacity, model_error error) {
        for (sample& p : points_) { // the weights may have changed
            if (constraint_count() > 0 && merit(p) < merit()) recentre(p);
        }
        if (metric_rate > 0) update_metric(metric_rate);
        for (quadratic& model : models_) model.hessian *= (radius / unit_) * (radius / unit_);
        unit_ = radius;
        measure_offsets();
        keep_nearest(capacity);
        matrix offsets(size(), dimension());
        for (Eigen::Index i = 0; const sample& p : points_) offsets.row(i++) = p.offset;
        const least_change_fit fitter(offsets, error);
        fitter.refit(models_.front(), capped_changes());
        for (std::size_t k = 0; k < constraint_count(); ++k) {
            vector changes(size());
            for (Eigen::Index i = 0; const sample& p : points_)
                changes[i++] = p.constraints[k] - centre_.constraints[k];
            fitter.refit(models_[k + 1], std::move(changes));
        }
        precision_ = fitter.precision();
        shift_ = objective().convexity_shift();
    }

    /// Whether the points of the last fit determine the gradient in every direction: its precision has no eigenvalue
    /// below 0.8.
    [[nodiscard]] bool well_poised() const {
        matrix shifted = plus_identity(precision_, -0.8);
        return cholesky(shifted);
    }

    /// The direction in which the gradient is least determined, by four steps of inverse iteration from `guess`.
    [[nodiscard]] vector least_determined(vector guess) const {
        if (matrix factor = plus_identity(precision_, 1e-6); cholesky(factor)) {
            for (int i = 0; i < 4; ++i) guess = solve(factor, guess);
        }
        return guess;
    }

    /// `from` moved by `length` along or against `direction`: whichever the bounds cut less, or else the model prefers.
    [[nodiscard]] vector offset_point(const vector& from, const vector& direction, double length) const {
        const double scale = length / direction.norm();
        const vector ahead = clamped(moved(from, scale, direction));
        const vector behind = clamped(moved(from, -scale, direction));
        const double forwards = scale * direction.dot(step_between(from, ahead));
        const double backwards = scale * direction.dot(step_between(behind, from));
        const bool tie = std::abs(forwards - backwards) < 0.1 * length * length;
        return (tie ? predicted_reduction(ahead) >= predicted_reduction(behind) : forwards > backwards) ? ahead
                                                                                                        : behind;
    }

    /// Solves the trust-region subproblem within `radius`, the bounds and the modelled constraints. `margin` is
    /// `interior_point`'s.
    [[nodiscard]] vector minimizer(double radius, double margin) const { return subproblem(radius, margin).first; }

    /// The same, for a step that is to be judged by its merit. The weights follow its multipliers, by Powell's rule.
    vector step(double radius, double margin) {
        auto [x, multipliers] = subproblem(radius, margin);
        const vector least = 4 * multipliers.cwiseAbs();
        weights_ = least.cwiseMax((weights_ + least) / 2);
        multipliers_ = std::move(multipliers);
        return x;
    }

    [[nodiscard]] bool violates_constraints(const vector& x) const {
        for (std::size_t k = 0; k < constraint_count(); ++k) {
            if (models_[k + 1](in_units(x)) + centre_.constraints[k] > 0) return true;
        }
        return false;
    }

private:
    struct sample : model_sample {
        vector offset{};   ///< from the centre, in units, as of the last fit
        double square = 0; ///< of the offset's length
    };

    [[nodiscard]] const quadratic& objective() const { return models_.front(); }
    [[nodiscard]] vector in_units(const vector& x) const { return 1 / unit_ * step_between(centre_.x, x); }

    /// Swaps `p` with the centre.
    void recentre(sample& p) {
        for (quadratic& model : models_) model.gradient = model.gradient_at(in_units(p.x));
        std::swap(centre_, p);
    }

    /// The solution and its multipliers.
    [[nodiscard]] std::pair<vector, vector> subproblem(double radius, double margin) const {
        vector x = minimizer_in_bounds(radius);
        if (!violates_constraints(x)) return {std::move(x), vector::Zero(weights_.size())};
        auto [s, multipliers] = constrained_problem(radius / unit_).minimize(margin);
        return {clamped(moved(centre_.x, unit_, s)), std::move(multipliers)};
    }

    /// An active-set method for the bounds: coordinates that cross one are fixed at it, and the rest are solved for
    /// again.
    [[nodiscard]] vector minimizer_in_bounds(double radius) const {
        vector free = moved(centre_.x, unit_, objective().minimizer(radius / unit_, shift_));
        vector inside = clamped(free);
        vector best = shortened_to(radius, inside);
        std::vector<Eigen::Index> active;
        for (int round = 0; round < 4 && free != inside; ++round) {
            for (Eigen::Index i = 0; i < dimension(); ++i) {
                if (free[i] != inside[i]) active.push_back(i);
            }
            free = minimizer_on_face(inside, active, radius / unit_);
            inside = clamped(free);
            if (vector candidate = shortened_to(radius, inside);
                predicted_reduction(candidate) > predicted_reduction(best))
                best.swap(candidate);
        }
        return best;
    }

    /// The subproblem with the constraints' models, and with those bounds that the trust region reaches.
    [[nodiscard]] interior_point constrained_problem(double limit) const {
        interior_point problem(objective(), limit, (1e-7 * std::abs(centre_.value) + 1e-200) * limit * unit_);
        for (std::size_t k = 0; k < constraint_count(); ++k)
            problem.add_constraint(models_[k + 1], -centre_.constraints[k]);
        const matrix normals = transposed(axes_);
        for (Eigen::Index i = 0; i < dimension(); ++i) {
            const vector up = normals.col(i);
            const double above = (region_.upper[i] - centre_.x[i]) / width_[i] / unit_;
            const double below = (centre_.x[i] - region_.lower[i]) / width_[i] / unit_;
            if (above < limit * up.norm()) problem.add_bound(up, above);
            if (below < limit * up.norm()) problem.add_bound(-up, below);
        }
        return problem;
    }

    [[nodiscard]] vector step_between(const vector& from, const vector& to) const {
        return product(inverse_axes_, vector((to - from).cwiseQuotient(width_)));
    }

    [[nodiscard]] vector moved(const vector& from, double scale, const vector& t) const {
        return from + scale * product(axes_, t).cwiseProduct(width_);
    }

    [[nodiscard]] vector clamped(vector x) const {
        region_.clamp(x);
        return x;
    }

    /// Clamping can lengthen a step, as the metric sees it.
    [[nodiscard]] vector shortened_to(double radius, const vector& x) const {
        const vector t = step_between(centre_.x, x);
        return t.norm() > 1.5 * radius ? clamped(moved(centre_.x, radius / t.norm(), t)) : x;
    }

    /// `in_units` of every point, without its temporaries.
    void measure_offsets() {
        vector move(dimension());
        for (sample& p : points_) {
            move = (p.x - centre_.x).cwiseQuotient(width_);
            p.offset.setZero(dimension());
            add_product(p.offset, 1, inverse_axes_, move);
            p.offset *= 1 / unit_;
            p.square = p.offset.squaredNorm();
        }
    }

    /// The newest stays, however far it is.
    void keep_nearest(Eigen::Index capacity) {
        if (size() <= capacity) return;
        std::ranges::sort(points_.begin(), points_.end() - 1, [](const sample& a, const sample& b) {
            const double nearer = a.square - b.square;
            return nearer != 0 ? nearer < 0 : before(a.x, b.x); // ties fall the same way under every library
        });
        points_.erase(points_.begin() + capacity - 1, points_.end() - 1);
    }

    /// f(x_i) - f(centre), capped at 1e6 times the median steepness. A penalty or a pole would otherwise dominate the
    /// fit.
    [[nodiscard]] vector capped_changes() const {
        const auto span = [](const sample& p) { return std::sqrt(p.square) + p.square + 1e-300; };
        std::vector<double> steepness;
        steepness.reserve(points_.size());
        for (const sample& p : points_) steepness.push_back((p.value - centre_.value) / span(p));
        std::ranges::sort(steepness);
        const double steepest = 1e6 * steepness[steepness.size() / 2];
        vector changes(size());
        for (Eigen::Index i = 0; const sample& p : points_) {
            changes[i++] =
                steepest > 0 ? std::min(p.value - centre_.value, steepest * span(p)) : p.value - centre_.value;
        }
        return changes;
    }

    /// With the `metric_factor` R of the Lagrangian's Hessian, t becomes R^T t.
    void update_metric(double rate) {
        quadratic lagrangian = objective();
        for (std::size_t k = 0; k < constraint_count(); ++k)
            lagrangian.hessian += multipliers_[static_cast<Eigen::Index>(k)] * models_[k + 1].hessian;
        const double shift = constraint_count() > 0 ? lagrangian.convexity_shift() : shift_;
        const matrix factor = metric_factor(plus_identity(std::move(lagrangian.hessian), 1.5 * shift), rate);
        if (factor.size() == 0) return;
        solve_lower_rows(factor, axes_);
        inverse_axes_ = product(transposed(factor), inverse_axes_);
        for (quadratic& model : models_) {
            solve_lower_rows(factor, model.hessian);
            model.hessian = transposed(model.hessian);
            solve_lower_rows(factor, model.hessian);
        }
    }

    /// The subproblem within `limit` units on the face where the `active` coordinates are those of `x`. It projects the
    /// model onto the face.
    [[nodiscard]] vector minimizer_on_face(const vector& x, const std::vector<Eigen::Index>& active,
                                           double limit) const {
        const Eigen::Index count = std::ssize(active);
        matrix normals(dimension(), count);
        vector levels(count);
        for (Eigen::Index k = 0; const Eigen::Index i : active) {
            for (Eigen::Index j = 0; j < dimension(); ++j) normals(j, k) = axes_(i, j);
            levels[k++] = (x[i] - centre_.x[i]) / width_[i] / unit_;
        }
        matrix factor = outer(transposed(normals));
        if (count == dimension() || !cholesky(factor)) return x;
        solve_lower_rows(factor, normals); // now orthonormal
        solve_lower(factor, levels);
        vector s = product(normals, levels); // the nearest point of the face
        if (const double room = limit * limit - s.squaredNorm(); room > 0) {
            const matrix projector = plus_identity(weighted_outer(normals, vector::Constant(count, -1)), 1);
            quadratic on_face{product(projector, objective().gradient_at(s)),
                              product(projector, product(objective().hessian, projector))};
            on_face.hessian += weighted_outer(normals, vector::Constant(count, objective().hessian.lpNorm<1>()));
            add_product(s, 1, projector, on_face.minimizer(std::sqrt(room), on_face.convexity_shift()));
        }
        vector solution = moved(centre_.x, unit_, s);
        for (const Eigen::Index i : active) solution[i] = x[i];
        return solution;
    }

    region region_;
    vector width_;
    sample centre_;
    matrix axes_;
    matrix inverse_axes_;
    std::vector<sample> points_;    ///< all but the centre
    double unit_ = 1;               ///< the length that the model counts as 1
    std::vector<quadratic> models_; ///< of the value, then of each constraint
    vector multipliers_;            ///< of the last step
    vector weights_;                ///< in the merit
    matrix precision_;              ///< the precision of the fitted gradient
    double shift_ = 0;              ///< what makes the model convex
};

} // namespace starling::asyncopt::detail
