#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/descent/quadratic.hpp>
#include <asyncopt/spaces/region.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// The Levenberg-Marquardt method on a linear model of each residual, r(x + s) = r + J s, made asynchronous.
///
/// J is from forward differences. The first comes with one more probe, along all axes at once; if J does not predict
/// that, the residuals are rough or rounded, and the spacing grows. At the widest, differences
/// are central: the roughness at the centre would otherwise be in both r and J, and push every step the same way. A
/// step minimises |r + J s| within the trust radius. If it gains less than half of what was predicted, it is solved
/// again with its error e added to r, which bends it along a curved valley (a second-order correction). After a good
/// step, Broyden's update stands in for a new J until a step fails. Asks that come before the next result get steps of
/// other lengths, or probes that are missing. Lengths are in widths of the window.
class gauss_newton {
public:
    struct memo {
        std::int64_t stage = 0;
        Eigen::Index probe =
            -1; ///< along each axis, then perhaps against each, and last the test of roughness; -1 for a step
        double radius = 0;
        double predicted = 0; ///< the reduction of the sum
        int corrections = 0;
    };

    gauss_newton(region domain, vector centre, vector residuals, double radius)
        : region_(std::move(domain)), centre_{std::move(centre), std::move(residuals)}, lowest_(centre_),
          radius_(radius), slopes_(matrix::Zero(centre_.x.size(), centre_.residuals.size())) {
        begin_jacobian();
    }

    [[nodiscard]] const vector& centre() const { return lowest_.x; }
    [[nodiscard]] double value() const { return lowest_.sum; }
    [[nodiscard]] bool finished() const { return finished_; }

    /// The steps that were evaluated elsewhere, since a cheap constraint was in their way.
    [[nodiscard]] std::int64_t diverted() const { return diverted_; }

    /// Whether all the jobs that it needs are out.
    [[nodiscard]] bool waiting() const { return asked_ >= (missing_ > 0 ? std::ssize(answered_) : 3); }

    memo ask(vector& x, random_stream& random) {
        if (missing_ > 0) return probe(x);
        if (correction_) {
            x = correction_->first;
            return std::exchange(correction_, std::nullopt)->second; // NOLINT(bugprone-unchecked-optional-access)
        }
        const double radius = asked_++ == 0 ? radius_ : std::min(radius_, length_) * std::exp2(random.uniform(-3, 2));
        x = step(centre_.residuals, radius);
        return {.stage = stage_, .radius = radius, .predicted = centre_.sum - linear(x).squaredNorm()};
    }

    /// `residuals` is empty for a point that cannot be used.
    void tell(const vector& x, vector residuals, const memo& job) {
        const sample seen{x, std::move(residuals)};
        const bool usable = seen.residuals.size() == centre_.residuals.size() && std::isfinite(seen.sum);
        if (job.probe < 0 && usable && seen.sum < lowest_.sum) lowest_ = seen;
        if (job.stage != stage_ || (job.probe >= 0) != (missing_ > 0)) return;
        job.probe >= 0 ? take_probe(seen, usable, job.probe) : take_step(seen, usable, job);
    }

private:
    struct sample {
        vector x;
        vector residuals;
        double sum = residuals.squaredNorm();
    };

    [[nodiscard]] vector linear(const vector& x) const {
        return centre_.residuals + product(transposed(slopes_), vector(x - centre_.x));
    }

    [[nodiscard]] double spacing(Eigen::Index i) const {
        const double width = region_.width(i);
        const double fine = 1e-7 * std::max(std::min(std::abs(centre_.x[i]), 1e3 * width), 1e-4 * width);
        return std::max(fine, std::array{0.0, 1e-5, 1e-3, 3e-2}.at(coarseness_) * width);
    }

    [[nodiscard]] Eigen::Index axis_probes() const { return (coarseness_ == 3 ? 2 : 1) * centre_.x.size(); }

    void begin_jacobian() {
        centre_ = lowest_;
        ++stage_;
        asked_ = 0;
        correction_.reset();
        missing_ = axis_probes() + (tested_ ? 0 : 1);
        first_sides_.assign(static_cast<std::size_t>(coarseness_ == 3 ? centre_.x.size() : 0), centre_);
        answered_.assign(static_cast<std::size_t>(missing_), 0);
        test_.reset();
        slopes_.setZero();
    }

    /// One that has failed goes the other way.
    memo probe(vector& x) {
        const Eigen::Index d = centre_.x.size();
        while (answered_[static_cast<std::size_t>(asked_) % answered_.size()] >= 2) ++asked_;
        const Eigen::Index number = asked_++ % std::ssize(answered_);
        const bool is_test = number == axis_probes();
        const double side = (answered_[static_cast<std::size_t>(number)] == 0 ? 1 : -1) * (is_test      ? -0.6
                                                                                           : number < d ? 1
                                                                                                        : -1);
        x = centre_.x;
        for (Eigen::Index i = number % d; i <= (is_test ? d - 1 : number % d); ++i)
            x[i] = moved_along_axis(region_, i, x[i], side * spacing(i));
        return {.stage = stage_, .probe = number};
    }

    /// From the centre, or from the probe on the other side if that has come.
    void measure_slopes(const sample& seen, Eigen::Index axis) {
        const sample& from = first_sides_.empty() ? centre_ : first_sides_[static_cast<std::size_t>(axis)];
        const double move = seen.x[axis] - from.x[axis];
        if (std::abs(move) < std::abs(seen.x[axis] - centre_.x[axis]) || move == 0) return;
        slopes_.row(axis) = (seen.residuals - from.residuals) / move;
        if (!first_sides_.empty()) first_sides_[static_cast<std::size_t>(axis)] = seen;
    }

