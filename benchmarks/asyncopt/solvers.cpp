#include "solvers.hpp"

#include "measure.hpp"
#include "pagmo_problem.hpp"

#include <asyncopt/minimize.hpp>
#include <starling/random.hpp>

#include <pagmo/algorithm.hpp>
#include <pagmo/algorithms/cmaes.hpp>
#include <pagmo/algorithms/de.hpp>
#include <pagmo/algorithms/de1220.hpp>
#include <pagmo/algorithms/pso.hpp>
#include <pagmo/algorithms/sade.hpp>
#include <pagmo/population.hpp>

#include <cmath>
#include <utility>

namespace bench {
namespace {

namespace asyncopt = starling::asyncopt;

struct recorder {
    const problem* task;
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

pagmo::algorithm make_algorithm(const std::string& name, unsigned generations, unsigned seed) {
    if (name == "de") return pagmo::algorithm(pagmo::de(generations, 0.8, 0.9, 2, 0, 0, seed));
    if (name == "sade") return pagmo::algorithm(pagmo::sade(generations, 2, 1, 0, 0, false, seed));
    if (name == "pso") return pagmo::algorithm(pagmo::pso(generations, 0.7298, 2.05, 2.05, 0.5, 5, 2, 4, false, seed));
    if (name == "cmaes")
        return pagmo::algorithm(pagmo::cmaes(generations, -1, -1, -1, -1, 0.5, 1e-13, 1e-13, false, true, seed));
    return pagmo::algorithm(
        pagmo::de1220(generations, pagmo::de1220_statics<void>::allowed_variants, 1, 0, 0, false, seed));
}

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
