// Figures 3 to 9 of the paper on massively parallel genetic algorithms. benchmarks/papers.md reads them.

#include "../asyncopt/simulated.hpp"
#include "../chart.hpp"
#include "../measure.hpp"
#include "benchmarks.hpp"

#include <asyncopt/diversity.hpp>
#include <asyncopt/functions/graph_partition.hpp>
#include <asyncopt/partial_evaluation.hpp>
#include <asyncopt/sweep.hpp>
#include <asyncopt/topologies.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

namespace bench {
namespace {

namespace asyncopt = starling::asyncopt;
using asyncopt::bit_string;
using asyncopt::functions::graph_partition;

constexpr int generation_limit = 1000;

struct record {
    int solved = 0;
    double generations = 0; ///< the mean; a run that fails counts as the limit
};

/// Fifty runs, each until a cell holds a true optimum, whatever value `fitness` has given it.
template <class Fitness, class Cellular>
record run_fifty(const Fitness& fitness, const Cellular& settings, std::uint64_t seed_offset = 0) {
    const std::vector<int> lengths = for_seeds(50, [&](std::uint64_t seed) {
        Cellular own = settings;
        own.dead.seed = seed;
        asyncopt::sweep run(fitness, graph_partition::space(), own, {.seed = seed + seed_offset, .threads = 1});
        for (int generation = 1; generation < generation_limit && run.step(); ++generation) {
            for (int cell = 0; cell < run.population(); ++cell) {
                if (const auto held = run.member(cell); held && graph_partition{}(held->x) == 0) return generation;
            }
        }
        return generation_limit;
    });
    return {50 - static_cast<int>(std::ranges::count(lengths, generation_limit)),
            std::accumulate(lengths.begin(), lengths.end(), 0.0) / 50};
}

class figure {
public:
    figure(const std::filesystem::path& results, const std::string& name, const std::string& x)
        : chart_(results / concat("figure-", name, ".csv"), x, "") {
        print_row({concat("figure ", name), x.substr(0, 13), "solved of 50", "generations", "x share"});
    }

    template <starling::support::text_part X>
    void add(const std::string& series, const X& x, const record& runs, double share = 0) {
        chart_.add("mean generations", series, x, runs.generations);
        chart_.add("solved of 50", series, x, runs.solved);
        if (share > 0) chart_.add("generations x share", series, x, runs.generations * share);
        print_row({series, concat(x), concat(runs.solved), fixed(runs.generations, 0),
                   share > 0 ? fixed(runs.generations * share, 0) : ""});
    }

