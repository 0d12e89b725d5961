// Cells and islands behind ask and tell.

#include <tests/support/optimization.hpp>
#include <tests/support/unreliable_pool.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <tuple>
#include <vector>

namespace {

using bit_fitness = std::function<double(const asyncopt::bit_string&, const asyncopt::context&)>;

double ones_in(const asyncopt::bit_string& x, const asyncopt::context& /*job*/) {
    return x.count();
}

auto minimize_bits(int size, const asyncopt::cellular<>& grid, asyncopt::options options,
                   const bit_fitness& f = ones_in) {
    options.threads = 1;
    return asyncopt::minimize(f, asyncopt::bits{size}, grid, options);
}

/// Proposes its island's number, and logs the values that it adopts.
struct adoption_log {
    std::shared_ptr<std::vector<std::multiset<double>>> arrivals =
        std::make_shared<std::vector<std::multiset<double>>>();

    struct state {
        std::shared_ptr<std::vector<std::multiset<double>>> arrivals;
        std::size_t number;
        void ask(Eigen::VectorXd& x, starling::random_stream& /*random*/) const { x[0] = static_cast<double>(number); }
        static void tell(const Eigen::VectorXd& /*x*/, asyncopt::score /*result*/) {}
        void adopt(const Eigen::VectorXd& /*x*/, asyncopt::score result) const {
            arrivals->at(number).insert(result.value);
        }
    };

    [[nodiscard]] state start(const asyncopt::region& /*region*/, const asyncopt::run_plan& /*plan*/) const {
        arrivals->emplace_back();
        return {arrivals, arrivals->size() - 1};
    }
};

} // namespace

TEST_CASE("the default grid solves the partition problem, with dead cells too") {
    const auto found =
        minimize_bits(64, {.dead = {GENERATE(0.0, 0.1)}}, {.max_evaluations = 1'024'000, .target = 0},
                      [](const auto& x, const auto&) { return asyncopt::functions::graph_partition{}(x); });
    CHECK(found.value == 0);
}

