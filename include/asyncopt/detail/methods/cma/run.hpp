#pragma once

#include <asyncopt/detail/methods/cma/folding.hpp>
#include <asyncopt/detail/methods/cma/rates.hpp>
#include <asyncopt/detail/methods/cma/shape.hpp>
#include <asyncopt/detail/methods/common/concurrency_estimator.hpp>
#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/operators.hpp>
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

/// One run of active CMA-ES without a barrier.
///
/// Every ask samples the current distribution, and the first results to arrive make a generation, whenever they were
/// sampled. Three things keep late ones from doing harm:
/// - a generation is at least half as large as the work in flight, so samples are about two updates old at most;
/// - the mean moves to the best positions, but the step size and shape learn from steps. A sample's own step, from the
///   mean that it was drawn around, repeats progress already made; the step from today's mean points back along the
///   path. Parents count halfway between the two, and the negative weights get the sample's own;
/// - a step's length under the current shape is clipped, as in Hansen's injection.
class cma_run {
public:
    struct memo {
        std::int64_t ticket = 0;
        vector position; ///< unfolded
        vector step;     ///< (position - mean) / sigma, when sampled
    };

    /// `sigma` is in widths of the region.
    cma_run(const region& domain, const vector& centre, double sigma, Eigen::Index population, bool noisy)
        : folding_(domain), shape_(domain.dimension()), rates_(domain.dimension(), population, shape_.diagonal()),
          mean_(folding_.unfold(centre)), average_(mean_), step_path_(vector::Zero(centre.size())),
          shape_path_(step_path_), integer_steps_(domain.step.cwiseQuotient(domain.width())), sigma_(sigma),
          least_population_(population), noisy_(noisy) {}

    memo ask(vector& x, random_stream& random) {
        memo job{
            .ticket = concurrency_.enter(), .position = {}, .step = shape_.colour(normal_vector(x.size(), random))};
        job.position = mean_ + sigma_ * job.step;
        folding_.fold(job.position, x);
        return job;
    }

    void tell(score result, const memo& job) {
        concurrency_.leave(job.ticket);
        collect({result, job.position, job.step});
    }

    /// Takes in a point from elsewhere, as if it had been sampled from as far towards it as samples go.
    void inject(const vector& x, score result) {
        const vector step = shape_.colour(clipped(step_to(folding_.unfold(x))));
        collect({result, mean_ + sigma_ * step, step});
    }

    /// Whether a result may be among the parents of the next mean.
    [[nodiscard]] bool would_use(score result) const {
        const auto better = std::ranges::count_if(generation_, [&](const sample& s) { return s.result < result; });
        return !result.failed() && better < population() / 2;
    }

    [[nodiscard]] vector centre() const {
        vector x(mean_.size());
        folding_.fold(noisy_ ? average_ : mean_, x);
        return x;
    }

    /// Under noise the population grows with the run, so that the mean averages ever more of the noise away.
    [[nodiscard]] Eigen::Index population() const {
        const Eigen::Index for_noise = noisy_ ? told_ / (20 + 3 * mean_.size()) : 0;
        const Eigen::Index for_crowd = std::lround(0.5 * concurrency_.size());
        return std::max(least_population_, std::min(std::max(for_noise, for_crowd), max_entries / mean_.size()));
    }

    [[nodiscard]] bool finished() const { return finished_; }
    [[nodiscard]] score best() const { return best_; }
    [[nodiscard]] std::int64_t evaluations() const { return told_; }

