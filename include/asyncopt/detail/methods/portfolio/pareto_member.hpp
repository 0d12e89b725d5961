#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/methods/common/evaluated_point.hpp>
#include <asyncopt/detail/methods/common/latin_hypercube.hpp>
#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/pareto/population.hpp>
#include <asyncopt/detail/methods/pareto/scalarized_descents.hpp>
#include <asyncopt/detail/methods/pareto/surrogates.hpp>
#include <asyncopt/detail/methods/portfolio/context.hpp>
#include <asyncopt/detail/methods/portfolio/member.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <tuple>
#include <utility>

namespace starling::asyncopt::detail {

/// The search for a Pareto front, which has all jobs once a result has had several objectives. After a Latin hypercube,
/// each job comes from one of its *sources*, with a chance that follows what their latest results have gained the
/// front.
class pareto_member : public member_defaults {
    enum source : std::uint8_t { mutation, crossover, difference, surrogate, descent, design };

public:
    struct memo {
        std::int64_t ask_index = 0;
        source from = design;
        scalarized_descents::memo job{};
    };

    static constexpr allocation_terms terms{};

    explicit pareto_member(const portfolio_context& now)
        : design_(std::clamp<Eigen::Index>(now.budget / 10, 4,
                                           std::clamp<Eigen::Index>(2 * now.domain.dimension(), 20, 100))) {}

    [[nodiscard]] bool takes_over(const portfolio_context& /*now*/) const { return used_; }
    static double suitability(const portfolio_context& /*now*/) { return 0; }
    static double results_per_success(const portfolio_context& /*now*/) { return 1; }

    /// A result that would join the front is checked for that reason; any other matters little.
    static bool would_use(const vector& /*x*/, score /*result*/, const memo& /*job*/) { return false; }

    memo ask(vector& x, random_stream& random, const portfolio_context& now) {
        memo sent{asked_++, next_source(random, now)};
        if (sent.from == design) {
            x = design_.next(now.domain, random);
        } else if (sent.from == descent) {
            sent.job = descents_.ask(x, random, population_, now.domain, now.allowance());
        } else {
            x = sent.from == surrogate ? screened(random, now) : offspring(sent.from, random, now.domain);
        }
        return sent;
    }

    void tell(const evaluated_point& seen, const memo& sent, const portfolio_context& /*now*/) {
        std::erase_if(pending_, [&](const auto& one) { return one.first == sent.ask_index; });
        if (sent.from == descent) descents_.tell(seen, sent.job);
        if (sent.from == design) return;
        double& mean = gains_.at(sent.from);
        mean += (std::min(last_gain_, 0.1) - mean) /
                (sent.from == descent ? 20 + 4 * static_cast<double>(seen.x.size()) : 20);
    }

    void observe(const evaluated_point& seen, const portfolio_context& now) {
        used_ = used_ || seen.result.objectives().size() > 1;
        if (!used_) return;
        has_equalities_ = has_equalities_ || !seen.result.equalities().empty();
        last_gain_ = population_.add(seen);
        surrogates_.add(seen, now.domain);
        ++results_;
    }

private:
    static constexpr int candidates = 150;

    source next_source(random_stream& random, const portfolio_context& now) {
        if (population_.members().empty() || (design_.drawn() < design_.size() && results_ < design_.size()))
            return design;
        if (has_equalities_) return random.chance(0.95) ? descent : mutation;
        const double floor = 0.05 * std::ranges::max(gains_) + 1e-300;
        std::array<double, design> weights{};
        for (std::size_t i = 0; i < weights.size(); ++i) weights.at(i) = gains_.at(i) + floor;
        weights[surrogate] *=
            surrogates_.ready() ? std::min(1.0, 3 * now.allowance() / surrogates_.cost(candidates)) : 0;
        weights[descent] *= now.best.result.constraints.empty() ? 0 : 0.5;
        double draw = 0;
        for (const double weight : weights) draw += weight;
        draw *= random.uniform();
        std::uint8_t chosen = 0;
        while (chosen < descent && (draw -= weights.at(chosen)) >= 0) ++chosen;
        return static_cast<source>(chosen);
    }

