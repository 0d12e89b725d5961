#include <asyncopt/asyncopt.hpp>

#ifdef STARLING_TEST_MPI
#include <asyncopt/mpi.hpp>
#endif

#include <memory>
#include <string>

namespace mistakes {

namespace asyncopt = starling::asyncopt;

struct nothing {};

struct without_tell {
    struct state {
        void ask(Eigen::VectorXd& /*x*/, starling::random_stream& /*random*/) {}
    };
    static state start(const asyncopt::region& /*region*/, const asyncopt::run_plan& /*plan*/) { return {}; }
};

struct mutable_ready {
    struct state {
        int calls = 0;
        void ask(Eigen::VectorXd& /*x*/, starling::random_stream& /*random*/) {}
        void tell(const Eigen::VectorXd& /*x*/, asyncopt::score /*result*/) {}
        bool ready() { return ++calls > 1; }
    };
    static state start(const asyncopt::region& /*region*/, const asyncopt::run_plan& /*plan*/) { return {}; }
};

struct without_write {
    using genome_type = int;
    static int sample(starling::random_stream& /*random*/) { return 0; }
};

/// A template is instantiated once for each type, and so each mistake has a type of its own.
template <int Case>
struct empty {};

struct without_degree {
    static int size() { return 2; }
};

template <int Case>
struct without_neighbor : without_degree {
    static int degree(int /*cell*/) { return 1; }
};

struct move_only : asyncopt::ring {
    move_only() : ring(2) {}
    std::unique_ptr<int> owned;
};

void make([[maybe_unused]] const asyncopt::box& space) {
#ifdef MISTAKES
    const auto cost = [](const auto&) { return 1.0; };
    // says: asyncopt: the updater has no .start
    asyncopt::minimize(cost, space, nothing{});
    // says: asyncopt: the updater.s state has no .tell
    const asyncopt::search one(space, without_tell{}, 1);
    // says: asyncopt: the updater.s .ready.*must be const
    const asyncopt::search another(space, mutable_ready{}, 1);
    // says: asyncopt: the fitness cannot be called
    asyncopt::minimize([](const std::string&) { return 1.0; }, space);
    // says: asyncopt: a fitness must return
    asyncopt::minimize([](asyncopt::point) { return std::string(); }, space);
    // says: asyncopt: a space needs
    asyncopt::minimize(cost, without_write{}, asyncopt::cellular{});
    // says: asyncopt: a validator is
    asyncopt::minimize(cost, space, asyncopt::portfolio{}, nothing{});
    // says: asyncopt: an observer must take
    asyncopt::minimize(cost, space, asyncopt::options{}, [](int) {});
#endif
}

void make_populations([[maybe_unused]] const asyncopt::box& space) {
#ifdef MISTAKES
    using namespace asyncopt;
    const functions::sphere cost;
    const functions::graph_partition cut;
    // says: asyncopt: the topology has no .int size
    minimize(cost, space, cellular{.topology = 32});
    // says: asyncopt: the topology has no .int degree
    search(space, cellular<without_degree>{}).ask();
    // says: asyncopt: the topology must be copyable
    sweep(cut, bits{64}, cellular{.topology = move_only{}}).run();
    // says: asyncopt: the topology has no .int neighbor
    search(space, islands{.updater = shade{}, .topology = without_neighbor<0>{}}).ask();
    // says: asyncopt: the topology has no .int size
    search(space, islands<shade, empty<0>>{}).ask();
    // says: asyncopt: the topology has no .int neighbor
    sweep(cut, bits{64}, cellular{.topology = without_neighbor<1>{}}).run();
    // says: asyncopt: a sweep runs a .cellular
    sweep(cut, bits{64}, torus{4, 4}).run();
    // says: asyncopt: the topology has no .int size
    hamming_map(sweep(cut, bits{64}, cellular{}), empty<1>{});
#ifdef STARLING_TEST_MPI
    // with MPI says: asyncopt: the topology has no .int size
    on_islands(cost, empty<2>{});
#endif
    // says: asyncopt: the recombination has no .operator
    search(space, genetic_search{.recombination = two_point{}}).ask();
    // says: asyncopt: the recombination has no .operator
    search(space, genetic_search<empty<3>>{}).ask();
    // says: asyncopt: the recombination must return
    search(space, genetic_search{.recombination = [](points, starling::random_stream&) {}}).ask();
    // says: asyncopt: the selection has no
    search(space, panmictic{.selection = if_better{}}).ask();
    // says: asyncopt: the replacement has no
    search(space, cellular{.replacement = local_tournament{}}).ask();
    // says: asyncopt: this space needs a crossover
    sweep(cut, bits{64}, cellular{.crossover = blend{}}).run();
    // says: asyncopt: this space needs a mutation
    minimize(cost, space, cellular{.mutation = bit_flip{}});
#endif
}

} // namespace mistakes
