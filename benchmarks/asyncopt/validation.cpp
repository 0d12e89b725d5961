// Whether the validators keep lies out, and what that costs.

#include "../measure.hpp"
#include "benchmarks.hpp"
#include "problems.hpp"
#include "simulated.hpp"

#include <asyncopt/asyncopt.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace bench {
namespace {

namespace asyncopt = starling::asyncopt;
using asyncopt::detail::rules_of;

struct trial {
    double jobs = 0;
    double checks = 0; ///< a share of the results
    double lies = 0;   ///< likewise
    bool solved = false;
    bool fooled = false; ///< the best was false at some time
};

/// On 100 volunteer-like workers that lose a tenth of at most 200,000 jobs.
template <class Updater, asyncopt::validator Validator>
trial run_trial(const problem& task, const Updater& updater, const Validator& validator, asyncopt::liars liars,
                std::uint64_t seed) {
    constexpr std::int64_t budget = 200'000;
    asyncopt::search search(task.space, updater, validator,
                            {.max_evaluations = budget, .target = task.solved_at, .seed = seed});
    const asyncopt::simulator pool{
        .delays = asyncopt::volunteer_like{}, .loss = 0.1, .liars = {liars}, .seed = seed, .max_jobs = budget};
    bool fooled = false;
    const auto run = pool.run(search, work_of(task.error), [&](const asyncopt::simulation& /*so_far*/) {
        const auto& best = search.best();
        fooled = fooled || (best && best->value != task.error(best->x));
    });
    const auto results = static_cast<double>(search.evaluations());
    return {static_cast<double>(run.jobs), static_cast<double>(search.audit().checks) / results,
            static_cast<double>(run.lies) / results, search.reason() == asyncopt::stop_reason::target, fooled};
}

double mean_of(const std::vector<trial>& trials, double trial::* field) {
    double sum = 0;
    for (const trial& one : trials) sum += one.*field;
    return sum / static_cast<double>(trials.size());
}

template <class Updater>
void report_liars(const std::string& name, const Updater& updater) {
    const suite make = classic_five(10);
    for (const auto& [label, rules] : {std::pair{"optimistic", rules_of(asyncopt::optimistic{})},
                                       std::pair{"pessimistic", rules_of(asyncopt::pessimistic{})},
                                       std::pair{"full quorum", rules_of(asyncopt::full_quorum{})}}) {
        const auto trials = for_seeds(1000, [&, &chosen = rules](std::uint64_t seed) {
            return run_trial(make(seed).front(), updater, chosen, {.count = 10, .repeats = 2}, seed);
        });
        print_row({name, label, concat(std::ranges::count_if(trials, &trial::fooled)),
                   concat(std::ranges::count_if(trials, &trial::solved)), fixed(mean_of(trials, &trial::jobs), 0),
                   fixed(mean_of(trials, &trial::checks), 2)});
    }
}

/// Mean jobs, as a multiple of those that honest workers need with no validator.
template <class Updater>
void report_cost(const std::string& name, const Updater& updater, std::size_t function, int seeds) {
    const suite make = classic_five(10);
    const auto run = [&](const auto& validator, asyncopt::liars liars) {
        return for_seeds(seeds, [&](std::uint64_t seed) {
            return run_trial(make(seed)[function], updater, validator, liars, seed);
        });
    };
    const double honest = mean_of(run(asyncopt::no_validator{}, {}), &trial::jobs);
    std::vector<std::string> row{concat(name, ", ", make(1)[function].name), fixed(honest, 0)};
    const asyncopt::liars flaky{.count = 100, .rate = 0.009};
    const auto trusting = rules_of(asyncopt::optimistic{});
    for (const auto& [rules, liars] :
         {std::pair{trusting, asyncopt::liars{}}, std::pair{trusting, asyncopt::liars{.count = 1}},
          std::pair{trusting, flaky}, std::pair{rules_of(asyncopt::pessimistic{}), flaky},
          std::pair{rules_of(asyncopt::full_quorum{}), flaky}}) {
        row.push_back(fixed(mean_of(run(rules, liars), &trial::jobs) / honest, 2));
    }
    print_row(row);
}

} // namespace

void liars(const std::filesystem::path& /*results*/) {
    print_row({"1,000 runs", "validator", "ever false", "solved", "mean jobs", "checks"});
    report_liars("differential evolution", asyncopt::differential_evolution{});
    report_liars("particle swarm", asyncopt::particle_swarm{});
    report_liars("portfolio", asyncopt::portfolio{});
}

void checking(const std::filesystem::path& /*results*/) {
    print_row({"", "no validator", "optimistic", "optimistic", "optimistic", "pessimistic", "full quorum"});
    print_row({"", "honest", "honest", "one liar", "0.9% false", "0.9% false", "0.9% false"});
    report_cost("DE", asyncopt::differential_evolution{}, 0, 200);
    report_cost("PSO", asyncopt::particle_swarm{}, 0, 200);
    for (std::size_t function = 0; function < 5; ++function)
        report_cost("portfolio", asyncopt::portfolio{}, function, function == 0 ? 1000 : 50);
}

} // namespace bench