    /// Of the nearest of three members, so that differences and blends run along the front.
    const vector& near(const vector& x, random_stream& random, const region& domain) const {
        const vector* nearest = &x;
        double least = std::numeric_limits<double>::infinity();
        for (int i = 0; i < 3; ++i) {
            const vector& other = population_.any(random).x;
            const double distance = (other - x).cwiseQuotient(domain.width()).squaredNorm();
            if (distance > 0 && distance < least) std::tie(nearest, least) = std::pair(&other, distance);
        }
        return *nearest;
    }

    [[nodiscard]] vector offspring(source by, random_stream& random, const region& domain) const {
        const vector& parent = population_.pick(random).x;
        vector x = parent;
        if (by == crossover) {
            const vector& mate = population_.pick(random).x;
            for (Eigen::Index i = 0; i < x.size(); ++i) x[i] = random.chance(0.5) ? mate[i] : x[i];
            if (x == mate || random.chance(0.5)) mutate(x, domain, 0, random);
        } else if (by == difference) {
            const vector& other = near(parent, random, domain);
            const vector move =
                random.uniform(-1, 1) * (other - (random.chance(0.5) ? parent : near(parent, random, domain)));
            for (Eigen::Index i = 0; i < x.size(); ++i) x[i] += domain.is_choice(i) ? 0 : move[i];
            domain.clamp(x);
        }
        for (int attempt = 0; attempt < 10 && x == parent; ++attempt) mutate(x, domain, 0, random);
        return x;
    }

    /// The indicator that the surrogates predict, with the jobs that are out taken for members.
    [[nodiscard]] score promise(const vector& predicted) const {
        const Eigen::Index count = population_.extent().size();
        if (predicted.size() < std::max<Eigen::Index>(count, 1)) return {};
        const vector objectives = predicted.head(count);
        double gain = population_.gain(objectives);
        for (const auto& [job, other] : pending_) gain = std::min(gain, population_.epsilon(other, objectives));
        return {-gain, predicted.tail(predicted.size() - count).cwiseMax(0).sum()};
    }

    /// The most promising of some offspring, and then of mutations of that.
    vector screened(random_stream& random, const portfolio_context& now) {
        vector best = offspring(mutation, random, now.domain);
        if (!population_.has_front()) return best;
        std::erase_if(pending_,
                      [&](const auto& one) { return static_cast<double>(asked_ - one.first) > 3 * now.jobs_at_once; });
        surrogates_.update(now.domain);
        score most;
        vector expected;
        for (int i = 0; i < candidates; ++i) {
            vector x = best;
            if (i < 40) {
                x = offspring(static_cast<source>(i % 3), random, now.domain);
            } else {
                mutate(x, now.domain, 0, random);
            }
            const vector predicted = surrogates_.predict(x, now.domain);
            if (const score one = promise(predicted); one < most)
                std::tie(best, most, expected) = std::tie(x, one, predicted);
        }
        if (!most.failed()) pending_.emplace_back(asked_ - 1, expected.head(population_.extent().size()));
        return best;
    }

    latin_hypercube design_;
    pareto_population population_;
    objective_surrogates surrogates_;
    scalarized_descents descents_;
    std::deque<std::pair<std::int64_t, vector>> pending_; ///< the surrogates' jobs, and their predicted objectives
    std::array<double, design> gains_{0.02, 0.02, 0.02, 0.05, 0.02}; ///< the running mean for each source
    double last_gain_ = 0;
    std::int64_t asked_ = 0;
    std::int64_t results_ = 0;
    bool used_ = false;
    bool has_equalities_ = false;
};

} // namespace starling::asyncopt::detail
