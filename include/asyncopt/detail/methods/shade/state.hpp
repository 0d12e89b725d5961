#pragma once

#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/common/population.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/spaces/region.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// SHADE's record of the weights F and crossover rates CR that gave improvements.
class success_history {
public:
    struct controls {
        double weight = 0.5;
        double rate = 0.5;
    };

    /// F is Cauchy and CR normal, both of scale 0.1, around one remembered pair.
    [[nodiscard]] controls draw(random_stream& random) const {
        const controls centre = memory_[static_cast<std::size_t>(random.below(std::ssize(memory_)))];
        double weight = 0;
        while (weight <= 0) weight = centre.weight + 0.1 * std::tan(std::numbers::pi * (random.uniform() - 0.5));
        return {std::min(weight, 1.0), std::clamp(centre.rate + 0.1 * random.normal(), 0.0, 1.0)};
    }

    void credit(controls used, double improvement) {
        const Eigen::Array2d pair(used.weight, used.rate);
        const double share = std::min(improvement, 1e290);
        sums_ += share * pair;
        squares_ += share * pair.square();
    }

    /// Overwrites the oldest pair with the Lehmer means of the successes since the last call, weighted by improvement.
    void commit() {
        if (sums_[0] > 0) {
            memory_[next_] = {squares_[0] / sums_[0], sums_[1] > 0 ? squares_[1] / sums_[1] : 0};
            next_ = (next_ + 1) % memory_.size();
        }
        sums_ = squares_ = Eigen::Array2d::Zero();
    }

private:
    std::array<controls, 6> memory_{};
    std::size_t next_ = 0;
    Eigen::Array2d sums_ = Eigen::Array2d::Zero();
    Eigen::Array2d squares_ = Eigen::Array2d::Zero();
};

/// One run of success-history differential evolution (current-to-pbest/1/bin with an archive).
///
/// As many results as there are members count as a generation, whichever jobs they answer. A result competes with
/// the present holder of its slot, or with the worst member if the slot has been dropped.
class shade_run {
public:
    struct memo {
        Eigen::Index slot = 0;
        success_history::controls used{};
    };

    shade_run(region domain, Eigen::Index size)
        : region_(std::move(domain)), members_(region_.dimension(), size), ranking_(static_cast<std::size_t>(size)),
          alive_(ranking_.size(), true), goal_(size) {
        std::iota(ranking_.begin(), ranking_.end(), 0);
    }

    memo ask(Eigen::VectorXd& x, random_stream& random) {
        const Eigen::Index rank = next_ % size();
        next_ = rank + 1;
        if (!members_.full()) {
            x = region_.sample(random);
            return {ranked(rank)};
        }
        const auto used = history_.draw(random);
        std::array<Eigen::Index, 3> picks{rank};
        pick_distinct(picks, 1, size(), random);
        const auto holder = members_[ranked(rank)];
        const auto pbest = members_[ranked(random.below(std::max<Eigen::Index>(2, size() * 11 / 100)))];
        const auto plus = members_[ranked(picks[1])];
        const auto old = static_cast<std::size_t>(random.below(size() + std::ssize(archive_)));
        const double* const minus = old < archive_.size() ? archive_[old].data() : members_[ranked(picks[2])].data();
        const auto mutant = [&](Eigen::Index i) {
            return holder[i] + used.weight * (pbest[i] - holder[i] + plus[i] - minus[i]);
        };
        binomial_crossover(x, mutant, holder, used.rate, region_, random);
        return {ranked(rank), used};
    }

    void tell(const Eigen::VectorXd& x, score result, const memo& job) {
        const Eigen::Index slot = slot_or_worst(job.slot);
        if (!members_.full()) {
            if (!result.failed()) members_.admit(slot, x, result);
            if (members_.full()) end_generation();
            return;
        }
        if (result < members_.score_of(slot)) {
            history_.credit(job.used, gain(members_.score_of(slot), result));
            archive(slot);
        }
        if (members_.admits(slot, result)) members_.admit(slot, x, result);
        if (++told_ >= size()) end_generation();
    }

    [[nodiscard]] bool would_use(score result, const memo& job) const {
        return members_.admits(slot_or_worst(job.slot), result);
    }

    void adopt(const Eigen::VectorXd& x, score result) {
        if (members_.admits(ranking_.back(), result)) members_.admit(ranking_.back(), x, result);
        if (members_.full()) rank_members();
    }

    /// The worst members are dropped at the end of the generation, down to `size`, which is at least 4.
    void shrink_to(Eigen::Index size) { goal_ = size; }

