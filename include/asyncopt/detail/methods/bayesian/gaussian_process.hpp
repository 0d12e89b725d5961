#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/spaces/region.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace starling::asyncopt::detail {

/// A point of a region as a `gaussian_process` takes it: in widths of the window, but a choice as its option's number.
/// A coordinate that does not count is put in the middle, or given an option of its own. False for a point that is not
/// to be evaluated.
inline bool to_features(const region& domain, vector& x) {
    const bool allowed = !domain.resolve || domain.resolve(x);
    for (Eigen::Index i = 0; i < x.size(); ++i) {
        const bool counts = !std::isnan(x[i]);
        if (domain.is_choice(i)) {
            x[i] = counts ? x[i] : -1;
        } else {
            x[i] = counts ? (x[i] - domain.low()[i]) / domain.width(i) : 0.5;
        }
    }
    return allowed;
}

/// Kriging with a constant mean and a Matern 5/2 kernel, (1 + t + t²/3) exp(-t) with t² = 5 sum_i theta_i delta_i. For
/// a number, delta is the squared difference; for a choice it is 1 if the options differ, so that they have no order.
/// The theta and the nugget have log-normal priors, and are tuned to the most probable by resilient gradient steps.
class gaussian_process {
public:
    struct prediction {
        double mean = 0;
        double deviation = 0;

        /// The expected improvement on `best`.
        [[nodiscard]] double improvement(double best) const {
            const double z = (best - mean) / deviation;
            return deviation * (z * std::erfc(-z / std::numbers::sqrt2) / 2 +
                                std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2);
        }
    };

    /// `options` is as in a region, with an entry for each coordinate.
    explicit gaussian_process(const Eigen::VectorXi& options) : caps_(options.size()), prior_(options.size() + 1) {
        const auto d = static_cast<double>(options.size());
        for (Eigen::Index i = 0; i < options.size(); ++i) {
            caps_[i] = options[i] > 0 ? 1 : 1e6;
            prior_[i] = std::log((options[i] > 0 ? 2 : 16) / (d + 2));
        }
        prior_[options.size()] = std::log(1e-2);
        logs_ = prior_;
    }

    /// The share of the values' variance that it takes for noise.
    [[nodiscard]] double nugget() const { return std::exp(logs_[caps_.size()]); }

    /// One point per row; there are some. `steps` are those of tuning, each of which costs four times the rest.
    void fit(matrix points, const vector& values, int steps) {
        points_ = std::move(points);
        vector rates = vector::Constant(logs_.size(), 0.4);
        vector before = vector::Zero(logs_.size());
        for (int step = 0; condition(values) && step < steps; ++step) {
            const vector slope = log_posterior_slope();
            for (Eigen::Index i = 0; i < logs_.size(); ++i) {
                if (step > 0) rates[i] = std::min(1.0, rates[i] * (slope[i] * before[i] > 0 ? 1.2 : 0.5));
                logs_[i] = std::clamp(logs_[i] + std::copysign(rates[i], slope[i]), prior_[i] - 11, prior_[i] + 8);
            }
            before = slope;
        }
    }

    [[nodiscard]] double mean(const vector& at) const { return mean_ + correlations(at).dot(weights_); }

    /// The nugget counts where it is no noise but roughness, so that a lucky value stays.
    [[nodiscard]] prediction predict(const vector& at, bool with_nugget) const {
        vector k = correlations(at);
        const double expected = mean_ + k.dot(weights_);
        solve_lower(factor_, k);
        return {expected, std::sqrt(variance_ * (std::max(1 - k.squaredNorm(), 1e-14) + (with_nugget ? nugget() : 0)))};
    }

    /// Takes a point whose result is yet to come to have its predicted value (the kriging believer).
    void believe(const vector& at) {
        vector k = correlations(at);
        solve_lower(factor_, k);
        const Eigen::Index n = k.size();
        matrix factor = matrix::Zero(n + 1, n + 1);
        matrix points(n + 1, at.size());
        vector weights = vector::Zero(n + 1);
        for (Eigen::Index j = 0; j < n; ++j) {
            factor.col(j).head(n) = factor_.col(j);
            factor(n, j) = k[j];
            weights[j] = weights_[j];
        }
        factor(n, n) = std::sqrt(std::max(1 - k.squaredNorm(), 0.0) + 1e-8);
        for (Eigen::Index i = 0; i < at.size(); ++i) {
            points.col(i).head(n) = points_.col(i);
            points(n, i) = at[i];
        }
        factor_.swap(factor);
        points_.swap(points);
        weights_.swap(weights);
    }

private:
    /// t, to each point.
    [[nodiscard]] Eigen::ArrayXd distances(const vector& at) const {
        Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(points_.rows());
        for (Eigen::Index i = 0; i < at.size(); ++i)
            squares += 5 * theta_[i] * (points_.col(i).array() - at[i]).square().min(caps_[i]);
        return squares.sqrt();
    }

    [[nodiscard]] vector correlations(const vector& at) const {
        const Eigen::ArrayXd t = distances(at);
        return (1 + t * (1 + t / 3)) * (-t).exp();
    }

    [[nodiscard]] vector point(Eigen::Index j) const { return points_.row(j).transpose(); }

    /// The mean and the variance are the most likely ones. If the numbers overflow, it is left knowing nothing.
    bool condition(const vector& values) {
        const Eigen::Index n = values.size();
        theta_ = logs_.array().exp();
        factor_.resize(n, n);
        for (Eigen::Index j = 0; j < n; ++j) factor_.col(j) = correlations(point(j));
        factor_ = plus_identity(std::move(factor_), nugget());
        const bool worked = cholesky(factor_);
        if (!worked) factor_ = plus_identity(matrix::Zero(n, n), 1e6);
        const vector ones = solve(factor_, vector::Ones(n));
        mean_ = ones.dot(values) / ones.sum();
        const vector centred = values.array() - mean_;
        weights_ = solve(factor_, centred);
        variance_ = std::max(centred.dot(weights_) / static_cast<double>(n), 1e-200);
        return worked;
    }

    /// By each logarithm: tr((w w^T / variance - K^-1) dK) / 2, and the prior's.
    [[nodiscard]] vector log_posterior_slope() const {
        const Eigen::Index d = caps_.size();
        const matrix inverse = outer(inverse_transposed(factor_));
        vector slope = (prior_ - logs_) / 2.25;
        slope[d] = (prior_[d] - logs_[d]) / 9 + nugget() * (weights_.squaredNorm() / variance_ - inverse.trace()) / 2;
        for (Eigen::Index j = 0; j < points_.rows(); ++j) {
            const Eigen::ArrayXd t = distances(point(j));
            const Eigen::ArrayXd pull =
                (weights_[j] / variance_ * weights_.array() - inverse.col(j).array()) * (1 + t) * (-t).exp();
            for (Eigen::Index i = 0; i < d; ++i)
                slope[i] -=
                    5 * theta_[i] / 12 * (pull * (points_.col(i).array() - points_(j, i)).square().min(caps_[i])).sum();
        }
        return slope;
    }

    vector caps_;  ///< of each delta
    vector prior_; ///< the logarithms of each theta, and of the nugget
    vector logs_;
    vector theta_;
    matrix points_;
    matrix factor_; ///< the Cholesky factor of K
    vector weights_;
    double mean_ = 0;
    double variance_ = 1;
};

/// The `options` of a region, with an entry for each coordinate.
inline Eigen::VectorXi option_counts(const region& domain) {
    return domain.options.size() > 0 ? domain.options : Eigen::VectorXi::Zero(domain.dimension());
}

} // namespace starling::asyncopt::detail