    void take_probe(const sample& seen, bool usable, Eigen::Index number) {
        int& state = answered_[static_cast<std::size_t>(number)];
        if (state >= 2) return;
        const bool is_test = number == axis_probes();
        const Eigen::Index axis = number % centre_.x.size();
        usable = usable && (is_test ||
                            (seen.x.array() != centre_.x.array()).count() == (seen.x[axis] != centre_.x[axis] ? 1 : 0));
        if (is_test && usable) test_ = seen;
        if (!is_test && usable) measure_slopes(seen, axis);
        state += usable ? 2 : 1;
        if (state < 2 || --missing_ > 0) return;
        const double effect = test_ ? (test_->residuals - centre_.residuals).norm() : 1;
        const bool rough = test_ && (test_->residuals - linear(test_->x)).norm() >= 0.02 * effect && coarseness_ < 3;
        coarseness_ += rough ? 1 : 0;
        tested_ = !rough;
        measured_ = true;
        rough ? begin_jacobian() : begin_steps();
    }

    void begin_steps() {
        ++stage_;
        asked_ = 0;
        correction_.reset();
        const vector next = step(centre_.residuals, radius_);
        length_ = (next - centre_.x).cwiseQuotient(region_.width()).norm();
        if (centre_.sum - linear(next).squaredNorm() > 1e-13 * centre_.sum && length_ > 1e-15) return;
        finished_ = measured_;
        if (!measured_) begin_jacobian();
    }

    /// To the least |`residuals` + J s| within `radius`. Coordinates that would leave the region at once stay.
    [[nodiscard]] vector step(const vector& residuals, double radius) const {
        vector unit = region_.width();
        vector x = centre_.x;
        for (int round = 0; round < 4; ++round) {
            const matrix scaled = slopes_.array().colwise() * unit.array();
            quadratic model{product(scaled, residuals), outer(scaled)};
            model.hessian.diagonal() *= 1 + 1e-14;
            x = centre_.x + model.minimizer(radius, 1e-40 * model.magnitude()).cwiseProduct(unit);
            bool stuck = false;
            for (Eigen::Index i = 0; i < x.size(); ++i) {
                const double inside = std::clamp(x[i], region_.lower[i], region_.upper[i]);
                if (inside != x[i] && inside == centre_.x[i]) std::tie(unit[i], stuck) = std::pair(0, true);
            }
            if (!stuck) break;
        }
        if (!x.allFinite()) return centre_.x;
        region_.clamp(x);
        return x;
    }

    bool correct(const sample& seen, memo job) {
        if (++job.corrections > 3) return false;
        const vector x = step(seen.residuals - linear(seen.x) + centre_.residuals, job.radius);
        const vector unit = region_.width();
        const double bend = (x - seen.x).cwiseQuotient(unit).norm() / (seen.x - centre_.x).cwiseQuotient(unit).norm();
        const vector expected = seen.residuals - linear(seen.x) + linear(x);
        if (!(bend < 0.7) || expected.squaredNorm() > std::min(seen.sum, centre_.sum) - 0.2 * job.predicted)
            return false;
        correction_ = {x, job};
        return true;
    }

    void take_step(const sample& seen, bool usable, const memo& job) {
        const double length = (seen.x - centre_.x).cwiseQuotient(region_.width()).norm();
        if (job.corrections == 0 && centre_.sum - linear(seen.x).squaredNorm() < 0.9 * job.predicted) ++diverted_;
        if (usable && measured_ && centre_.sum - seen.sum < 0.5 * job.predicted && correct(seen, job)) return;
        const double ratio = job.predicted > 0 ? (centre_.sum - lowest_.sum) / job.predicted : 0;
        if (ratio > 0.5) radius_ = std::max(radius_, 2 * length);
        if (ratio < 0.1 && measured_) radius_ = std::min(radius_, std::max(length, radius_ / 100) / 3);
        if (lowest_.sum >= centre_.sum) {
            if (!measured_) return begin_jacobian();
            return job.radius > 4 * radius_ && asked_ > 1 ? void() : begin_steps();
        }
        if (ratio < 0.5 || ratio > 1.5 || job.corrections > 0 || coarseness_ == 3) return begin_jacobian();
        const vector move = lowest_.x - centre_.x;
        const vector weights = move.cwiseQuotient(region_.width().cwiseAbs2());
        const vector error = (lowest_.residuals - linear(lowest_.x)) / weights.dot(move);
        for (Eigen::Index k = 0; k < error.size(); ++k) slopes_.col(k) += error[k] * weights;
        centre_ = lowest_;
        measured_ = false;
        begin_steps();
    }

    region region_;
    sample centre_; ///< of the model
    sample lowest_;
    double radius_;
    double length_ = 0; ///< of the stage's first step
    matrix slopes_;     ///< J^T
    std::optional<sample> test_;
    std::vector<sample> first_sides_; ///< for central differences, each axis's first probe; until then the centre
    std::optional<std::pair<vector, memo>> correction_; ///< that is due
    std::vector<int> answered_;                         ///< for each probe: 1 after a failure, 2 or more when done
    Eigen::Index missing_ = 0;
    std::int64_t stage_ = 0; ///< counts the Jacobians and the rounds of steps
    Eigen::Index asked_ = 0; ///< in this stage
    std::int64_t diverted_ = 0;
    std::size_t coarseness_ = 0;
    bool tested_ = false;
    bool measured_ = false; ///< J is from differences at the centre
    bool finished_ = false;
};

} // namespace starling::asyncopt::detail