    [[nodiscard]] Eigen::Index size() const { return std::ssize(ranking_); }

    /// Whether the members are too alike to learn anything more from.
    [[nodiscard]] bool collapsed() const { return collapsed_; }

private:
    [[nodiscard]] Eigen::Index ranked(Eigen::Index rank) const { return ranking_[static_cast<std::size_t>(rank)]; }

    [[nodiscard]] Eigen::Index slot_or_worst(Eigen::Index slot) const {
        return slot < members_.capacity() && alive_[static_cast<std::size_t>(slot)] ? slot : ranking_.back();
    }

    [[nodiscard]] std::size_t archive_capacity() const { return 2 * ranking_.size(); }

    void archive(Eigen::Index slot) {
        if (archive_.size() < archive_capacity()) {
            archive_.emplace_back(members_[slot]);
        } else {
            archive_[archived_++ % archive_.size()] = members_[slot];
        }
    }

    void rank_members() {
        std::ranges::sort(ranking_, {}, [&](Eigen::Index slot) { return std::pair(members_.score_of(slot), slot); });
    }

    void end_generation() {
        told_ = 0;
        history_.commit();
        rank_members();
        for (; size() > goal_; ranking_.pop_back()) alive_[static_cast<std::size_t>(ranking_.back())] = false;
        archive_.resize(std::min(archive_.size(), archive_capacity()));
        collapsed_ = indistinguishable(members_.score_of(ranking_.front()), members_.score_of(ranking_.back()));
    }

    region region_;
    population members_;
    std::vector<Eigen::Index> ranking_; ///< the live slots, best first as of the last generation
    std::vector<bool> alive_;
    std::vector<Eigen::VectorXd> archive_; ///< beaten parents
    success_history history_;
    Eigen::Index goal_;
    Eigen::Index next_ = 0;
    Eigen::Index told_ = 0;
    std::size_t archived_ = 0;
    bool collapsed_ = false;
};

/// The members that L-SHADE should start with: 18 per dimension if there are 10,000 evaluations for each, else fewer.
inline Eigen::Index shade_population(Eigen::Index dimension, std::int64_t budget) {
    const double affordable = std::pow(static_cast<double>(budget) / static_cast<double>(10'000 * dimension), 0.6);
    const auto size = std::lround(18 * static_cast<double>(dimension) * std::min(1.0, affordable));
    return std::clamp<Eigen::Index>(size, 10, std::max<Eigen::Index>(10, 2'000'000 / dimension));
}

/// Runs of SHADE, one after another. Each shrinks linearly from `first` to `last` members over what is left of the
/// budget; one that collapses makes way for the next, and a budget that is overrun doubles.
class shade_state {
public:
    struct memo {
        std::int64_t run = 0;
        shade_run::memo job{};
    };

    shade_state(region domain, Eigen::Index first, Eigen::Index last, std::int64_t budget)
        : region_(std::move(domain)), run_(region_, first), first_(first), last_(last), budget_(budget) {}

    memo ask(Eigen::VectorXd& x, random_stream& random) { return {runs_, run_.ask(x, random)}; }

    void tell(const Eigen::VectorXd& x, score result, const memo& job) {
        if (job.run == runs_) run_.tell(x, result, job.job);
        advance(1);
    }

    /// Moves along the schedule by evaluations made here or elsewhere.
    void advance(std::int64_t evaluations) {
        spent_ += evaluations;
        const bool overrun = spent_ > budget_;
        if (overrun) budget_ = 2 * spent_;
        if (run_.collapsed() || (overrun && last_ < first_)) {
            run_ = shade_run(region_, first_);
            run_start_ = spent_;
            ++runs_;
        }
        const double left = static_cast<double>(budget_ - spent_) / static_cast<double>(budget_ - run_start_ + 1);
        run_.shrink_to(last_ + std::lround(left * static_cast<double>(first_ - last_)));
    }

    [[nodiscard]] bool would_use(const Eigen::VectorXd& /*x*/, score result, const memo& job) const {
        return job.run == runs_ && run_.would_use(result, job.job);
    }

    void adopt(const Eigen::VectorXd& x, score result) { run_.adopt(x, result); }
    [[nodiscard]] std::int64_t population() const { return run_.size(); }

private:
    region region_;
    shade_run run_;
    Eigen::Index first_;
    Eigen::Index last_;
    std::int64_t budget_;
    std::int64_t spent_ = 0;
    std::int64_t run_start_ = 0;
    std::int64_t runs_ = 0;
};

} // namespace starling::asyncopt::detail
