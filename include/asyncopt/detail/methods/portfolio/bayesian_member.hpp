#pragma once

#include <asyncopt/detail/methods/bayesian/gaussian_process.hpp>
#include <asyncopt/detail/methods/bayesian/warping.hpp>
#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/evaluated_point.hpp>
#include <asyncopt/detail/methods/common/latin_hypercube.hpp>
#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/portfolio/context.hpp>
#include <asyncopt/detail/methods/portfolio/member.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Bayesian optimisation, for spaces with choices, and for larger ones with steps on a small budget. It opens
/// such a run alone: with a Latin hypercube, and then with the points of the greatest expected improvement under a
/// `gaussian_process` of all results. The others join in when it has had its share, which is less if the function has
/// proved smooth.
class bayesian_member : public member_defaults {
public:
    using memo = std::int64_t; ///< counts its asks

    static constexpr allocation_terms terms{
        .early_weight = 0.5, .late_weight = 0.5, .base_half_life = 100, .success_bonus = 3, .bonus_half_life = 100};

    explicit bayesian_member(const portfolio_context& now)
        : model_(option_counts(now.domain)), has_choices_(option_counts(now.domain).any()),
          used_(now.domain.dimension() <= 200 && (has_choices_ || suits_steps(now))), design_(design_size(now)) {}

    [[nodiscard]] bool takes_over(const portfolio_context& now) const {
        // A small space runs out of new results, so asks count too.
        if (!used_ || std::max<std::int64_t>(results_, asked_) >= 150 + 10 * now.domain.dimension()) return false;
        if (now.noisy || results_ < design_.size()) return true;
        const observation& best = now.best.result;
        const auto share =
            static_cast<double>(results_) / std::min(0.6 * static_cast<double>(now.budget), 20 + 10 * now.dimension());
        if (!best.residuals().empty() || !best.equalities().empty()) return share < 0.5;
        return share < 1 || (best.constraints.empty() && model_.nugget() > 1e-4) || ties_ > 2;
    }

    /// An ask costs about 3e7 operations.
    [[nodiscard]] double suitability(const portfolio_context& now) const {
        return used_ && has_choices_ ? std::min(1.0, now.allowance() / 1e7) : 0;
    }

    static double results_per_success(const portfolio_context& /*now*/) { return 10; }
    static bool would_use(const vector& /*x*/, score result, const memo& /*job*/) { return !result.failed(); }

    memo ask(vector& x, random_stream& random, const portfolio_context& now) {
        const auto oldest = asked_ - std::min<std::int64_t>(48, std::lround(3 * now.jobs_at_once));
        std::erase_if(pending_, [&](const auto& job) { return job.first < oldest; });
        const bool opening = results_ + std::ssize(pending_) < design_.size() || 2 * results_ < design_.size();
        x = opening || now.best.result.failed() ? design_.next(now.domain, random) : most_promising(random, now);
        pending_.emplace_back(asked_, x);
        return asked_++;
    }

    void tell(const evaluated_point& /*seen*/, const memo& job, const portfolio_context& /*now*/) {
        std::erase_if(pending_, [&](const auto& one) { return one.first == job; });
    }

    /// When it has too many, the oldest of the worse half goes. So does the worse of two that are nearly one point.
    void observe(const evaluated_point& seen, const portfolio_context& now) {
        if (!used_) return;
        sample added{seen.x, seen.x, seen.result.rank()};
        if (!to_features(now.domain, added.features)) return;
        const auto twin = std::ranges::find_if(samples_, [&](const sample& one) {
            return !now.noisy && (one.features - added.features).lpNorm<Eigen::Infinity>() < 1e-4;
        });
        if (twin != samples_.end()) {
            if (added.result < twin->result) *twin = std::move(added);
            return;
        }
        ties_ += added.result.feasible() && std::ranges::count(samples_, added.result, &sample::result) > 0 ? 1 : 0;
        samples_.push_back(std::move(added));
        ++results_;
        if (samples_.size() <= capacity) return;
        const score median = samples_[ranking()[capacity / 2]].result;
        samples_.erase(std::ranges::find_if(samples_, [&](const sample& one) { return median <= one.result; }));
    }

    /// Of the results, the one that the model thinks best.
    [[nodiscard]] std::optional<vector> estimate() const { return estimate_; }

private:
    static constexpr std::size_t capacity = 200;

    struct sample {
        vector x;
        vector features;
        score result;
    };

    /// Grids of one or two dimensions are left to the descents, whose asks cost far less.
    static bool suits_steps(const portfolio_context& now) {
        return now.domain.step.any() && now.domain.dimension() > 2 && now.budget <= 1000;
    }

    /// Enough to try every option, but at most a third of the budget.
    static Eigen::Index design_size(const portfolio_context& now) {
        const Eigen::Index options = option_counts(now.domain).maxCoeff();
        const Eigen::Index wanted = std::max({Eigen::Index{10}, now.domain.dimension() + 3, options});
        return std::clamp<Eigen::Index>(now.budget / 3, 4, wanted);
    }

