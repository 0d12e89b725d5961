// Your own loop. Here 16 pretended workers answer in any order, and one job in ten never comes back.

#include <asyncopt/asyncopt.hpp>

#include <cstddef>
#include <iostream>
#include <vector>

namespace asyncopt = starling::asyncopt;

int main() {
    using asyncopt::functions::rosenbrock;
    const rosenbrock cost;
    asyncopt::search search(rosenbrock::space(4), asyncopt::portfolio{},
                            {.max_evaluations = 40'000, .target = 1e-8, .seed = 42});

    std::vector<asyncopt::job<Eigen::VectorXd>> jobs(16);
    for (asyncopt::worker_id worker = 0; auto& job : jobs) job = search.ask(worker++);

    starling::random_stream fate(1);
    while (!search.done()) {
        const asyncopt::worker_id worker = fate.below(16);
        auto& job = jobs[static_cast<std::size_t>(worker)];
        if (!fate.chance(0.1)) search.tell(job.id, cost(job.x), worker);
        job = search.ask(worker);
    }

    if (const auto& best = search.best()) std::cout << best->value << " at " << best->x.transpose() << '\n';
    return search.reason() == asyncopt::stop_reason::target ? 0 : 1;
}
