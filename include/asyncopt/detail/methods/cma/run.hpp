#pragma once

#include <asyncopt/detail/methods/cma/bound_transform.hpp>
#include <asyncopt/detail/methods/cma/covariance.hpp>
#include <asyncopt/detail/methods/cma/rates.hpp>
#include <asyncopt/detail/methods/cma/surrogate.hpp>
#include <asyncopt/detail/methods/common/concurrency_estimator.hpp>
#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/common/orthogonal_directions.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/spaces/region.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// One run of active CMA-ES, made asynchronous.
///
/// Every ask samples the current distribution, x = m + sigma y with y from N(0, C). The first lambda results to arrive
/// make a generation, whenever they were sampled. Three things keep late ones from doing harm:
/// - a generation is at least half as large as the number of jobs in flight, so samples are about two updates old at
///   most;
/// - the mean moves to the best positions, but sigma and C learn from steps. A sample's own step, from the mean that it
///   was drawn around, repeats progress already made; the step from the current mean points back along the path.
///   Parents count halfway between the two, and the negative weights get the sample's own;
/// - a step's Mahalanobis length is clipped, as in Hansen's injection.
///
/// Successive samples are orthogonal. If it is allowed a `cma_surrogate`, generations on that follow each true one.
class cma_run {
public:
    struct memo {
        std::int64_t ask_index = 0; ///< counts the run's asks
        vector position;            ///< before the bound transform
        vector step;                ///< (position - mean) / sigma, when sampled
    };

    /// `sigma` is in widths of the window.
    cma_run(const region& domain, const vector& centre, double sigma, Eigen::Index population, bool noisy)
        : transform_(domain), covariance_(domain.dimension()),
          rates_(domain.dimension(), population, covariance_.diagonal()), mean_(transform_.from_region(centre)),
          averaged_mean_(mean_), p_sigma_(vector::Zero(centre.size())), p_c_(p_sigma_),
          integer_steps_(domain.step.cwiseQuotient(domain.width())), widest_(range_in_widths(domain) / 2),
          sigma_(sigma), min_population_(population), noisy_(noisy) {}

    /// `allowance` is the arithmetic that a surrogate may spend for each result.
    memo ask(vector& x, random_stream& random, double allowance = 0) {
        modelled_ = !noisy_ && cma_surrogate::affordable(x.size(), allowance);
        if (std::exchange(updated_, false) && modelled_) follow_surrogate(random, allowance);
        memo job{.ask_index = concurrency_.enter(),
                 .position = {},
                 .step = covariance_.colour(directions_.next(x.size(), random))};
        job.position = mean_ + sigma_ * job.step;
        transform_.to_region(job.position, x);
        return job;
    }

    void tell(score result, const memo& job) {
        concurrency_.leave(job.ask_index);
        if (modelled_ && result.feasible()) surrogate_.add(transform_.folded(job.position), result.value);
        add_sample({result, job.position, job.step});
    }

    /// Injection: takes in a point from elsewhere as if it had been sampled, with the step towards it clipped.
    void inject(const vector& x, score result) {
        const vector step = covariance_.colour(clipped(step_to(transform_.from_region(x))));
        add_sample({result, mean_ + sigma_ * step, step});
    }

    /// Whether a result may be among the parents of the next mean.
    [[nodiscard]] bool would_use(score result) const {
        const auto better = std::ranges::count_if(generation_, [&](const sample& s) { return s.result < result; });
        return !result.failed() && better < population() / 2;
    }

    [[nodiscard]] vector centre() const {
        vector x(mean_.size());
        transform_.to_region(noisy_ ? averaged_mean_ : mean_, x);
        return x;
    }

    /// Under noise the population grows with the run, so that the mean averages ever more of the noise away.
    [[nodiscard]] Eigen::Index population() const {
        const Eigen::Index for_noise = noisy_ ? told_ / (20 + 3 * mean_.size()) : 0;
        const Eigen::Index for_concurrency = std::lround(0.5 * concurrency_.size());
        return std::max(min_population_, std::min(std::max(for_noise, for_concurrency), max_entries / mean_.size()));
    }

    [[nodiscard]] bool finished() const { return finished_; }

    /// The largest standard deviation of a coordinate.
    [[nodiscard]] double spread() const { return sigma_ * covariance_.deviations().maxCoeff(); }

    [[nodiscard]] score best() const { return best_; }
    [[nodiscard]] std::int64_t evaluations() const { return told_; }

    /// Whether the run has converged too far above `target` to get there: the gap is over 200 times that between its
    /// best and the worst of its recent medians.
    [[nodiscard]] bool cannot_reach(score target) const {
        if (medians_.size() < median_window || !best_.feasible() || !target.feasible()) return false;
        const score worst = std::ranges::max(medians_);
        return worst.feasible() && 200 * gain(worst, best_) < gain(best_, target);
    }