TEST_CASE("bits have a default updater, and any size works") {
    const int size = GENERATE(1, 63, 65);
    const bit_fitness f = ones_in;
    CHECK(asyncopt::minimize(f, asyncopt::bits{size}, {.threads = 1}).x == asyncopt::bit_string(size));
    CHECK(minimize_bits(10'000, {asyncopt::x_net{3, 3}}, {.max_evaluations = 2000}).value < 4700);
    CHECK(minimize_bits(size, {asyncopt::x_net{1, 1}}, {}).value == 0);
    CHECK(minimize_bits(size, {}, {.max_evaluations = 5}).evaluations == (size == 1 ? 3 : 5));
}

TEST_CASE("cells are served in turn, the dead never, and a job says where it is") {
    asyncopt::search search(asyncopt::bits{8},
                            asyncopt::cellular{.topology = asyncopt::x_net{2, 2}, .dead = {.cells = {1}}});
    for (int turn = 0; turn < 9; ++turn) {
        const auto job = search.ask();
        CHECK(job.site.cell == std::array{0, 2, 3}.at(static_cast<std::size_t>(turn % 3)));
        CHECK(job.site.generation == turn / 3);
        search.tell(job.id, -turn);
        CHECK(present(search.member(job.site.cell)).x == job.x);
    }
    CHECK(!search.member(1));
    CHECK(has(error_of([&] { search.suggest(asyncopt::bit_string(9)); }), "has 9 bits but the space has 8"));
}

TEST_CASE("a lazy population needs fewer evaluations") {
    const auto cost = [](bool lazy) {
        return minimize_bits(64, {.topology = {6, 6}, .lazy = lazy}, {.target = 0}).evaluations;
    };
    CHECK(cost(true) < cost(false));
}

TEST_CASE("a refreshed population follows an environment that turns round") {
    const auto ones_at_the_end = [](std::int64_t refresh) {
        asyncopt::search search(asyncopt::bits{16},
                                asyncopt::cellular{.topology = asyncopt::x_net{5, 5}, .refresh = refresh});
        for (int turn = 0; turn < 25 * 300; ++turn) {
            const auto job = search.ask();
            search.tell(job.id, job.site.generation < 100 ? job.x.count() : 100 - job.x.count());
        }
        return present(search.member(0)).x.count();
    };
    CHECK(ones_at_the_end(0) == 0);
    CHECK(ones_at_the_end(3) == 16);
}

TEST_CASE("a cellular run resumes from its journal as if unbroken") {
    const support::scratch_folder folder;
    const asyncopt::cellular grid{.topology = asyncopt::x_net{4, 4}, .lazy = true};
    minimize_bits(70, grid, {.max_evaluations = 100, .journal = {folder.path / "run.csv"}});
    const auto resumed = minimize_bits(70, grid, {.max_evaluations = 300, .journal = {folder.path / "run.csv"}});
    CHECK(resumed.resumed == 100);
    CHECK(resumed.x == minimize_bits(70, grid, {.max_evaluations = 300}).x);
}

TEST_CASE("islands of cells reach a true optimum among liars") {
    asyncopt::search search(asyncopt::bits{64}, asyncopt::islands{asyncopt::panmictic{.population = 20}},
                            asyncopt::optimistic{}, {.max_evaluations = 100'000, .target = 0});
    asyncopt::simulator{.workers = 30, .loss = 0.1, .liars = {{.count = 3}}}.run(
        search, [](const auto& job, asyncopt::worker_id) { return job.x.count(); });
    CHECK(present(search.best()).x.count() == 0);
    CHECK(search.audit().shut_out == 3);
    CHECK((asyncopt::diversity(search) > 0 && search.member(159)));
}

TEST_CASE("islands of different updaters search a box") {
    const asyncopt::islands mixed{
        std::tuple(asyncopt::cellular{asyncopt::x_net{5, 5}}, asyncopt::differential_evolution{}), asyncopt::ring{4}};
    asyncopt::search search(asyncopt::box(4, -5, 5), mixed, {.max_evaluations = 50'000, .target = 1e-8});
    support::run_unreliably(search, bowl, 20, 0.1);
    CHECK(search.reason() == asyncopt::stop_reason::target);
}

TEST_CASE("an island sends its best to its neighbours, on its schedule") {
    const adoption_log updater;
    const asyncopt::islands chain{.updater = updater,
                                  .topology = asyncopt::graph{{1, 1}, {}, {0}},
                                  .interval = [](std::int64_t migrations) { return 3 + migrations; },
                                  .migrants = 2};
    asyncopt::search search(asyncopt::box(1, 0, 9), chain);
    for (int turn = 0; turn < 3 * 8; ++turn) {
        const auto job = search.ask();
        REQUIRE(job.site.cell == job.x[0]);
        search.tell(job.id, turn);
    }
    CHECK(*updater.arrivals == std::vector<std::multiset<double>>{{2, 5, 11, 14}, {0, 3, 9, 12}, {}});
}

TEST_CASE("a population refuses settings that cannot work") {
    const auto refusal = [](const asyncopt::cellular<>& grid) { return error_of([&] { minimize_bits(8, grid, {}); }); };
    CHECK(has(refusal({.crossover_rate = 1.5}), "crossover_rate = 1.5"));
    CHECK(has(refusal({.selection = {0}}), "steps = 0"));
    CHECK(has(refusal({.dead = {.share = -0.1}}), "dead.share = -0.1"));
    CHECK(has(refusal({.dead = {.cells = {1024}}}), "dead.cells = 1024"));
    CHECK(has(refusal({.dead = {.share = 1}}), "all 1024 cells are dead"));
    CHECK(has(error_of([] { asyncopt::bit_flip{2}.check(); }), "rate = 2"));
    CHECK(has(error_of([] { asyncopt::bits{0}; }), "size = 0"));
    CHECK(
        has(error_of([] { minimize_bits(10'000'000, {asyncopt::x_net{1024, 1024}}, {}); }), "over the limit of 8 GB"));
}
