#pragma once

#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <functional>

namespace starling::asyncopt {

/// A box as updaters see it: at least one coordinate, each continuous and with lower < upper.
///
/// Fixed parameters are left out, a logarithmic one appears as its logarithm, and one with steps reaches half a step
/// past its bounds. A plain parameter appears as it is. The search clamps, converts and rounds what updaters propose.
///
/// The *window* is the part in which a search begins, and from which it takes its scale. It is the whole region, unless
/// the bounds say nothing of the scale: then it lies around a start. An infinite bound is merely huge here.
struct region {
    using genome_type = Eigen::VectorXd;

    Eigen::VectorXd lower;
    Eigen::VectorXd upper;
    Eigen::VectorXd step{};         ///< the least move that reaches the next value; 0 for a real parameter
    Eigen::VectorXd window_lower{}; ///< empty if the window is the whole region
    Eigen::VectorXd window_upper{};
    Eigen::VectorXd start{};   ///< the first start, whatever it will give; empty if the search began without one
    Eigen::VectorXi options{}; ///< how many a choice has, at 0, 1, 2 and so on; 0 if it is none. May be empty
    /// If there is one, it moves a point to the allowed values that it stands for, and puts NaN where a coordinate does
    /// not count. It gives false for a point that is not to be evaluated.
    std::function<bool(Eigen::VectorXd&)> resolve{};

    [[nodiscard]] Eigen::Index dimension() const { return lower.size(); }

    [[nodiscard]] bool is_choice(Eigen::Index i) const { return options.size() > 0 && options[i] > 0; }

    /// The window's corners and width.
    [[nodiscard]] const Eigen::VectorXd& low() const { return window_lower.size() > 0 ? window_lower : lower; }
    [[nodiscard]] const Eigen::VectorXd& high() const { return window_upper.size() > 0 ? window_upper : upper; }
    [[nodiscard]] Eigen::VectorXd width() const { return high() - low(); }
    [[nodiscard]] double width(Eigen::Index i) const { return high()[i] - low()[i]; }

    /// Whether the window of coordinate `i` is less than its range.
    [[nodiscard]] bool narrowed(Eigen::Index i) const { return low()[i] > lower[i] || high()[i] < upper[i]; }

    /// Puts the window of coordinate `i` within `reach` of `centre`, as far as the bounds allow.
    void set_window(Eigen::Index i, double centre, double reach) {
        if (window_lower.size() == 0) {
            window_lower = lower;
            window_upper = upper;
        }
        reach = std::max({reach, 30 * step[i], 1e-9 * std::abs(centre), 1e-300});
        window_lower[i] = std::max(lower[i], centre - reach);
        window_upper[i] = std::min(upper[i], centre + reach);
    }

    /// A uniform point of the window.
    [[nodiscard]] Eigen::VectorXd sample(random_stream& random) const {
        Eigen::VectorXd x(dimension());
        const Eigen::VectorXd& from = low();
        const Eigen::VectorXd& to = high();
        for (Eigen::Index i = 0; i < x.size(); ++i) x[i] = random.uniform(from[i], to[i]);
        return x;
    }

    /// Moves each coordinate that is outside to the nearer bound, and a NaN to the lower one.
    void clamp(Eigen::VectorXd& x) const {
        for (Eigen::Index i = 0; i < x.size(); ++i) {
            if (!(x[i] >= lower[i] && x[i] <= upper[i])) [[unlikely]]
                x[i] = x[i] > upper[i] ? upper[i] : lower[i];
        }
    }
};

namespace detail {

/// How far a window reaches to each side of a starting value: three times its size. 0 has none, so it is taken for 1.
inline double reach_around(double start) {
    return 3 * (start != 0 ? std::abs(start) : 1);
}

} // namespace detail

} // namespace starling::asyncopt
