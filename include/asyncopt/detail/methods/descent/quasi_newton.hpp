#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/descent/finite_differences.hpp>
#include <asyncopt/detail/methods/descent/limited_memory_bfgs.hpp>
#include <asyncopt/detail/methods/descent/line_search.hpp>
#include <asyncopt/spaces/region.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

namespace starling::asyncopt::detail {

/// Projected L-BFGS on finite differences. A result costs it time in proportion to the dimension.
///
/// The first gradient is from central differences as wide as the radius. They look past ripples, and give the Hessian's
/// diagonal D. Later ones are forward differences with the spacing 2 sqrt(noise / D_i), at which rounding and
/// truncation err alike. A line search that fails is followed by central differences. When those fail twice, the memory
/// is cleared and more noise is assumed, and the third time the descent ends. Lengths are in widths of the window.
class quasi_newton {
public:
    struct memo {
        std::int64_t iteration = 0;
        std::int64_t probe = 0;
        double length = 0; ///< along the search direction; 0 for a probe
    };

    quasi_newton(region domain, vector centre, double value, double radius)
        : region_(std::move(domain)), width_(region_.width()), centre_(std::move(centre)), value_(value),
          lowest_(centre_), lowest_value_(value), gradient_(vector::Zero(centre_.size())), curvature_(gradient_),
          differences_(centre_, value, vector::Constant(centre_.size(), radius), centre_.size()), reach_(radius) {}

    [[nodiscard]] const vector& centre() const { return lowest_; }
    [[nodiscard]] double value() const { return lowest_value_; }
    [[nodiscard]] bool finished() const { return finished_; }

    /// Whether values have proved to be much rougher than their rounding.
    [[nodiscard]] bool found_noise() const { return found_noise_; }

    /// Whether all the jobs that it needs are out.
    [[nodiscard]] bool waiting() const { return line_ ? line_->all_sent() : differences_.all_sent(); }

    memo ask(vector& x, random_stream& random) {
        if (!line_) return {iteration_, differences_.ask(x, region_), 0};
        const double length = line_->ask(random);
        x = centre_ + length * direction_.cwiseProduct(width_);
        region_.clamp(x);
        return {iteration_, 0, length};
    }

    /// `value` is infinite for a point that cannot be used.
    void tell(const vector& x, double value, const memo& job) {
        if (job.iteration != iteration_ || line_.has_value() != (job.length > 0)) return;
        if (value < lowest_value_ && (line_ || iteration_ == 0)) {
            lowest_ = x;
            lowest_value_ = value;
        }
        if (line_) {
            line_->tell(job.length, value - value_);
            if (line_->finished()) end_iteration();
        } else {
            differences_.tell(x, value, job.probe, region_);
            if (differences_.complete()) begin_line_search();
        }
    }

private:
    /// The rounding error of a value: its own, and that which its point's brings about.
    [[nodiscard]] double rounding() const {
        const double from_point = gradient_.cwiseProduct(centre_.cwiseQuotient(width_)).lpNorm<Eigen::Infinity>();
        return 2 * std::numeric_limits<double>::epsilon() * (std::abs(value_) + from_point) + 1e-300;
    }

    /// D, made positive.
    [[nodiscard]] vector diagonal() const {
        const vector size = curvature_.cwiseAbs();
        return size.cwiseMax(1e-12 * (size.maxCoeff() + gradient_.cwiseAbs().maxCoeff()) + 1e-300);
    }

    /// `way` without the parts that would leave the region at once.
    [[nodiscard]] vector projected(vector way) const {
        for (Eigen::Index i = 0; i < way.size(); ++i) {
            if (way[i] < 0 ? centre_[i] <= region_.lower[i] : centre_[i] >= region_.upper[i]) way[i] = 0;
        }
        return way;
    }

