#pragma once

#include <asyncopt/detail/search/cheap_projection.hpp>
#include <asyncopt/observation.hpp>
#include <asyncopt/spaces/axis.hpp>
#include <asyncopt/spaces/box.hpp>
#include <starling/detail/compiled.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// The derivatives of the residuals and constraints at one point, by central differences whose results come in any
/// order. A step begins at 1e-4 of its parameter's size. It grows, up to 0.3 of that size, while the second
/// difference shows that noise or rounding spoils the first.
template <starling::detail::lazy = void>
class jacobian_probes {
public:
    static constexpr Eigen::Index max_parameters = 200;

    struct column {
        Eigen::Index parameter = 0;
        double step = 0;
        Eigen::VectorXd slopes{}; ///< of the residuals, then of the constraints; empty if none could be measured
        double noise = 0;         ///< what rough residuals are expected to have added to the squares of their slopes
        double scatter = 0;       ///< the variance that roughness gives a residual
        double closed = 0;        ///< 1 or -1 if a bound or a cheap constraint is in the way on that side
    };

    /// The real parameters that can vary and count in `x`; none if they are too many.
    static std::vector<Eigen::Index> real_parameters(const box& space, const point& x) {
        std::vector<Eigen::Index> found;
        for (Eigen::Index i = 0; i < space.dimension(); ++i) {
            const parameter& p = space[i];
            if (p.lower < p.upper && !p.whole && p.step == 0 && !p.is_choice() && space.active(x, i))
                found.push_back(i);
        }
        return std::ssize(found) <= max_parameters ? found : std::vector<Eigen::Index>{};
    }

    /// A step that had to grow at an `earlier` point with about the same `sum` begins as long. Under noise all begin at
    /// their longest.
    jacobian_probes(const box& space, Eigen::VectorXd centre, double sum, bool noisy, const jacobian_probes* earlier)
        : centre_(std::move(centre)), sum_(sum), levels_(Eigen::VectorXi::Zero(centre_.size())), wanted_{centre_} {
        for (std::size_t j = 0; earlier != nullptr && sum > earlier->sum_ / 2 && j < earlier->columns_.size(); ++j)
            levels_[earlier->columns_[j].parameter] = earlier->attempts_[j].best_level;
        if (noisy) levels_.setConstant(last_level);
        for (const Eigen::Index i : real_parameters(space, centre_)) {
            columns_.push_back({.parameter = i});
            attempts_.emplace_back();
            begin_attempt(space, columns_.size() - 1);
        }
    }

    /// The points that have become necessary since the last call.
    std::vector<Eigen::VectorXd> take_wanted() { return std::exchange(wanted_, {}); }

    void tell(const box& space, const Eigen::VectorXd& x, observation seen) {
        if (!seen.failed()) add_cheap_constraints(space, x, seen, [](const cheap_constraint& /*g*/) { return -1.0; });
        if (x == centre_) at_centre_ = seen;
        for (std::size_t j = 0; j < columns_.size(); ++j) {
            attempt& own = attempts_[j];
            const Eigen::Index i = columns_[j].parameter;
            for (probe& one : own.probes) {
                if (own.open && x[i] == one.place) one.result = seen;
            }
            if (own.open && at_centre_ && own.probes[0].result && own.probes[1].result) end_attempt(space, j);
        }
    }

    /// Whether the derivatives hold at `x` too: it is a probe, or hardly differs from the centre.
    [[nodiscard]] bool holds_at(Eigen::VectorXd x) const {
        const bool along_axis = (x.array() != centre_.array()).count() == 1;
        for (const column& one : columns_) {
            const Eigen::Index i = one.parameter;
            const double near = std::clamp(1e-3 * std::abs(centre_[i]), 1e-3 * one.step, one.step);
            if (std::abs(x[i] - centre_[i]) <= (along_axis ? 2.5 * one.step : near)) x[i] = centre_[i];
        }
        return x == centre_;
    }

    /// What the centre gave, once every column has had a first attempt; null before, or if it failed.
    [[nodiscard]] const observation* measured() const {
        const bool all = std::ranges::all_of(attempts_, [](const attempt& own) { return !own.open || own.repeated; });
        return all && at_centre_ && !at_centre_->residuals().empty() ? &*at_centre_ : nullptr;
    }

    [[nodiscard]] const Eigen::VectorXd& centre() const { return centre_; }
    [[nodiscard]] const std::vector<column>& columns() const { return columns_; }

private:
    static constexpr int last_level = 3;

    struct probe {
        double place = 0;
        std::optional<observation> result{};
    };

    struct attempt {
        std::array<probe, 2> probes{};
        double roughness = 100; ///< of the column so far: its second difference over its first
        int best_level = 0;
        bool open = false;
        bool repeated = false;
    };

