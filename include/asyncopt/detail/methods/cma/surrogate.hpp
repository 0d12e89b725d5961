#pragma once

#include <asyncopt/detail/methods/cma/covariance.hpp>
#include <asyncopt/detail/methods/cma/quadratic_regression.hpp>
#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/descent/quadratic.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// A quadratic regression on the latest results of a CMA-ES run, as in Hansen's lq-CMA-ES, and how far to trust it.
///
/// It predicts each result before it learns from it. Trust rises from 0 to 1 as Kendall's rank correlation tau of those
/// predictions with the truth goes from 0.3 to 1. While there is none, it is fitted ever more rarely.
class cma_surrogate {
public:
    /// Whether a fit in `d` dimensions can be paid for by the `allowance` of as many results as it has terms.
    static bool affordable(Eigen::Index d, double allowance) {
        return fit_cost(d) < allowance * static_cast<double>(quadratic_terms(d));
    }

    void add(const vector& position, double value) {
        if (model_ && trials_.size() < max_trials) trials_.emplace_back(predict(position), value);
        archive_.push_back({position, value});
        if (std::ssize(archive_) > capacity(position.size())) archive_.pop_front();
        ++new_results_;
    }

    /// Refits, if that is due, in the coordinates in which N(mean, sigma² C) is standard. Gives the trust, or 0 if
    /// there is no new model.
    double refit(const vector& mean, double sigma, const cma_covariance& covariance, double allowance) {
        const Eigen::Index d = mean.size();
        if (trials_.size() >= 10) {
            const double tau = kendall_tau();
            tau_ = std::lerp(tau_, tau, tau_ == 0 ? 1 : 0.6);
            pause_ = tau_ > least_tau ? 1 : std::min(2 * pause_, 16.0);
            trials_.clear();
            if (pause_ > 1) model_.reset();
        }
        const double due = pause_ * std::max(fit_cost(d) / allowance, pause_ > 1 ? 10.0 : 1.0);
        if (new_results_ < due || std::ssize(archive_) < 2 * d + 2 || !affordable(d, allowance)) return 0;
        new_results_ = 0;
        mean_ = mean;
        sigma_ = sigma;
        metric_ = covariance;
        matrix points(d, std::ssize(archive_));
        vector values(points.cols());
        vector weights(points.cols());
        for (Eigen::Index k = 0; const entry& e : archive_) {
            points.col(k) = whitened(e.position);
            values[k] = e.value - archive_.back().value;
            weights[k] = 1 / (1 + points.col(k).squaredNorm() / static_cast<double>(d));
            ++k;
        }
        model_ = fit_quadratic(points, values, weights);
        return model_ ? std::max(0.0, (tau_ - least_tau) / (1 - least_tau)) : 0;
    }

    /// The value but for a constant, once `refit` has given a trust above 0.
    [[nodiscard]] double predict(const vector& position) const { return model_ ? (*model_)(whitened(position)) : 0; }

private:
    struct entry {
        vector position;
        double value;
    };

    static constexpr std::size_t max_trials = 60;
    static constexpr double least_tau = 0.3;

    static Eigen::Index capacity(Eigen::Index d) { return 2 * quadratic_terms(d); }
    static double fit_cost(Eigen::Index d) { return 2.5 * std::pow(static_cast<double>(quadratic_terms(d)), 3); }

    [[nodiscard]] vector whitened(const vector& position) const { return metric_.whiten((position - mean_) / sigma_); }

    [[nodiscard]] double kendall_tau() const {
        double agreement = 0;
        const auto n = static_cast<double>(trials_.size());
        for (std::size_t i = 0; i < trials_.size(); ++i) {
            for (std::size_t j = 0; j < i; ++j) {
                if (trials_[i].second == trials_[j].second) continue;
                agreement += (trials_[i].first < trials_[j].first) == (trials_[i].second < trials_[j].second) ? 1 : -1;
            }
        }
        return 2 * agreement / (n * (n - 1));
    }

    std::deque<entry> archive_;
    std::vector<std::pair<double, double>> trials_; ///< predictions and values
    std::optional<quadratic> model_;
    vector mean_;
    double sigma_ = 1;
    cma_covariance metric_{1};
    double tau_ = 0;   ///< a moving average
    double pause_ = 1; ///< a factor on the results between fits
    double new_results_ = 0;
};

} // namespace starling::asyncopt::detail
