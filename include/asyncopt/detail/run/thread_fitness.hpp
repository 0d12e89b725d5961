#pragma once

#include <asyncopt/abort_run.hpp>
#include <asyncopt/fitness.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/outcome.hpp>
#include <starling/support/text.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

// The forms that a user's fitness may have, all brought to one. Nothing behind this file depends on its type.
namespace starling::asyncopt::detail {

template <class Function, class Argument>
concept takes_context = std::invocable<Function&, const Argument&, const context&>;

template <class Function, class Argument>
concept fitness_of = takes_context<Function, Argument> || std::invocable<Function&, const Argument&>;

inline constexpr std::string_view threw_phrase = "the fitness threw";

/// Call it while handling what a fitness threw. For an `abort_run` it throws the cause.
inline std::string cause_of_exception() {
    try {
        throw;
    } catch (const abort_run& asked) {
        asked.rethrow_cause();
    } catch (const std::exception& thrown) {
        return support::concat(threw_phrase, ": ", thrown.what());
    } catch (...) {
        return support::concat(threw_phrase, " something that is not a std::exception");
    }
}

/// One for each job. It is empty if the fitness gave up because it was called off: no evaluation, and no failure.
using job_results = std::vector<std::optional<outcome>>;

/// The fitness of one thread.
template <std::semiregular Genome>
struct thread_fitness {
    /// Appends the jobs' results, or throws what the fitness does.
    std::function<void(const std::vector<job<Genome>>&, const context&, job_results&)> evaluate;
    bool can_give_up = false; ///< it takes a context, and so sees its stop token
    std::size_t jobs_per_call = 1;
};

/// Makes the fitness of a worker, given its share of the budget. Calls must not overlap.
template <std::semiregular Genome>
using fitness_factory = std::function<thread_fitness<Genome>(worker_id, std::int64_t)>;

template <class Function, class Argument>
decltype(auto) call_fitness(Function& function, const Argument& x, [[maybe_unused]] const context& job) {
    if constexpr (takes_context<Function, Argument>) {
        return function(x, job);
    } else {
        return function(x);
    }
}

template <class Value>
void append_result(Value&& value, job_results& finished) {
    if constexpr (std::same_as<std::remove_cvref_t<Value>, outcome>) {
        finished.emplace_back(std::forward<Value>(value));
    } else {
        static_assert(std::convertible_to<Value, double>, "asyncopt: a fitness must return a number or an outcome");
        if constexpr (std::convertible_to<Value, double>) finished.emplace_back(static_cast<double>(value));
    }
}

template <class Function, class Genome>
void evaluate_rows(Function& function, const std::vector<job<Genome>>& jobs, const context& first,
                   Eigen::MatrixXd& rows, job_results& finished) {
    rows.resize(std::ssize(jobs), jobs.front().x.size());
    for (Eigen::Index i = 0; const auto& job : jobs) rows.row(i++) = job.x.transpose();
    const auto& values = call_fitness(function, rows, first);
    if constexpr (requires { values.eval(); }) {
        for (const Eigen::ArrayXXd plain = values.template cast<double>(); const double value : plain.reshaped())
            append_result(value, finished);
    } else {
        for (const auto& value : values) append_result(value, finished);
    }
    if (finished.size() == jobs.size()) return;
    finished.assign(jobs.size(), failure(support::concat("the batch fitness returned ", finished.size(), " values for ",
                                                         jobs.size(), " points")));
}

template <class Fitness>
inline constexpr bool is_batch = false;
template <class Function>
inline constexpr bool is_batch<batch_fitness<Function>> = true;

template <class Fitness>
inline constexpr bool is_per_worker = false;
template <class Factory>
inline constexpr bool is_per_worker<per_worker_fitness<Factory>> = true;

/// `fitness` is a pointer, plain or owning, to a function or a batch.
template <std::semiregular Genome, class Pointer>
thread_fitness<Genome> wrap_fitness(const Pointer& fitness, [[maybe_unused]] std::int64_t budget) {
    using jobs = std::vector<job<Genome>>;
    using function = std::remove_reference_t<decltype(*fitness)>;
    if constexpr (is_batch<std::remove_const_t<function>>) {
        using inner = std::remove_reference_t<decltype((fitness->function))>;
        static_assert(std::same_as<Genome, Eigen::VectorXd> && fitness_of<inner, Eigen::MatrixXd>,
                      "asyncopt: a batch fitness needs a box, and must take asyncopt::points");
        // Left to us, a worker makes twenty calls at least, or the search would have no results to learn from.
        const std::int64_t size = fitness->size > 0 ? fitness->size : std::clamp<std::int64_t>(budget / 20, 2, 32);
        return {[fitness, rows = Eigen::MatrixXd()](const jobs& taken, const context& first, job_results& out) mutable {
                    evaluate_rows(fitness->function, taken, first, rows, out);
                },
                takes_context<inner, Eigen::MatrixXd>, static_cast<std::size_t>(size)};
    } else if constexpr (fitness_of<function, Genome>) {
        return {[fitness](const jobs& taken, const context& job, job_results& out) {
                    append_result(call_fitness(*fitness, taken.front().x, job), out);
                },
                takes_context<function, Genome>};
    } else {
        static_assert(fitness_of<function, Genome>,
                      "asyncopt: the fitness cannot be called with a point of this space, or a point and a context");
        return {};
    }
}

/// Every worker gets `fitness` itself, or a new one if that is `per_worker`. It must outlive the factory.
template <std::semiregular Genome, class Fitness>
fitness_factory<Genome> factory_of(Fitness& fitness) {
    return [&fitness]([[maybe_unused]] worker_id worker, std::int64_t budget) {
        if constexpr (is_per_worker<std::remove_const_t<Fitness>>) {
            const auto make = [&]() -> decltype(auto) {
                try {
                    if constexpr (requires { fitness.factory(); }) {
                        return fitness.factory();
                    } else {
                        return fitness.factory(worker);
                    }
                } catch (const abort_run& asked) {
                    asked.rethrow_cause();
                }
            };
            struct owner {
                decltype(make()) made; // NOLINT(*-ref-data-members): made in place, since it may not be movable
            };
            const std::shared_ptr<owner> own(new owner{make()});
            using made = std::remove_reference_t<decltype(make())>;
            return wrap_fitness<Genome>(std::shared_ptr<made>(own, std::addressof(own->made)), budget);
        } else {
            return wrap_fitness<Genome>(std::addressof(fitness), budget);
        }
    };
}

} // namespace starling::asyncopt::detail
