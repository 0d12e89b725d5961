#pragma once

#include <asyncopt/detail/methods/cellular/block_result.hpp>
#include <asyncopt/detail/run/thread_fitness.hpp>
#include <asyncopt/detail/search/coded_space.hpp>
#include <asyncopt/detail/search/scoring.hpp>
#include <asyncopt/fitness.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/spaces/space.hpp>
#include <starling/random.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace starling::asyncopt::detail {

/// `score` for a fitness that may have constraints, and otherwise `double`.
template <class Fitness, class Genome>
struct stored_score_for {
    static_assert(fitness_of<Fitness, Genome>,
                  "asyncopt: the fitness cannot be called with a point of this space, or a point and a context");
    using returned = std::remove_cvref_t<decltype(call_fitness(std::declval<Fitness&>(), Genome{}, context{}))>;
    static_assert(std::same_as<returned, outcome> || std::convertible_to<returned, double>,
                  "asyncopt: a fitness must return a number or an outcome");
    using type = std::conditional_t<std::same_as<returned, outcome>, score, double>;
};

/// Calls the fitness for one thread in one generation of a sweep.
template <class Fitness, search_space Space>
class cell_evaluator {
    using genome = typename Space::genome_type;

public:
    /// `first` is the context of cell 0, and its seed is the generation's.
    cell_evaluator(Fitness& fitness, const coded_space<Space>& space, double sign, const context& first)
        : fitness_(&fitness), coding_(&space), sign_(sign), first_id_(first.job_id), seed_(first.seed), job_(first) {}

    [[nodiscard]] double sign() const { return sign_; }

    /// What the fitness returns, or throws.
    decltype(auto) call(const genome& x, [[maybe_unused]] int cell) {
        if constexpr (takes_context<Fitness, genome>) {
            job_.job_id = first_id_ + static_cast<std::uint64_t>(cell);
            job_.seed = starling::detail::derive_seed(seed_, job_.job_id);
            job_.site.cell = cell;
        }
        return call_fitness(*fitness_, x, job_);
    }

    /// Decodes and evaluates a genome, and adds the result to `totals`.
    score operator()(genome& code, int cell, block_result<genome>& totals) {
        coding_->decode(code, decoded_);
        const genome& x = coding_->verbatim() ? code : decoded_;
        ++totals.evaluations;
        try {
            const outcome returned_outcome = as_outcome(call(x, cell));
            if (returned_outcome.objectives().size() > 1) [[unlikely]] {
                totals.fail("a sweep takes one objective; use minimize for a front");
                return {};
            }
            if (!returned_outcome.failed()) {
                const score scored = judge(returned_outcome.value(), returned_outcome.violation(), sign_);
                totals.offer(x, scored);
                return scored;
            }
            totals.fail(returned_outcome.cause());
        } catch (...) {
            totals.fail(cause_of_exception());
        }
        return {};
    }

private:
    static outcome as_outcome(outcome returned_outcome) { return returned_outcome; }

    template <std::convertible_to<double> Number>
    static outcome as_outcome(const Number& value) {
        return static_cast<double>(value);
    }

    Fitness* fitness_;
    const coded_space<Space>* coding_;
    double sign_;
    std::uint64_t first_id_;
    std::uint64_t seed_;
    context job_;
    genome decoded_{};
};

} // namespace starling::asyncopt::detail