    void save() { chart_.save(); }

private:
    chart chart_;
};

/// The length of the walk is tuned on other seeds than those that are reported.
template <asyncopt::topology Topology>
void compare(figure& bars, const std::string& name, const Topology& topology) {
    const auto walking = [&](int steps, std::uint64_t seed_offset) {
        return run_fifty(graph_partition{}, asyncopt::cellular{topology, asyncopt::best_on_walk{steps}}, seed_offset);
    };
    bars.add("default walk", name, walking(asyncopt::best_on_walk{}.steps, 0));
    std::vector<std::pair<double, int>> tried;
    for (const int steps : {1, 2, 3, 5, 10, 20, 40, 80}) tried.emplace_back(walking(steps, 1000).generations, steps);
    const int steps = std::ranges::min(tried).second;
    bars.add("tuned walk", name, walking(steps, 0));
    print_row({"", concat(steps, " steps")});
}

void draw_topologies(const std::filesystem::path& results) {
    figure bars(results, "3-4", "topology");
    compare(bars, "ring", asyncopt::ring{1024});
    compare(bars, "tree", asyncopt::binary_tree{1024});
    compare(bars, "torus", asyncopt::torus{32, 32});
    compare(bars, "X-net", asyncopt::x_net{32, 32});
    compare(bars, "random", asyncopt::random_graph{1024});
    compare(bars, "cube", asyncopt::hypercube{1024});
    compare(bars, "all", asyncopt::complete{1024});
    bars.save();
}

void draw_faults(const std::filesystem::path& results) {
    figure curves(results, "5", "% dead");
    for (const int percent : {0, 10, 20, 30, 40, 50, 60, 70})
        curves.add("X-net", percent, run_fifty(graph_partition{}, asyncopt::cellular{.dead = {percent / 100.0}}));
    curves.save();
}

/// A refresh counts as a generation.
template <class Fitness, class X>
void add_noisy(figure& curves, const X& x, const Fitness& fitness, double share = 0) {
    curves.add("values kept", x, run_fifty(fitness, asyncopt::cellular{}), share);
    curves.add("refresh = 4", x, run_fifty(fitness, asyncopt::cellular{.refresh = 4}), share);
}

void draw_noise(const std::filesystem::path& results) {
    figure curves(results, "6", "noise");
    for (const double deviation : {0.0, 0.5, 1.0, 2.0, 3.0, 4.0}) {
        add_noisy(curves, deviation, [deviation](const bit_string& x, const asyncopt::context& job) {
            return graph_partition{}(x) + deviation * starling::random_stream(job.seed).normal();
        });
    }
    curves.save();
}

void draw_partial(const std::filesystem::path& results) {
    static constexpr auto edges = graph_partition::edges();
    const auto is_cut = [](const bit_string& x, std::int64_t i) {
        const auto [a, b] = edges[static_cast<std::size_t>(i)];
        return x[a] != x[b];
    };
    figure curves(results, "9", "% of edges");
    for (const int percent : {10, 20, 35, 50, 65, 80, 100}) {
        const auto cuts = asyncopt::partial_evaluation(is_cut, std::ssize(edges), percent / 100.0);
        const auto fitness = [cuts](const bit_string& x, const asyncopt::context& job) {
            return cuts(x, job) + graph_partition::imbalance(x);
        };
        add_noisy(curves, percent, fitness, percent / 100.0);
    }
    curves.save();
}

void add_image(chart& images, const std::string& title, const Eigen::MatrixXd& map) {
    for (Eigen::Index row = 0; row < map.rows(); ++row) {
        for (Eigen::Index column = 0; column < map.cols(); ++column)
            images.add(title, concat(row), column, map(row, column));
    }
}

void draw_maps(const std::filesystem::path& results) {
    const asyncopt::cellular grid{.selection = asyncopt::local_tournament{}};
    asyncopt::sweep run(graph_partition{}, graph_partition::space(), grid, {.seed = 1});
    const Eigen::MatrixXd history = asyncopt::time_space_map(run, 120);
    chart maps(results / "figure-7.csv", "cell", "Hamming distance from the neighbours; black is most");
    for (Eigen::Index generation = 0; generation < history.rows(); generation += 3)
        add_image(maps, concat(generation), history.row(generation).reshaped(32, 32).transpose());
    maps.save();

    asyncopt::sweep circle(graph_partition{}, graph_partition::space(),
                           asyncopt::cellular{asyncopt::ring{256}, grid.selection});
    chart cuts(results / "figure-8.csv", "cell", "generations go down");
    add_image(cuts, "a row of the X-net", history.middleCols(Eigen::Index{16} * 32, 32));
    add_image(cuts, "a ring", asyncopt::time_space_map(circle, 300));
    cuts.save();
}

/// In how many runs both optima are alive at once.
void count_coexistence() {
    const bit_string optimum(std::string(32, '0') + std::string(32, '1'));
    const std::vector<int> both = for_seeds(50, [&](std::uint64_t seed) {
        asyncopt::sweep run(graph_partition{}, graph_partition::space(), asyncopt::cellular{},
                            {.seed = seed, .threads = 1});
        while (run.step()) {
            const Eigen::ArrayXd map = asyncopt::hamming_map(run, optimum);
            if ((map == 0).any() && (map == 64).any()) return 1;
        }
        return 0;
    });
    print_row({"both optima alive", concat(std::ranges::count(both, 1), " of 50")});
}

} // namespace

void figures(const std::filesystem::path& results) {
    draw_topologies(results);
    draw_faults(results);
    draw_noise(results);
    draw_maps(results);
    draw_partial(results);
    count_coexistence();
}

} // namespace bench
