// How fast the sweep is: beside pagmo and a plain loop, on two threads, and on a million cells.

#include "../measure.hpp"
#include "benchmarks.hpp"
#include "plain_grid.hpp"

#include <asyncopt/functions/graph_partition.hpp>
#include <asyncopt/sweep.hpp>

#include <pagmo/algorithms/sga.hpp>
#include <pagmo/population.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace bench {
namespace {

namespace asyncopt = starling::asyncopt;
using asyncopt::functions::graph_partition;

struct count_ones {
    int operator()(const asyncopt::bit_string& x) const { return x.count(); }
};

template <class Fitness>
struct pagmo_bits {
    [[nodiscard]] pagmo::vector_double fitness(const pagmo::vector_double& x) const {
        std::uint64_t word = 0;
        for (std::size_t i = 0; i < 64; ++i) word |= static_cast<std::uint64_t>(x[i]) << i;
        return {static_cast<double>(Fitness{}(asyncopt::bit_string(asyncopt::detail::one_word{64, word})))};
    }
    [[nodiscard]] std::pair<pagmo::vector_double, pagmo::vector_double> get_bounds() const {
        return {pagmo::vector_double(64, 0), pagmo::vector_double(64, 1)};
    }
    [[nodiscard]] pagmo::vector_double::size_type get_nix() const { return 64; }
};

/// Each timing covers this many generations after the first, in which a 32 x 32 grid converges.
constexpr int generations = 100;

/// Nanoseconds per evaluation. `make(seed)` gives something with `step()`.
template <std::invocable<std::uint64_t> Make>
double nanoseconds_of(int side, const Make& make) {
    const int runs = 1 + 20'000 / (side * side);
    double seconds = 0;
    for (int run = 0; run < runs; ++run) {
        auto grid = make(static_cast<std::uint64_t>(run));
        grid.step();
        seconds += seconds_of([&] {
            for (int i = 0; i < generations; ++i) [[maybe_unused]]
                const volatile auto kept = grid.step();
        });
    }
    return seconds * 1e9 / runs / generations / (side * side);
}

template <class Fitness>
auto make_sweep(int side, int threads, std::uint64_t seed) {
    return asyncopt::sweep(Fitness{}, asyncopt::bits{64}, asyncopt::cellular{.topology = asyncopt::x_net{side, side}},
                           {.seed = seed, .threads = threads});
}

template <class Fitness>
double sweep_nanoseconds(int side, int threads) {
    return nanoseconds_of(side, [&](std::uint64_t seed) { return make_sweep<Fitness>(side, threads, seed); });
}

template <class Fitness>
void race(const std::string& name) {
    std::vector<double> ours;
    std::vector<double> plain;
    std::vector<double> theirs;
    for (unsigned round = 0; round < 21; ++round) {
        ours.push_back(sweep_nanoseconds<Fitness>(32, 1));
        plain.push_back(nanoseconds_of(32, [](std::uint64_t /*seed*/) { return plain_grid(Fitness{}, 32); }));
        const pagmo::population start(pagmo_bits<Fitness>{}, 1024, round);
        theirs.push_back(seconds_of([&] { pagmo::sga(20).evolve(start); }) * 1e9 / (20 * 1024));
    }
    print_row({name, fixed(median(ours), 2), fixed(median(plain), 2), fixed(median(theirs), 0),
               fixed(median(plain) / median(ours), 1), fixed(median(theirs) / median(ours), 0)});
}

} // namespace

void sweep_speed(const std::filesystem::path& /*results*/) {
    print_row({"32 x 32, ns each", "sweep", "plain loop", "pagmo sga", "plain / ours", "pagmo / ours"});
    race<graph_partition>("partition");
    race<count_ones>("count of ones");

    print_row({"partition, ns each", "one thread", "two threads", "speed-up", "two at once"});
    for (const int side : {32, 128, 256, 1024}) {
        std::vector<double> one;
        std::vector<double> two;
        std::vector<double> apart; // what the second core gives to a run of its own
        for (int round = 0; round < (side < 1024 ? 21 : 7); ++round) {
            one.push_back(sweep_nanoseconds<graph_partition>(side, 1));
            two.push_back(sweep_nanoseconds<graph_partition>(side, 2));
            const std::jthread other([&] { sweep_nanoseconds<graph_partition>(side, 1); });
            apart.push_back(sweep_nanoseconds<graph_partition>(side, 1) / 2);
        }
        print_row({concat(side, " x ", side), fixed(median(one), 2), fixed(median(two), 2),
                   fixed(median(one) / median(two), 2), fixed(median(one) / median(apart), 2)});
    }
}

void grid_size(const std::filesystem::path& /*results*/) {
    {
        auto grid = make_sweep<graph_partition>(1024, 0, 1);
        for (int i = 0; i < generations; ++i) grid.step();
        print_row({"1024 x 1024, process MB", fixed(resident_megabytes(), 1)});
    }
    std::vector<double> small;
    std::vector<double> large;
    for (int round = 0; round < 7; ++round) {
        small.push_back(sweep_nanoseconds<graph_partition>(32, 1));
        large.push_back(sweep_nanoseconds<graph_partition>(1024, 1));
    }
    print_row({"ns per cell, one thread", "32 x 32", "1024 x 1024", "ratio"});
    print_row({"", fixed(median(small), 2), fixed(median(large), 2), fixed(median(large) / median(small), 2)});
}

} // namespace bench
