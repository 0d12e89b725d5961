#include "solvers.hpp"

#include "../measure.hpp"
#include "pagmo_algorithm.hpp"
#include "pagmo_problem.hpp"

#include <asyncopt/minimize.hpp>
#include <starling/random.hpp>

#include <pagmo/population.hpp>

#include <cmath>
#include <utility>

namespace bench {
namespace {

namespace asyncopt = starling::asyncopt;

struct recorder {
    const problem* task = nullptr;
    std::int64_t evaluations = 0;
    double lowest = std::numeric_limits<double>::infinity();
    trace seen{};

    double operator()(const asyncopt::point& x) {
        const double error = task->error(x);
        ++evaluations;
        if (error < lowest) seen.steps.push_back({evaluations, lowest = error});
        return error;
    }
};

} // namespace

solver starling_default() {
    return {"starling", [](const problem& task, std::int64_t budget, std::uint64_t seed) {
                recorder record{&task};
                asyncopt::minimize(record, task.space,
                                   {.max_evaluations = budget, .target = task.solved_at, .seed = seed, .threads = 1});
                return std::move(record.seen);
            }};
}

solver pagmo_solver(const std::string& algorithm, unsigned population) {
    return {concat(algorithm, "/", population), [=](const problem& task, std::int64_t budget, std::uint64_t seed) {
                struct finished {}; // pagmo has no other way to stop in the middle of a generation
                recorder record{&task};
                auto fitness = [&](const asyncopt::point& x) {
                    if (record.evaluations == budget || record.lowest <= task.solved_at) throw finished{};
                    const double error = record(x);
                    return std::isfinite(error) ? error : 1e300; // a NaN would spoil its comparisons
                };
                const pagmo_problem<decltype(fitness)> wrapped{&fitness, &task.space};
                starling::random_stream seeds(seed);
                try {
                    while (true) {
                        const pagmo::population start(wrapped, population, static_cast<unsigned>(seeds()));
                        make_algorithm(algorithm, static_cast<unsigned>(budget), static_cast<unsigned>(seeds()))
                            .evolve(start);
                    }
                } catch (const finished&) {
                    return std::move(record.seen);
                }
            }};
}

} // namespace bench
