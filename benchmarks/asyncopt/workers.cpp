// What many workers gain: in virtual time with lost jobs, and on real threads.

#include "../measure.hpp"
#include "benchmarks.hpp"
#include "problems.hpp"
#include "simulated.hpp"

#include <asyncopt/asyncopt.hpp>
#include <starling/random.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <limits>
#include <string>
#include <thread>
#include <vector>

namespace bench {
namespace {

namespace asyncopt = starling::asyncopt;

/// A mean of 1, and a logarithm whose deviation is 1.
double log_normal(starling::random_stream& random) {
    return std::exp(random.normal() - 0.5);
}

/// A search that, if asked to, is done at its first value that meets the target, without the repeat that confirms it.
struct timed_search {
    using search_type = asyncopt::search<asyncopt::box, asyncopt::portfolio>;
    using job_type = search_type::job_type;
    using result_type = asyncopt::outcome;

    search_type search;
    bool confirms = true;

    auto try_ask(asyncopt::worker_id worker) { return search.try_ask(worker); }
    void tell(std::uint64_t id, const result_type& result, asyncopt::worker_id worker) {
        search.tell(id, result, worker);
    }
    void abandon(std::uint64_t id) { search.abandon(id); }
    void set_pool_size(std::int64_t workers) { search.set_pool_size(workers); }

    [[nodiscard]] bool done() const {
        const auto& best = search.best();
        return search.done() || (!confirms && best && best->value <= search.options().target);
    }
};

/// The virtual time at which the problem is solved; infinity if 200,000 jobs do not solve it.
double time_to_solve(const problem& task, int workers, double loss, bool confirms, std::uint64_t seed) {
    constexpr std::int64_t budget = 200'000;
    timed_search timed{{task.space, asyncopt::portfolio{.budget = budget}, {.target = task.solved_at, .seed = seed}},
                       confirms};
    const asyncopt::simulator pool{.workers = workers,
                                   .delays = asyncopt::volunteer_like{.worker_spread = 0, .job_spread = 1},
                                   .loss = loss,
                                   .seed = seed,
                                   .max_jobs = budget};
    const auto run = pool.run(timed, [&](const auto& job, asyncopt::worker_id) { return task.error(job.x); });
    return timed.done() ? run.time : std::numeric_limits<double>::infinity();
}

/// 100 workers that lose a tenth of their jobs, beside one that loses none.
void report_gain(bool confirms) {
    constexpr int seeds = 50;
    const suite make = classic_five(10);
    print_row({confirms ? "time to a confirmed best" : "time to the target", "1 worker", "100 workers", "sooner"});
    std::vector<double> gains;
    std::int64_t solved = 0;
    for (std::size_t p = 0; p < make(1).size(); ++p) {
        const auto times = [&](int workers, double loss) {
            return for_seeds(
                seeds, [&](std::uint64_t seed) { return time_to_solve(make(seed)[p], workers, loss, confirms, seed); });
        };
        const std::vector<double> alone = times(1, 0);
        const std::vector<double> together = times(100, 0.1);
        solved += std::ranges::count_if(together, [](double time) { return std::isfinite(time); });
        gains.push_back(median(alone) / median(together));
        print_row({make(1)[p].name, fixed(median(alone), 1), fixed(median(together), 1), fixed(gains.back(), 1)});
    }
    std::cout << "solved " << solved << " of " << 5 * seeds << ", " << fixed(geometric_mean(gains), 1)
              << " times sooner (geometric mean of medians)\n";
}

/// The share of the run's time, from the call to its return, that 32 threads spend inside the fitness.
template <asyncopt::updater_for<asyncopt::box> Updater>
void report_busy(const std::string& name, const Updater& updater, int dimension, std::int64_t budget) {
    using asyncopt::functions::rosenbrock;
    constexpr int threads = 32;
    std::atomic<double> working = 0;
    const auto fitness = [&, f = rosenbrock::shifted(dimension, 1)](asyncopt::point x, const asyncopt::context& job) {
        starling::random_stream random(job.seed);
        working +=
            seconds_of([&] { std::this_thread::sleep_for(std::chrono::duration<double>(0.005 * log_normal(random))); });
        return f(x);
    };
    const double elapsed = seconds_of([&] {
        asyncopt::minimize(fitness, rosenbrock::space(dimension), updater,
                           {.max_evaluations = budget, .threads = threads});
    });
    print_row({name, concat(dimension), concat(budget), fixed(100 * working / (threads * elapsed), 1) + "%"});
}

} // namespace

void workers(const std::filesystem::path& /*results*/) {
    report_gain(false);
    report_gain(true);
}

void busy(const std::filesystem::path& /*results*/) {
    print_row({"32 threads, 5 ms", "dimension", "evaluations", "busy"});
    report_busy("portfolio", asyncopt::portfolio{}, 10, 30'000);
    report_busy("portfolio", asyncopt::portfolio{}, 30, 30'000);
    report_busy("differential evolution", asyncopt::differential_evolution{}, 10, 30'000);
    report_busy("the same, synchronous", asyncopt::synchronous{asyncopt::differential_evolution{}}, 10, 10'000);
}

} // namespace bench