    /// The most numbers that one generation's positions may take.
    static constexpr Eigen::Index max_entries = 4'000'000;

private:
    struct sample {
        score result;
        vector position;
        vector step;
        std::int64_t arrival = 0; ///< settles ties
    };

    [[nodiscard]] double dimension() const { return static_cast<double>(mean_.size()); }
    [[nodiscard]] vector step_to(const vector& position) const { return (position - mean_) / sigma_; }

    /// z = A^-1 step, shortened to a length of sqrt(n) + 2 n / (n + 2) + 1 at most.
    [[nodiscard]] vector clipped(vector step) const {
        const double longest = std::sqrt(dimension()) + 2 * dimension() / (dimension() + 2) + 1;
        step = covariance_.whiten(std::move(step));
        step *= std::min(1.0, longest / step.norm());
        return step;
    }

    void add_sample(sample arrived) {
        arrived.arrival = ++told_;
        best_ = std::min(best_, arrived.result);
        generation_.push_back(std::move(arrived));
        if (std::ssize(generation_) < population()) return;
        rank(generation_);
        if (!generation_.front().result.failed()) update_distribution(generation_);
        updated_ = generation_.back().result.feasible();
        check_termination();
        generation_.clear();
    }

    /// Makes up to 14 generations on the surrogate alone, by the square of the trust in it. They do not raise sigma,
    /// since a fit to rugged values often has false slopes that lead away without end.
    void follow_surrogate(random_stream& random, double allowance) {
        const double trust = surrogate_.refit(transform_.folded(mean_), sigma_, covariance_, allowance);
        std::vector<sample> generation(static_cast<std::size_t>(std::max<Eigen::Index>(30, population())));
        for (auto left = static_cast<int>(14 * trust * trust + random.uniform()); left > 0; --left) {
            for (std::int64_t arrival = 0; sample & s : generation) {
                s.step = covariance_.colour(normal_vector(mean_.size(), random));
                s.position = mean_ + sigma_ * s.step;
                s.result = score{surrogate_.predict(transform_.folded(s.position))};
                s.arrival = arrival++;
            }
            rank(generation);
            const double before = sigma_;
            update_distribution(generation);
            sigma_ = std::min(sigma_, before);
        }
    }

    static void rank(std::vector<sample>& generation) {
        std::ranges::sort(generation, {}, [](const sample& s) { return std::pair(s.result, s.arrival); });
    }

