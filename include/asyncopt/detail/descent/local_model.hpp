#pragma once

#include <asyncopt/detail/dense.hpp>
#include <asyncopt/detail/descent/quadratic.hpp>
#include <asyncopt/spaces/region.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// A quadratic model of a function around the best of some remembered points of a region.
///
/// Lengths are measured in a metric, x = centre + width * (axes t), that drifts towards making the model's curvature
/// the same in all directions. A narrow valley then looks round, both to the fit and to the trust region.
class local_model {
public:
    local_model(region domain, vector centre, double value)
        : region_(std::move(domain)), width_(region_.width()), centre_(std::move(centre)),
          axes_(plus_identity(matrix::Zero(dimension(), dimension()), 1)), inverse_axes_(axes_), value_(value),
          model_{vector::Zero(dimension()), matrix::Zero(dimension(), dimension())} {}

    [[nodiscard]] const region& domain() const { return region_; }
    [[nodiscard]] Eigen::Index dimension() const { return centre_.size(); }
    [[nodiscard]] Eigen::Index size() const { return std::ssize(points_); }
    [[nodiscard]] const vector& centre() const { return centre_; }
    [[nodiscard]] double value() const { return value_; }
    [[nodiscard]] double distance(const vector& x) const { return between(centre_, x).norm(); }

    /// How far each coordinate can move within a distance of 1.
    [[nodiscard]] vector reach() const { return row_norms(axes_).cwiseProduct(width_); }

    /// The fall that the model expects at `x`.
    [[nodiscard]] double promise(const vector& x) const { return -model_(1 / unit_ * between(centre_, x)); }

    /// Remembers a point until a fit finds it among the farthest. A lower one becomes the centre.
    void add(vector x, double value) {
        if (value < value_) {
            add_product(model_.gradient, 1 / unit_, model_.hessian, between(centre_, x));
            centre_.swap(x);
            std::swap(value_, value);
        }
        if (x != centre_) points_.push_back({std::move(x), value});
    }

    /// Refits for steps of about `radius`, after moving the metric by the share `drift` towards the curvature.
    void fit(double radius, double drift) {
        if (drift > 0) reshape(drift);
        model_.hessian *= (radius / unit_) * (radius / unit_);
        unit_ = radius;
        for (sample& p : points_) p.offset = 1 / radius * between(centre_, p.x);
        keep_nearest();
        matrix offsets(size(), dimension());
        for (Eigen::Index i = 0; const sample& p : points_) offsets.row(i++) = p.offset;
        coverage_ = model_.fit(offsets, tamed_rises());
        shift_ = model_.convexity_shift();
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

    /// The model's lowest point within `radius` and the bounds. Coordinates that cross a bound are pinned to it, and
    /// the rest are solved for again.
    [[nodiscard]] vector lowest(double radius) const {
        vector free = moved(centre_, unit_, model_.lowest(radius / unit_, shift_));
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

private:
    struct sample {
        vector x;
        double value = 0;
        vector offset{}; ///< from the centre, in units, as of the last fit
    };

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
        const vector t = between(centre_, x);
        return t.norm() > 1.5 * radius ? clamped(moved(centre_, radius / t.norm(), t)) : x;
    }

    /// Keeps enough points for a full quadratic in few dimensions, and a few per dimension in many. The newest stays.
    void keep_nearest() {
        const Eigen::Index d = dimension();
        const auto capacity = std::min<Eigen::Index>(d * (d + 3) / 2 + 1, 5 * d + 10);
        if (size() <= capacity) return;
        std::ranges::stable_sort(points_.begin(), points_.end() - 1, {},
                                 [](const sample& p) { return p.offset.squaredNorm(); });
        points_.erase(points_.begin() + capacity - 1, points_.end() - 1);
    }

    /// Caps rises far steeper than the typical one, such as a penalty or a pole, which would swamp the fit.
    [[nodiscard]] vector tamed_rises() const {
        const auto span = [](const sample& p) { return p.offset.norm() + p.offset.squaredNorm() + 1e-300; };
        std::vector<double> steepness;
        steepness.reserve(points_.size());
        for (const sample& p : points_) steepness.push_back((p.value - value_) / span(p));
        std::ranges::sort(steepness);
        const double steepest = 1e6 * steepness[steepness.size() / 2];
        vector rises(size());
        for (Eigen::Index i = 0; const sample& p : points_) {
            rises[i++] = steepest > 0 ? std::min(p.value - value_, steepest * span(p)) : p.value - value_;
        }
        return rises;
    }

    /// With R R^T = (1 - drift) I + drift H / (H's mean eigenvalue), scaled to determinant 1, t becomes R^T t.
    void reshape(double drift) {
        matrix root = plus_identity(model_.hessian, 1.5 * shift_);
        const auto d = static_cast<double>(dimension());
        root *= drift * d / root.trace();
        root = plus_identity(std::move(root), 1 - drift);
        if (!cholesky(root)) return;
        double log_determinant = 0;
        for (Eigen::Index i = 0; i < dimension(); ++i) log_determinant += std::log(root(i, i));
        root *= std::exp(-log_determinant / d);
        solve_lower_rows(root, axes_);
        inverse_axes_ = product(transposed(root), inverse_axes_);
        solve_lower_rows(root, model_.hessian);
        model_.hessian = transposed(model_.hessian);
        solve_lower_rows(root, model_.hessian);
    }

    /// The lowest point within `limit` units whose `pinned` coordinates are those of `x`.
    [[nodiscard]] vector lowest_on_face(const vector& x, const std::vector<Eigen::Index>& pinned, double limit) const {
        const Eigen::Index count = std::ssize(pinned);
        matrix normals(dimension(), count);
        vector levels(count);
        for (Eigen::Index k = 0; const Eigen::Index i : pinned) {
            for (Eigen::Index j = 0; j < dimension(); ++j) normals(j, k) = axes_(i, j);
            levels[k++] = (x[i] - centre_[i]) / width_[i] / unit_;
        }
        matrix root = outer(transposed(normals));
        if (count == dimension() || !cholesky(root)) return x;
        solve_lower_rows(root, normals); // now orthonormal
        solve_lower(root, levels);
        vector s = product(normals, levels); // the nearest point of the face
        if (const double room = limit * limit - s.squaredNorm(); room > 0) {
            const matrix along = plus_identity(weighted_outer(normals, vector::Constant(count, -1)), 1);
            vector slope = model_.gradient;
            add_product(slope, 1, model_.hessian, s);
            quadratic on_face{product(along, slope), product(along, product(model_.hessian, along))};
            on_face.hessian += weighted_outer(normals, vector::Constant(count, model_.hessian.lpNorm<1>()));
            add_product(s, 1, along, on_face.lowest(std::sqrt(room), on_face.convexity_shift()));
        }
        vector lowest = moved(centre_, unit_, s);
        for (const Eigen::Index i : pinned) lowest[i] = x[i];
        return lowest;
    }

    region region_;
    vector width_;
    vector centre_;
    matrix axes_;
    matrix inverse_axes_;
    std::vector<sample> points_; ///< all but the centre
    double value_;
    double unit_ = 1; ///< the length that the model counts as 1
    quadratic model_;
    matrix coverage_;
    double shift_ = 0; ///< what makes the model convex
};

} // namespace starling::asyncopt::detail
