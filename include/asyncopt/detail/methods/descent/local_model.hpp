#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/descent/barrier.hpp>
#include <asyncopt/detail/methods/descent/quadratic.hpp>
#include <asyncopt/detail/methods/descent/regression.hpp>
#include <asyncopt/spaces/region.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Quadratic models of a function and its constraints around the best of some remembered points of a region.
///
/// Lengths are measured in a metric, x = centre + width * (axes t), that drifts towards making the model's curvature
/// the same in all directions. A narrow valley then looks round, both to the fit and to the trust region.
class local_model {
public:
    /// `constraints` are those at the centre, which meets them; none to leave them out.
    local_model(region domain, vector centre, double value, std::vector<double> constraints)
        : region_(std::move(domain)), width_(region_.width()),
          centre_{std::move(centre), value, std::move(constraints)},
          axes_(plus_identity(matrix::Zero(dimension(), dimension()), 1)), inverse_axes_(axes_),
          models_(1 + constraint_count(), quadratic::flat(dimension())) {}

    [[nodiscard]] const region& domain() const { return region_; }
    [[nodiscard]] Eigen::Index dimension() const { return centre_.x.size(); }
    [[nodiscard]] Eigen::Index size() const { return std::ssize(points_); }
    [[nodiscard]] const vector& centre() const { return centre_.x; }
    [[nodiscard]] double value() const { return centre_.value; }
    [[nodiscard]] std::size_t constraint_count() const { return centre_.constraints.size(); }
    [[nodiscard]] double distance(const vector& x) const { return between(centre_.x, x).norm(); }

    /// How far each coordinate can move within a distance of 1.
    [[nodiscard]] vector reach() const { return row_norms(axes_).cwiseProduct(width_); }

    /// The fall that the model expects at `x`.
    [[nodiscard]] double promise(const vector& x) const { return -objective()(in_units(x)); }

    /// Remembers a point until a fit finds it among the farthest. A lower one that is feasible becomes the centre.
    void add(vector x, double value, std::vector<double> constraints, bool feasible) {
        sample added{std::move(x), value, std::move(constraints)};
        if (feasible && value < centre_.value) {
            for (quadratic& model : models_) model.gradient = model.slope(in_units(added.x));
            std::swap(centre_, added);
        }
        if (added.x != centre_.x) points_.push_back(std::move(added));
    }

    /// Refits for steps of about `radius`, after moving the metric by the share `drift` towards the curvature.
    void fit(double radius, double drift) {
        if (drift > 0) reshape(drift);
        for (quadratic& model : models_) model.hessian *= (radius / unit_) * (radius / unit_);
        unit_ = radius;
        measure_offsets();
        keep_nearest();
        matrix offsets(size(), dimension());
        for (Eigen::Index i = 0; const sample& p : points_) offsets.row(i++) = p.offset;
        const regression fitter(offsets);
        fitter.refit(models_.front(), tamed_rises());
        for (std::size_t k = 0; k < constraint_count(); ++k) {
            vector rises(size());
            for (Eigen::Index i = 0; const sample& p : points_) rises[i++] = p.constraints[k] - centre_.constraints[k];
            fitter.refit(models_[k + 1], std::move(rises));
        }
        coverage_ = fitter.precision();
        shift_ = objective().convexity_shift();
    }

    /// Whether the points of the last fit pin down the gradient in every direction.
    [[nodiscard]] bool well_covered() const {
        matrix margin = plus_identity(coverage_, -0.8);
        return cholesky(margin);
    }

    /// A direction, pulled from `guess` towards those that the points cover least.
    [[nodiscard]] vector least_covered(vector guess) const {
        if (matrix root = plus_identity(coverage_, 1e-6); cholesky(root)) {
            for (int i = 0; i < 4; ++i) guess = solve(root, guess);
        }
        return guess;
    }

    /// `from` moved by `length` along or against `direction`: whichever the bounds cut less, or else the model prefers.
    [[nodiscard]] vector beside(const vector& from, const vector& direction, double length) const {
        const double scale = length / direction.norm();
        const vector ahead = clamped(moved(from, scale, direction));
        const vector behind = clamped(moved(from, -scale, direction));
        const double forwards = scale * direction.dot(between(from, ahead));
        const double backwards = scale * direction.dot(between(behind, from));
        const bool tie = std::abs(forwards - backwards) < 0.1 * length * length;
        return (tie ? promise(ahead) >= promise(behind) : forwards > backwards) ? ahead : behind;
    }

    /// The model's lowest point within `radius` and the bounds, and clear of the constraints by `caution`.
    [[nodiscard]] vector lowest(double radius, double caution) const {
        vector x = lowest_in_bounds(radius);
        return breaks_constraints(x) ? lowest_feasible(radius / unit_, caution) : x;
    }

    [[nodiscard]] bool breaks_constraints(const vector& x) const {
        for (std::size_t k = 0; k < constraint_count(); ++k) {
            if (models_[k + 1](in_units(x)) + centre_.constraints[k] > 0) return true;
        }
        return false;
    }

private:
    struct sample {
        vector x;
        double value = 0;
        std::vector<double> constraints;
        vector offset{};   ///< from the centre, in units, as of the last fit
        double square = 0; ///< of the offset's length
    };

    [[nodiscard]] const quadratic& objective() const { return models_.front(); }
    [[nodiscard]] vector in_units(const vector& x) const { return 1 / unit_ * between(centre_.x, x); }

