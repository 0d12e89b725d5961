#pragma once

#include <asyncopt/detail/methods/bayesian/gaussian_process.hpp>
#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/evaluated_point.hpp>
#include <asyncopt/spaces/region.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// A `gaussian_process` of each objective and each constraint, from the latest results. Copies share the models.
class objective_surrogates {
public:
    void add(const evaluated_point& seen, const region& domain) {
        const std::size_t objectives = seen.result.objectives().size();
        vector numbers(objectives + seen.result.constraints.size());
        std::ranges::copy(seen.result.constraints, std::ranges::copy(seen.result.objectives(), numbers.begin()).out);
        if (objectives == 0 || numbers.size() > 40 || !(numbers.norm() < 1e100)) return;
        if (!samples_.empty() && numbers.size() != samples_.front().second.size()) return;
        to_features(domain, samples_.emplace_back(seen.x, std::move(numbers)).first);
        if (samples_.size() > 100) samples_.pop_front();
        ++new_results_;
    }

    [[nodiscard]] bool ready() const { return samples_.size() >= 8 && samples_.front().first.size() <= 200; }

    /// The arithmetic of predicting `points` points, with its share of the fits.
    [[nodiscard]] double cost(double points) const {
        if (samples_.empty()) return 0;
        const auto n = static_cast<double>(samples_.size());
        const auto& [features, numbers] = samples_.front();
        return static_cast<double>(numbers.size()) * n * static_cast<double>(2 * features.size() + 40) *
               (points + 2 * n);
    }

    /// Fits them anew if there are results enough, and tunes them every so often.
    void update(const region& domain) {
        if (models_ && new_results_ < 3) return;
        const Eigen::Index outputs = samples_.front().second.size();
        auto models = models_ ? *models_
                              : std::vector(static_cast<std::size_t>(outputs), gaussian_process(option_counts(domain)));
        matrix points(std::ssize(samples_), domain.dimension());
        matrix values(points.rows(), outputs);
        for (Eigen::Index j = 0; const auto& [features, numbers] : samples_) {
            points.row(j) = features;
            values.row(j++) = numbers;
        }
        const bool tunes = fits_ >= next_tuning_;
        if (tunes) next_tuning_ = fits_ + 1 + std::min<std::int64_t>(40, fits_ / 2);
        for (Eigen::Index k = 0; gaussian_process & model : models) model.fit(points, values.col(k++), tunes ? 8 : 0);
        models_ = std::make_shared<const std::vector<gaussian_process>>(std::move(models));
        new_results_ = 0;
        ++fits_;
    }

    /// The objectives and then the constraints; empty for a point that is not to be evaluated. `update` has been
    /// called.
    [[nodiscard]] vector predict(vector x, const region& domain) const {
        if (!to_features(domain, x)) return {};
        vector numbers(std::ssize(*models_));
        for (Eigen::Index k = 0; const gaussian_process& model : *models_) numbers[k++] = model.mean(x);
        return numbers;
    }

private:
    std::deque<std::pair<vector, vector>> samples_; ///< features, and what they gave
    std::shared_ptr<const std::vector<gaussian_process>> models_;
    std::int64_t new_results_ = 0;
    std::int64_t fits_ = 0;
    std::int64_t next_tuning_ = 0;
};

} // namespace starling::asyncopt::detail