    /// Whether the run has settled so far above `rival` that it will not get there.
    [[nodiscard]] bool hopeless(score rival) const {
        if (medians_.size() < memory || !best_.feasible() || !rival.feasible()) return false;
        const score worst = std::ranges::max(medians_);
        return worst.feasible() && 200 * gain(worst, best_) < gain(best_, rival);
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

    /// A step, whitened, and no longer than samples get.
    [[nodiscard]] vector clipped(vector step) const {
        const double longest = std::sqrt(dimension()) + 2 * dimension() / (dimension() + 2) + 1;
        step = shape_.whiten(std::move(step));
        step *= std::min(1.0, longest / step.norm());
        return step;
    }

    void collect(sample arrived) {
        arrived.arrival = ++told_;
        best_ = std::min(best_, arrived.result);
        generation_.push_back(std::move(arrived));
        if (std::ssize(generation_) < population()) return;
        std::ranges::sort(generation_, {}, [](const sample& s) { return std::pair(s.result, s.arrival); });
        if (!generation_.front().result.failed()) learn();
        watch();
        generation_.clear();
    }

    void learn() {
        const Eigen::Index size = std::ssize(generation_);
        if (size != rates_.weights.size()) rates_ = cma_rates(mean_.size(), size, shape_.diagonal());
        const double n = dimension();
        matrix z(mean_.size(), size + 1); // the whitened steps by rank, then the whitened shape path
        vector shares(size + 1);          // of each in the new shape
        vector move = vector::Zero(mean_.size());
        vector drift = move;
        for (Eigen::Index i = 0; i < size; ++i) {
            const sample& s = generation_[static_cast<std::size_t>(i)];
            const double weight = rates_.weights[i];
            const vector today = step_to(s.position);
            const vector white = clipped(weight > 0 ? vector((s.step + today) / 2) : s.step);
            z.col(i) = white;
            shares[i] = rates_.rank_mu * weight * (weight > 0 ? 1 : n / (white.squaredNorm() + 1e-12));
            if (weight <= 0) continue;
            move += weight * today;
            drift += std::sqrt(rates_.mass) * weight * white;
        }
        mean_ += sigma_ * move;

        const auto cumulated = [&](const vector& path, double rate, bool feed) -> vector {
            return (1 - rate) * path + (feed ? std::sqrt(rate * (2 - rate)) : 0) * drift;
        };
        step_path_ = cumulated(step_path_, rates_.step_path, true);
        const double warm_up = 1 - std::pow(1 - rates_.step_path, 2 * static_cast<double>(++updates_));
        const bool steady = step_path_.squaredNorm() / warm_up < (2 + 4 / (n + 1)) * n;
        const vector white_path = cumulated(shape_.whiten(shape_path_), rates_.shape_path, steady);
        shape_path_ = shape_.colour(white_path);
        z.col(size) = white_path;
        shares[size] = rates_.rank_one;
        const double unfed = steady ? 0 : rates_.shape_path * (2 - rates_.shape_path);
        shape_.update(1 - rates_.rank_one * (1 - unfed) - rates_.rank_mu * rates_.weights.sum(), z, shares);

        const double expected = std::sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));
        sigma_ *= std::exp(std::min(1.0, rates_.step_path / rates_.damping * (step_path_.norm() / expected - 1)));
        if (noisy_) resist_noise();
        limit_deviations();
    }

    /// Left alone, the distribution shrinks until ranks are pure chance, and then wanders. A steady push outwards holds
    /// it where ranks still say something, and an average of its means is then far nearer the optimum than any sample.
    void resist_noise() {
        sigma_ *= std::exp(0.18 * rates_.rank_mu);
        const double weight = 10 * static_cast<double>(generation_.size()) / static_cast<double>(told_);
        average_ += std::min(1.0, weight) * (mean_ - average_);
    }

    /// No coordinate spreads far past the region, and an integer one keeps a chance of reaching its neighbours.
    void limit_deviations() {
        const vector spread = sigma_ * shape_.deviations();
        const double least = std::min(0.2, rates_.mass / dimension());
        resolved_ = true;
        for (Eigen::Index i = 0; i < spread.size(); ++i) {
            const double allowed = std::clamp(spread[i], least * integer_steps_[i], 0.5);
            if (allowed != spread[i]) shape_.stretch(i, allowed / spread[i]);
            resolved_ = resolved_ && allowed <= std::max({4e-16 * std::abs(mean_[i]), 1e-24, integer_steps_[i] / 4});
        }
    }

    /// Ends the run when it is flat, stagnant, or finer than the numbers can follow.
    void watch() {
        const score median = generation_[generation_.size() / 2].result;
        medians_.push_back(median);
        if (medians_.size() > memory) medians_.pop_front();
        stagnant_ = median < best_median_ ? 0 : stagnant_ + 1;
        best_median_ = std::min(best_median_, median);
        flat_ = indistinguishable(generation_.front().result, median) && stagnant_ > 0 ? flat_ + 1 : 0;
        const std::int64_t patience = 2 * (10 + 30 * mean_.size() / std::ssize(generation_));
        const bool broken = shape_.degenerate() || !(sigma_ > 1e-100 && sigma_ < 1e100);
        finished_ = broken || (!noisy_ && ((resolved_ && stagnant_ > 2) || flat_ >= 5 || stagnant_ > patience));
    }

    static constexpr std::size_t memory = 10; ///< generations that `hopeless` looks back over

    folding folding_;
    cma_shape shape_;
    cma_rates rates_;
    concurrency_estimator concurrency_;
    vector mean_;
    vector average_; ///< of recent means, under noise
    vector step_path_;
    vector shape_path_;
    vector integer_steps_;
    std::vector<sample> generation_;
    std::deque<score> medians_;
    score best_;
    score best_median_;
    double sigma_;
    Eigen::Index least_population_;
    std::int64_t told_ = 0;
    std::int64_t updates_ = 0;
    std::int64_t stagnant_ = 0;
    int flat_ = 0;
    bool noisy_;
    bool resolved_ = false; ///< every coordinate is as narrow as it can usefully get
    bool finished_ = false;
};

} // namespace starling::asyncopt::detail