    /// Raises the noise if the differences show more than was assumed.
    bool finds_noise() {
        if (iteration_ == 0 || noise_ > 1e14) return false;
        const double seen = checks_noise() ? differences_.roughness() / rounding() : 0;
        const bool rounded = differences_.flat() && gradient_.any() && (checks_noise() || !differences_.central());
        if (!rounded && seen < 1e4 * noise_) return false;
        found_noise_ = found_noise_ || checks_noise();
        noise_ = rounded ? 1e6 * noise_ : std::min(seen, 1e14);
        return true;
    }

    /// The first fine gradient has central differences in three coordinates, to see the noise.
    [[nodiscard]] bool checks_noise() const { return iteration_ == 1; }

    void begin_gradient() {
        const bool central = iteration_ <= central_until_;
        const Eigen::Index checked = checks_noise() ? 3 : 0;
        differences_ =
            finite_differences(centre_, value_, spacing(central ? 10 : 1), central ? centre_.size() : checked);
    }

    void begin_line_search() {
        if (finds_noise()) return begin_gradient();
        const vector before = std::exchange(gradient_, differences_.gradient(curvature_));
        const vector downhill = projected(-gradient_);
        const vector free = (downhill.array() != 0).cast<double>();
        if (step_.size() > 0) memory_.add(std::exchange(step_, {}), (gradient_ - before).cwiseProduct(free));
        if (memory_.empty()) { // a Newton step on D, which later only gives the length of a steepest descent
            direction_ = downhill.cwiseQuotient(diagonal().cwiseMax(downhill.cwiseAbs() / (10 * reach_)));
            if (iteration_ > 0) direction_ = downhill * (direction_.dot(downhill) / downhill.squaredNorm());
        } else {
            direction_ = projected(memory_.direction(-downhill, diagonal()).cwiseProduct(free));
            direction_ *= std::min(1.0, 10 * reach_ / direction_.norm());
        }
        const double slope = direction_.dot(gradient_);
        if (slope < -rounding() && std::isfinite(slope)) {
            line_.emplace(slope, 0.3 / static_cast<double>(centre_.size()));
        } else {
            end_iteration();
        }
    }

    void end_iteration() {
        const bool gained = value_ - lowest_value_ > 10 * rounding();
        const vector step = (lowest_ - centre_).cwiseQuotient(width_);
        if (gained) {
            if (iteration_ > 0) step_ = step;
            reach_ = std::max(step.norm(), reach_ / 10);
            failures_ = 0;
        } else if (iteration_ > 0) {
            central_until_ = 4 * iteration_;
            failures_ += differences_.central() ? 1 : 0;
            if (failures_ >= 2) {
                memory_.clear();
                noise_ *= 1e4;
            }
            finished_ = failures_ == 3;
        }
        finished_ = finished_ || reach_ < 1e-20;
        centre_ = lowest_;
        value_ = lowest_value_;
        line_.reset();
        ++iteration_;
        begin_gradient();
    }

    [[nodiscard]] vector spacing(double factor) const {
        const vector balanced = 2 * (noise_ * rounding() * diagonal().cwiseInverse()).cwiseSqrt();
        const vector least = 1e-14 * centre_.cwiseQuotient(width_).cwiseAbs();
        return (factor * balanced.cwiseMin(1e-6 * std::sqrt(noise_)).cwiseMax(least).cwiseMax(1e-30)).cwiseMin(0.1);
    }

    region region_;
    vector width_;
    vector centre_; ///< where the present iteration began
    double value_;
    vector lowest_; ///< where the next will
    double lowest_value_;
    vector gradient_;
    vector curvature_;
    vector step_; ///< the last, while it waits for its change of the gradient
    vector direction_;
    limited_memory_bfgs memory_;
    finite_differences differences_;
    std::optional<line_search> line_;
    double reach_;       ///< about the length of the last step
    double noise_ = 0.1; ///< in units of `rounding`
    std::int64_t iteration_ = 0;
    std::int64_t central_until_ = 0; ///< the last iteration that takes central differences
    int failures_ = 0;               ///< of central differences, in a row
    bool found_noise_ = false;
    bool finished_ = false;
};

} // namespace starling::asyncopt::detail