    /// Coordinates that cross a bound are pinned to it, and the rest are solved for again.
    [[nodiscard]] vector lowest_in_bounds(double radius) const {
        vector free = moved(centre_.x, unit_, objective().lowest(radius / unit_, shift_));
        vector inside = clamped(free);
        vector best = pulled_within(radius, inside);
        std::vector<Eigen::Index> pinned;
        for (int round = 0; round < 4 && free != inside; ++round) {
            for (Eigen::Index i = 0; i < dimension(); ++i) {
                if (free[i] != inside[i]) pinned.push_back(i);
            }
            free = lowest_on_face(inside, pinned, radius / unit_);
            inside = clamped(free);
            if (vector rival = pulled_within(radius, inside); promise(rival) > promise(best)) best.swap(rival);
        }
        return best;
    }

    [[nodiscard]] vector lowest_feasible(double limit, double caution) const {
        barrier problem(objective(), limit);
        for (std::size_t k = 0; k < constraint_count(); ++k) problem.require(models_[k + 1], -centre_.constraints[k]);
        const matrix normals = transposed(axes_);
        for (Eigen::Index i = 0; i < dimension(); ++i) {
            const vector up = normals.col(i);
            const double above = (region_.upper[i] - centre_.x[i]) / width_[i] / unit_;
            const double below = (centre_.x[i] - region_.lower[i]) / width_[i] / unit_;
            if (above < limit * up.norm()) problem.require({up, {}}, above);
            if (below < limit * up.norm()) problem.require({-1.0 * up, {}}, below);
        }
        return clamped(moved(centre_.x, unit_, problem.lowest(caution)));
    }

    [[nodiscard]] vector between(const vector& from, const vector& to) const {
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
    [[nodiscard]] vector pulled_within(double radius, const vector& x) const {
        const vector t = between(centre_.x, x);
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

    /// Keeps enough points for a full quadratic in few dimensions, and a few per dimension in many. The newest stays.
    void keep_nearest() {
        const Eigen::Index d = dimension();
        const auto capacity = std::min<Eigen::Index>(d * (d + 3) / 2 + 1, 5 * d + 10);
        if (size() <= capacity) return;
        std::ranges::sort(points_.begin(), points_.end() - 1, [](const sample& a, const sample& b) {
            const double nearer = a.square - b.square;
            return nearer != 0 ? nearer < 0 : before(a.x, b.x); // ties fall the same way under every library
        });
        points_.erase(points_.begin() + capacity - 1, points_.end() - 1);
    }

    /// Caps rises far steeper than the typical one, such as a penalty or a pole, which would swamp the fit.
    [[nodiscard]] vector tamed_rises() const {
        const auto span = [](const sample& p) { return std::sqrt(p.square) + p.square + 1e-300; };
        std::vector<double> steepness;
        steepness.reserve(points_.size());
        for (const sample& p : points_) steepness.push_back((p.value - value()) / span(p));
        std::ranges::sort(steepness);
        const double steepest = 1e6 * steepness[steepness.size() / 2];
        vector rises(size());
        for (Eigen::Index i = 0; const sample& p : points_) {
            rises[i++] = steepest > 0 ? std::min(p.value - value(), steepest * span(p)) : p.value - value();
        }
        return rises;
    }

    /// With R R^T = (1 - drift) I + drift H / (H's mean eigenvalue), scaled to determinant 1, t becomes R^T t.
    void reshape(double drift) {
        matrix root = plus_identity(objective().hessian, 1.5 * shift_);
        const auto d = static_cast<double>(dimension());
        root *= drift * d / root.trace();
        root = plus_identity(std::move(root), 1 - drift);
        if (!cholesky(root)) return;
        double log_determinant = 0;
        for (Eigen::Index i = 0; i < dimension(); ++i) log_determinant += std::log(root(i, i));
        root *= std::exp(-log_determinant / d);
        solve_lower_rows(root, axes_);
        inverse_axes_ = product(transposed(root), inverse_axes_);
        for (quadratic& model : models_) {
            solve_lower_rows(root, model.hessian);
            model.hessian = transposed(model.hessian);
            solve_lower_rows(root, model.hessian);
        }
    }

    /// The lowest point within `limit` units whose `pinned` coordinates are those of `x`.
    [[nodiscard]] vector lowest_on_face(const vector& x, const std::vector<Eigen::Index>& pinned, double limit) const {
        const Eigen::Index count = std::ssize(pinned);
        matrix normals(dimension(), count);
        vector levels(count);
        for (Eigen::Index k = 0; const Eigen::Index i : pinned) {
            for (Eigen::Index j = 0; j < dimension(); ++j) normals(j, k) = axes_(i, j);
            levels[k++] = (x[i] - centre_.x[i]) / width_[i] / unit_;
        }
        matrix root = outer(transposed(normals));
        if (count == dimension() || !cholesky(root)) return x;
        solve_lower_rows(root, normals); // now orthonormal
        solve_lower(root, levels);
        vector s = product(normals, levels); // the nearest point of the face
        if (const double room = limit * limit - s.squaredNorm(); room > 0) {
            const matrix along = plus_identity(weighted_outer(normals, vector::Constant(count, -1)), 1);
            quadratic on_face{product(along, objective().slope(s)),
                              product(along, product(objective().hessian, along))};
            on_face.hessian += weighted_outer(normals, vector::Constant(count, objective().hessian.lpNorm<1>()));
            add_product(s, 1, along, on_face.lowest(std::sqrt(room), on_face.convexity_shift()));
        }
        vector lowest = moved(centre_.x, unit_, s);
        for (const Eigen::Index i : pinned) lowest[i] = x[i];
        return lowest;
    }

    region region_;
    vector width_;
    sample centre_;
    matrix axes_;
    matrix inverse_axes_;
    std::vector<sample> points_;    ///< all but the centre
    double unit_ = 1;               ///< the length that the model counts as 1
    std::vector<quadratic> models_; ///< of the value, then of each constraint
    matrix coverage_;
    double shift_ = 0; ///< what makes the model convex
};

} // namespace starling::asyncopt::detail
