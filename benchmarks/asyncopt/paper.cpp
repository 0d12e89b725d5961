// The studies of the paper on asynchronous optimisation, in virtual time. benchmarks/papers.md reads the results.

#include "../chart.hpp"
#include "../measure.hpp"
#include "benchmarks.hpp"
#include "problems.hpp"
#include "simulated.hpp"

#include <asyncopt/asyncopt.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace bench {
namespace {

namespace asyncopt = starling::asyncopt;
constexpr double never = std::numeric_limits<double>::infinity();

/// Sphere, Ackley or Griewank at d = 10.
problem paper_problem(std::size_t function, std::uint64_t seed) {
    return classic_five(10)(seed)[function];
}

/// With both spreads 0 and no loss, every job takes 1.
asyncopt::simulator<asyncopt::volunteer_like> paper_pool(std::int64_t workers, bool volunteers, std::uint64_t seed) {
    if (volunteers) return {.workers = workers, .loss = 0.1, .seed = seed};
    return {.workers = workers, .delays = {.worker_spread = 0, .job_spread = 0}, .seed = seed};
}

/// The median time of three seeds to an error of 0.1, which the genetic search can reach too.
template <class Updater>
double time_to_solution(const Updater& updater, std::size_t function, std::int64_t workers, bool volunteers) {
    return median(for_seeds(3, [&](std::uint64_t seed) {
        const problem task = paper_problem(function, seed);
        asyncopt::search search(task.space, updater, {.target = 0.1, .seed = seed});
        auto pool = paper_pool(workers, volunteers, seed);
        pool.max_jobs = std::max<std::int64_t>(2'000'000, 200 * workers);
        const double time = pool.run(search, work_of(task.error)).time;
        return search.done() ? time : never;
    }));
}

/// A synchronous search needs a member for each worker. An asynchronous one keeps 100.
template <class Updater>
void scale(const std::string& name, const Updater& updater, bool volunteers, chart& times) {
    for (const bool barrier : {true, false}) {
        for (std::size_t function = 0; function < 3; ++function) {
            const std::string panel = concat(paper_problem(function, 1).name, barrier ? ", sync" : ", async");
            std::vector<std::string> row{concat(name, " ", panel)};
            for (std::int64_t workers = 100; workers <= 100'000; workers *= 10) {
                asyncopt::synchronous generational{updater};
                generational.updater.population = workers;
                const double time = barrier ? time_to_solution(generational, function, workers, volunteers)
                                            : time_to_solution(updater, function, workers, volunteers);
                times.add(panel, name, workers, time);
                row.push_back(fixed(time, 1));
            }
            print_row(row);
        }
    }
}

void study_scaling(const std::filesystem::path& results, bool volunteers) {
    const std::string name = volunteers ? "volunteer-like" : "homogeneous";
    chart times(results / concat("paper-", name, ".csv"), concat(name, " workers"), "time to an error of 0.1");
    print_row({name, "100", "1,000", "10,000", "100,000"});
    scale("GA", asyncopt::genetic_search<>{}, volunteers, times);
    scale("PSO", asyncopt::particle_swarm{}, volunteers, times);
    scale("DE/best", asyncopt::differential_evolution{}, volunteers, times);
    scale("DE/rand", asyncopt::differential_evolution{.base = asyncopt::de_base::random}, volunteers, times);
    times.save();
}

/// Draws the median best error of 15 seeds over `budget` evaluations, and gives the last.
template <class Updater, asyncopt::validator Validator>
double draw_convergence(chart& curves, const std::string& panel, const std::string& series, std::size_t function,
                        const Updater& updater, const Validator& validator,
                        const asyncopt::simulator<asyncopt::volunteer_like>& pool, std::int64_t budget) {
    constexpr std::size_t marks = 50;
    const auto runs = for_seeds(15, [&](std::uint64_t seed) {
        const problem task = paper_problem(function, seed);
        asyncopt::search search(task.space, updater, validator, seed);
        auto own = pool;
        own.seed = seed;
        own.max_jobs = 2 * budget + 2 * own.workers;
        std::array<double, marks> errors{};
        own.run(search, work_of(task.error), [&](const asyncopt::simulation& /*so_far*/) {
            const auto mark = static_cast<std::size_t>((search.evaluations() - 1) * std::ssize(errors) / budget);
            if (const auto& best = search.best(); mark < marks) errors.at(mark) = best ? best->value : never;
        });
        return errors;
    });
    double error = 0;
    for (std::size_t mark = 0; mark < marks; ++mark) {
        std::vector<double> errors;
        errors.reserve(runs.size());
        for (const auto& run : runs) errors.push_back(run.at(mark));
        error = median(errors);
        curves.add(panel, series, budget * static_cast<std::int64_t>(mark + 1) / std::ssize(runs.front()),
                   std::max(error, 1e-15));
    }
    return error;
}

std::string brief(double error) {
    return starling::support::to_text(error, std::chars_format::general, 2);
}

void study_recombinations(const std::filesystem::path& results) {
    chart curves(results / "paper-recombinations.csv", "evaluations", "median error");
    print_row({"after 25,000", "generational", "average", "double shot", "simplex"});
    for (const std::int64_t workers : {1, 5000}) {
        for (std::size_t function = 0; function < 3; ++function) {
            const std::string panel =
                concat(paper_problem(function, 1).name, workers == 1 ? ", one worker" : ", 5,000 workers");
            const auto error = [&](const std::string& series, const auto& updater) {
                return brief(draw_convergence(curves, panel, series, function, updater, asyncopt::no_validator{},
                                              paper_pool(workers, workers > 1, 0), 25'000));
            };
            const asyncopt::genetic_search average{asyncopt::average{}};
            print_row({panel, workers == 1 ? error("generational, average", asyncopt::synchronous{average}) : "",
                       error("average", average),
                       error("double shot", asyncopt::genetic_search{asyncopt::double_shot{}}),
                       error("simplex", asyncopt::genetic_search{asyncopt::simplex{}})});
        }
    }
    curves.save();
}

template <class Updater>
void vary_rate(chart& curves, const std::string& name, const Updater& updater, double false_share) {
    const std::string percent = concat(fixed(100 * false_share, 1), "%");
    for (const bool hopeful : {true, false}) {
        const std::string panel = concat(name, hopeful ? ", optimistic" : ", pessimistic");
        std::vector<std::string> row{concat(panel, " ", percent)};
        for (const double rate : {0.1, 0.2, 0.3, 0.4}) {
            auto pool = paper_pool(1000, true, 0);
            pool.liars = {{.count = 1000, .rate = false_share}};
            const auto rules = hopeful ? asyncopt::detail::rules_of(asyncopt::optimistic{.verification_rate = rate})
                                       : asyncopt::detail::rules_of(asyncopt::pessimistic{.verification_rate = rate});
            row.push_back(brief(draw_convergence(curves, concat(panel, ", ", percent, " false"), concat("v = ", rate),
                                                 0, updater, rules, pool, 30'000)));
        }
        print_row(row);
    }
}

void study_verification(const std::filesystem::path& results) {
    chart curves(results / "paper-verification.csv", "results reported", "median confirmed error on Sphere");
    print_row({"after 30,000; v =", "0.1", "0.2", "0.3", "0.4"});
    for (const double false_share : {0.001, 0.009}) {
        vary_rate(curves, "PSO", asyncopt::particle_swarm{}, false_share);
        vary_rate(curves, "DE", asyncopt::differential_evolution{}, false_share);
    }
    curves.save();
}

} // namespace

void paper(const std::filesystem::path& results) {
    study_recombinations(results);
    study_verification(results);
    study_scaling(results, false);
    study_scaling(results, true);
}

} // namespace bench