    /// The update of one generation, in order of rank. With C = A A^T, the clipped and whitened steps z_i, and <z> =
    /// sqrt(mu_eff) sum_{i <= mu} w_i z_i:
    ///   m       <- sum_{i <= mu} w_i x_i
    ///   p_sigma <- (1 - c_sigma) p_sigma + sqrt(c_sigma (2 - c_sigma)) <z>
    ///   p_c     <- (1 - c_c) p_c + h_sigma sqrt(c_c (2 - c_c)) A <z>
    ///   C       <- (1 - c_1 (1 - delta) - c_mu sum w_i) C + c_1 p_c p_c^T + c_mu sum v_i A z_i (A z_i)^T
    ///   sigma   <- sigma exp(min(1, c_sigma / d_sigma (|p_sigma| / E|N(0, I)| - 1)))
    /// v_i is w_i for a parent, and otherwise w_i n / |z_i|^2. h_sigma is 0 while p_sigma is unusually long, and
    /// otherwise 1; delta = (1 - h_sigma) c_c (2 - c_c).
    void update_distribution(const std::vector<sample>& generation) {
        const Eigen::Index size = std::ssize(generation);
        if (size != rates_.weights.size()) rates_ = cma_rates(mean_.size(), size, covariance_.diagonal());
        const double n = dimension();
        matrix z(mean_.size(), size + 1); // the whitened steps by rank, then the whitened p_c
        vector coefficients(size + 1);    // of each in the new C
        vector mean_shift = vector::Zero(mean_.size());
        vector mean_step = mean_shift;
        for (Eigen::Index i = 0; i < size; ++i) {
            const sample& s = generation[static_cast<std::size_t>(i)];
            const double weight = rates_.weights[i];
            const vector from_current_mean = step_to(s.position);
            const vector whitened = clipped(weight > 0 ? vector((s.step + from_current_mean) / 2) : s.step);
            z.col(i) = whitened;
            coefficients[i] = rates_.c_mu * weight * (weight > 0 ? 1 : n / (whitened.squaredNorm() + 1e-12));
            if (weight <= 0) continue;
            mean_shift += weight * from_current_mean;
            mean_step += std::sqrt(rates_.mu_eff) * weight * whitened;
        }
        mean_ += sigma_ * mean_shift;

        const auto cumulated = [&](const vector& path, double rate, bool add_step) -> vector {
            return (1 - rate) * path + (add_step ? std::sqrt(rate * (2 - rate)) : 0) * mean_step;
        };
        p_sigma_ = cumulated(p_sigma_, rates_.c_sigma, true);
        const double start_up_bias = 1 - std::pow(1 - rates_.c_sigma, 2 * static_cast<double>(++updates_));
        const bool h_sigma = p_sigma_.squaredNorm() / start_up_bias < (2 + 4 / (n + 1)) * n;
        const vector whitened_p_c = cumulated(covariance_.whiten(p_c_), rates_.c_c, h_sigma);
        p_c_ = covariance_.colour(whitened_p_c);
        z.col(size) = whitened_p_c;
        coefficients[size] = rates_.c_1;
        const double delta = h_sigma ? 0 : rates_.c_c * (2 - rates_.c_c);
        covariance_.update(1 - rates_.c_1 * (1 - delta) - rates_.c_mu * rates_.weights.sum(), z, coefficients);

        const double expected_norm = std::sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));
        sigma_ *= std::exp(std::min(1.0, rates_.c_sigma / rates_.d_sigma * (p_sigma_.norm() / expected_norm - 1)));
        if (noisy_) handle_noise();
        limit_deviations();
    }

    /// Noise handling. Selection alone shrinks sigma until ranks are pure chance, and the mean then makes a random
    /// walk. The factor exp(0.18 c_mu) per generation holds sigma where ranks still carry information, and a moving
    /// average of the means (Polyak averaging) is then far nearer the optimum than any sample.
    void handle_noise() {
        sigma_ *= std::exp(0.18 * rates_.c_mu);
        const double weight = 10 * static_cast<double>(generation_.size()) / static_cast<double>(told_);
        averaged_mean_ += std::min(1.0, weight) * (mean_ - averaged_mean_);
    }

    /// Keeps each coordinate's standard deviation below half of its range, and an integer one's above min(0.2, mu_eff /
    /// n) steps, so that it can still reach its neighbours.
    void limit_deviations() {
        const vector spread = sigma_ * covariance_.deviations();
        const double least = std::min(0.2, rates_.mu_eff / dimension());
        at_resolution_ = true;
        for (Eigen::Index i = 0; i < spread.size(); ++i) {
            const double allowed = std::min(std::max(spread[i], least * integer_steps_[i]), widest_[i]);
            if (allowed != spread[i]) covariance_.scale(i, allowed / spread[i]);
            at_resolution_ =
                at_resolution_ && allowed <= std::max({4e-16 * std::abs(mean_[i]), 1e-24, integer_steps_[i] / 4});
        }
    }

    /// Ends the run when its values are flat for 5 generations, its median has not improved for 2 (10 + 30 n / lambda),
    /// or its steps are below rounding. Under noise only a degenerate C or sigma does.
    void check_termination() {
        const score median = generation_[generation_.size() / 2].result;
        medians_.push_back(median);
        if (medians_.size() > median_window) medians_.pop_front();
        stagnant_generations_ = median < best_median_ ? 0 : stagnant_generations_ + 1;
        best_median_ = std::min(best_median_, median);
        flat_generations_ = indistinguishable(generation_.front().result, median) && stagnant_generations_ > 0
                                ? flat_generations_ + 1
                                : 0;
        const std::int64_t stagnation_limit = 2 * (10 + 30 * mean_.size() / std::ssize(generation_));
        const bool degenerate = covariance_.degenerate() || !(sigma_ > 1e-100 && sigma_ < 1e100);
        finished_ = degenerate || (!noisy_ && ((at_resolution_ && stagnant_generations_ > 2) ||
                                               flat_generations_ >= 5 || stagnant_generations_ > stagnation_limit));
    }

    static constexpr std::size_t median_window = 10; ///< generations that `cannot_reach` looks back over

    bound_transform transform_;
    cma_covariance covariance_;
    cma_rates rates_;
    concurrency_estimator concurrency_;
    cma_surrogate surrogate_;
    orthogonal_directions directions_;
    vector mean_;
    vector averaged_mean_; ///< of recent means, under noise
    vector p_sigma_;
    vector p_c_;
    vector integer_steps_;
    vector widest_; ///< half of each range
    std::vector<sample> generation_;
    std::deque<score> medians_;
    score best_;
    score best_median_;
    double sigma_;
    Eigen::Index min_population_;
    std::int64_t told_ = 0;
    std::int64_t updates_ = 0;
    std::int64_t stagnant_generations_ = 0;
    int flat_generations_ = 0;
    bool noisy_;
    bool modelled_ = false;      ///< the surrogate is in use
    bool updated_ = false;       ///< a generation has ended since the last ask, with every sample feasible
    bool at_resolution_ = false; ///< every coordinate is as narrow as it can usefully get
    bool finished_ = false;
};

} // namespace starling::asyncopt::detail