    /// Both ways if there is room, and else twice one way. The moves are unequal, or their rounding errors could
    /// cancel.
    void begin_attempt(const box& space, std::size_t j) {
        const Eigen::Index i = columns_[j].parameter;
        const parameter& p = space[i];
        const double range = p.upper - p.lower;
        const double size = std::abs(centre_[i]);
        const double least = p.log_scale ? 0 : std::isinf(range) ? (size > 0 ? 0 : 1) : 1e-3 * range;
        double step = std::array{1e-4, 3e-3, 5e-2, 0.3}.at(static_cast<std::size_t>(levels_[i])) *
                      std::clamp(size, levels_[i] == last_level && std::isfinite(range) ? 100 * least : least, range);
        if (is_rounded(p)) step = std::max(step, spacing(p, centre_[i]));
        columns_[j].step = step;
        for (const auto& [first, second] : {std::pair{1.0, -0.77}, std::pair{1.0, 1.77}, std::pair{-1.0, -1.77}}) {
            Eigen::VectorXd a = centre_;
            Eigen::VectorXd b = centre_;
            a[i] = round_digits(p, a[i] + first * step);
            b[i] = round_digits(p, b[i] + second * step);
            if (std::min(a[i], b[i]) < p.lower || std::max(a[i], b[i]) > p.upper || a[i] == centre_[i] ||
                b[i] == centre_[i] || a[i] == b[i] || space.violated(a) != nullptr || space.violated(b) != nullptr)
                continue;
            attempts_[j].probes = {probe{a[i]}, probe{b[i]}};
            attempts_[j].open = true;
            if (!attempts_[j].repeated) columns_[j].closed = first * second > 0 ? -first : 0;
            wanted_.push_back(std::move(a));
            wanted_.push_back(std::move(b));
            return;
        }
    }

    /// From the centre to a probe; empty if that gave other numbers.
    [[nodiscard]] static Eigen::VectorXd secant(const observation& from, const observation& to, double move) {
        const std::size_t count = from.residuals().size();
        if (to.residuals().size() != count || to.constraints.size() != from.constraints.size()) return {};
        Eigen::VectorXd slopes(count + from.constraints.size());
        for (std::size_t k = 0; double& slope : slopes) {
            const double rise = k < count ? to.residuals()[k] - from.residuals()[k]
                                          : to.constraints[k - count] - from.constraints[k - count];
            slope = rise / move;
            ++k;
        }
        return slopes.allFinite() ? slopes : Eigen::VectorXd();
    }

    /// The variance of a x + b y - (a + b) z, for independent numbers of variance 1.
    static double variance_of(double a, double b) { return a * a + b * b + (a + b) * (a + b); }

    /// That of the slope from probes at 1 and `t`.
    static double slope_variance(double t) { return variance_of(t / (t - 1), -1 / (t * (t - 1))); }

    /// The variance of the slope from probes at `u` and `v`, over that of the difference between their secants.
    static double noise_ratio(double u, double v) { return slope_variance(v / u) / variance_of(1, -u / v); }

    void end_attempt(const box& space, std::size_t j) {
        attempt& own = attempts_[j];
        const Eigen::Index i = columns_[j].parameter;
        own.open = false;
        const observation centre = at_centre_.value_or(observation{});
        const double u = own.probes[0].place - centre_[i];
        const double v = own.probes[1].place - centre_[i];
        const Eigen::VectorXd a = secant(centre, own.probes[0].result.value_or(observation{}), u);
        const Eigen::VectorXd b = secant(centre, own.probes[1].result.value_or(observation{}), v);
        if (a.size() == 0 || b.size() == 0) { // beside points that fail, one side has to do
            if (columns_[j].slopes.size() == 0) columns_[j].slopes = a.size() > 0 ? a : b;
            return;
        }
        const Eigen::Index count = std::ssize(centre.residuals());
        const Eigen::VectorXd slopes = (a * v - b * u) / (v - u); // of the parabola through all three
        const double effect = slopes.head(count).norm();
        const double roughness = effect > 0 ? (a - b).head(count).norm() / effect : 100;
        if (roughness < own.roughness || columns_[j].slopes.size() == 0) {
            columns_[j].slopes = slopes;
            own.roughness = roughness;
            own.best_level = effect > 0 ? levels_[i] : 0;
            columns_[j].noise = levels_[i] > 0 ? noise_ratio(u, v) * (a - b).head(count).squaredNorm() : 0;
            columns_[j].scatter = columns_[j].noise * u * u / slope_variance(v / u) / static_cast<double>(count);
        }
        // A step that moves the residuals by more than their scatter is bent by the model itself.
        const double moved = effect * std::abs(u) / std::sqrt(centre.value / static_cast<double>(count));
        if (levels_[i] == last_level || (!(moved < 1e-4) && roughness < (moved < 0.03 ? 2e-3 : 0.1))) return;
        ++levels_[i];
        own.repeated = true;
        begin_attempt(space, j);
    }

    Eigen::VectorXd centre_;
    double sum_;
    Eigen::VectorXi levels_; ///< how often each parameter's step has grown
    std::vector<Eigen::VectorXd> wanted_;
    std::optional<observation> at_centre_;
    std::vector<column> columns_;
    std::vector<attempt> attempts_; ///< for each column
};

} // namespace starling::asyncopt::detail
