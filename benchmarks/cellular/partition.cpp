// How often each population model solves the partition problem, through `minimize`.

#include "../measure.hpp"
#include "benchmarks.hpp"

#include <asyncopt/asyncopt.hpp>

#include <concepts>
#include <cstdint>
#include <string>
#include <vector>

namespace bench {
namespace {

namespace asyncopt = starling::asyncopt;

template <std::invocable<std::uint64_t> Make>
void report(const std::string& name, const Make& updater_for, int threads = 1) {
    std::vector<double> costs;
    for (std::uint64_t seed = 1; seed <= 50; ++seed) {
        const auto found =
            asyncopt::minimize(asyncopt::functions::graph_partition{}, asyncopt::bits{64}, updater_for(seed),
                               {.max_evaluations = 1'024'000, .target = 0, .seed = seed, .threads = threads});
        if (found.value == 0) costs.push_back(static_cast<double>(found.evaluations));
    }
    print_row({name, concat(costs.size()), costs.empty() ? "" : fixed(median(costs), 0)});
}

} // namespace

void partition(const std::filesystem::path& /*results*/) {
    const auto grid = [](double dead, bool lazy) {
        return [=](std::uint64_t seed) {
            return asyncopt::cellular{.topology = asyncopt::x_net{32, 32}, .lazy = lazy, .dead = {dead, seed}};
        };
    };
    print_row({"1,024 members", "solved of 50", "median cost"});
    report("X-net", grid(0, false));
    report("X-net, two threads", grid(0, false), 2);
    report("X-net, lazy", grid(0, true));
    report("X-net, a tenth dead", grid(0.1, false));
    report("panmictic", [](std::uint64_t /*seed*/) { return asyncopt::panmictic{.population = 1024}; });
    report("8 islands on a ring",
           [](std::uint64_t /*seed*/) { return asyncopt::islands{asyncopt::panmictic{.population = 128}}; });
}

} // namespace bench