    [[nodiscard]] std::vector<std::size_t> ranking() const {
        std::vector<std::pair<score, std::size_t>> ranked;
        ranked.reserve(samples_.size());
        for (const sample& one : samples_) ranked.emplace_back(one.result, ranked.size());
        std::ranges::sort(ranked);
        std::vector<std::size_t> order(ranked.size());
        std::ranges::transform(ranked, order.begin(), &std::pair<score, std::size_t>::second);
        return order;
    }

    /// The model is tuned only when its results have grown by a seventh. Gives the value to improve on: the best
    /// result's, or a lower one that is predicted for a job that is out.
    double refit(const portfolio_context& now) {
        matrix points(std::ssize(samples_), now.domain.dimension());
        std::vector<score> scores;
        for (sample& one : samples_) {
            to_features(now.domain, one.features = one.x); // the window may have moved
            points.row(std::ssize(scores)) = one.features;
            scores.push_back(one.result);
        }
        const bool tunes = 7 * results_ >= 8 * tuned_at_;
        if (tunes) tuned_at_ = results_;
        model_.fit(std::move(points), warped(scores), tunes ? 15 : 0);
        double least = INFINITY;
        for (const sample& one : samples_) {
            const double mean = model_.mean(one.features);
            if (mean < least) std::tie(least, estimate_) = std::pair(mean, one.x);
        }
        if (!now.noisy) least = 0; // the best result's warped value
        for (auto [job, x] : pending_) {
            to_features(now.domain, x);
            least = std::min(least, model_.mean(x));
            model_.believe(x);
        }
        return least;
    }

    /// A choice and one of its options, with a chance that falls as the square of how often it has been tried. One poor
    /// result would otherwise condemn an option that only needs other values beside it.
    [[nodiscard]] std::pair<Eigen::Index, double> rare_option(random_stream& random, const region& domain) const {
        std::pair<Eigen::Index, double> drawn(-1, 0);
        double total = 0;
        for (Eigen::Index i = 0; i < domain.options.size(); ++i) {
            for (int option = 0; option < domain.options[i]; ++option) {
                const auto tried =
                    std::ranges::count_if(samples_, [&](const sample& one) { return one.features[i] == option; });
                const double weight = std::pow(1.0 + static_cast<double>(tried), -2);
                total += weight;
                if (random.chance(weight / total)) drawn = {i, option};
            }
        }
        return drawn;
    }

    /// Where old results have taken the design's place, its asks go to the options that those lack, in turn.
    [[nodiscard]] std::optional<std::pair<Eigen::Index, double>> untried_option(const region& domain) const {
        std::vector<std::pair<Eigen::Index, double>> all;
        for (Eigen::Index i = 0; asked_ < design_.size() && results_ > asked_ + 1 && i < domain.options.size(); ++i) {
            for (int option = 0; option < domain.options[i]; ++option) {
                if (std::ranges::none_of(samples_, [&](const sample& one) { return one.features[i] == option; }))
                    all.emplace_back(i, option);
            }
        }
        return all.empty() ? std::nullopt : std::optional(all[static_cast<std::size_t>(asked_) % all.size()]);
    }

    /// Among uniform points, mutations of the best results, and then mutations of the most promising of those.
    vector most_promising(random_stream& random, const portfolio_context& now) {
        if (samples_.empty()) return design_.next(now.domain, random);
        const double least = refit(now);
        const std::vector<std::size_t> order = ranking();
        vector best = now.domain.sample(random);
        double most = -1;
        const auto untried = untried_option(now.domain);
        const auto [choice, option] = untried               ? *untried
                                      : random.chance(0.12) ? rare_option(random, now.domain)
                                                            : std::pair(Eigen::Index{-1}, 0.0);
        const auto count = std::lround(500 / std::max(1.0, now.jobs_at_once / 16)) + 20;
        for (std::int64_t i = 0; i < count; ++i) {
            vector x = 2 * i < count ? samples_[order[static_cast<std::size_t>(
                                                    random.below(std::min<std::int64_t>(5, std::ssize(order))))]]
                                           .x
                                     : best;
            if (12 * i < count) {
                x = now.domain.sample(random);
            } else {
                mutate(x, now.domain, 0.3, random);
            }
            if (choice >= 0) x[choice] = option;
            vector features = x;
            if (!to_features(now.domain, features) || (untried && features[choice] != option)) continue;
            const double promise = model_.predict(features, !now.noisy).improvement(least);
            if (promise > most && (now.noisy || !has_near(features, ties_ > 1 ? 0.04 : 0)))
                std::tie(best, most) = std::pair(x, promise);
        }
        return best;
    }

    /// Where values tie, the function has plateaus, and a point that is very near a result would only repeat it.
    [[nodiscard]] bool has_near(const vector& features, double distance) const {
        return std::ranges::any_of(samples_, [&](const sample& one) {
            return (one.features - features).lpNorm<Eigen::Infinity>() <= distance;
        });
    }

    gaussian_process model_;
    bool has_choices_;
    bool used_;
    latin_hypercube design_;
    std::deque<sample> samples_;
    std::deque<std::pair<memo, vector>> pending_;
    std::optional<vector> estimate_;
    std::int64_t asked_ = 0;
    std::int64_t results_ = 0; ///< at distinct points
    std::int64_t tuned_at_ = 0;
    std::int64_t ties_ = 0; ///< results whose value another has
};

} // namespace starling::asyncopt::detail
