#pragma once

#include <starling/random.hpp>

#include <Eigen/Core>

namespace starling::asyncopt {

/// A box as updaters see it: at least one coordinate, each continuous and with lower < upper.
///
/// Fixed parameters are left out, a logarithmic one appears as its logarithm, and an integer one reaches half a step
/// past its bounds. A plain parameter appears as it is. The search clamps, converts and rounds what updaters propose.
struct region {
    using genome_type = Eigen::VectorXd;

    Eigen::VectorXd lower;
    Eigen::VectorXd upper;
    Eigen::VectorXd step{}; ///< the least move that reaches the next integer; 0 for a real parameter

    [[nodiscard]] Eigen::Index dimension() const { return lower.size(); }
    [[nodiscard]] Eigen::VectorXd width() const { return upper - lower; }

    /// A uniform point.
    [[nodiscard]] Eigen::VectorXd sample(random_stream& random) const {
        Eigen::VectorXd x(dimension());
        for (Eigen::Index i = 0; i < x.size(); ++i) x[i] = random.uniform(lower[i], upper[i]);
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

} // namespace starling::asyncopt
