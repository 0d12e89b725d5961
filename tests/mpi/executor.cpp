#include <tests/mpi/ranks.hpp>
#include <tests/mpi/squares.hpp>

#include <asyncopt/mpi.hpp>
#include <asyncopt/topologies/ring.hpp>
#include <asyncopt/updaters/differential_evolution.hpp>

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <thread>

namespace {

namespace asyncopt = starling::asyncopt;
using ranked_fitness = std::function<asyncopt::outcome(asyncopt::point)>;

double basin(asyncopt::point x) {
    return (x.array() - 1).square().sum();
}

template <class Where, class Validator = asyncopt::no_validator>
auto minimize_on(const Where& where, const asyncopt::options& options, Eigen::Index dimension = 3,
                 Validator validator = {}) {
    return asyncopt::minimize(where, asyncopt::box(dimension, -5, 5),
                              asyncopt::differential_evolution{.population = 20}, validator, options);
}

auto on_ranks(const ranked_fitness& f) {
    return asyncopt::on_ranks(f);
}

} // namespace

TEST_CASE("ranks share a search, and each gets its result") {
    std::int64_t calls = 0;
    const Eigen::Index dimension = GENERATE(3, 400); // a long job goes in pieces
    const auto found = minimize_on(on_ranks([&](asyncopt::point x) -> asyncopt::outcome {
                                       if (++calls, x[0] < -3) throw std::runtime_error("too far, \"right\"");
                                       return basin(x);
                                   }),
                                   {.max_evaluations = 400}, dimension);
    CHECK(support::summed(calls) == 400);
    CHECK(found.evaluations == 400);
    CHECK(found.value == basin(found.x));
    CHECK(found.first_failure == "the fitness threw: too far, \"right\"");
}

TEST_CASE("a broken rank costs no budget, and does not hold up the end") {
    if (support::ranks() < 3) return;
    const auto found = minimize_on(on_ranks([](asyncopt::point x) {
                                       if (support::is_last()) throw std::runtime_error("no data file");
                                       std::this_thread::sleep_for(std::chrono::milliseconds(5));
                                       return basin(x);
                                   }),
                                   {.max_evaluations = 60});
    CHECK((found.evaluations == 60 && found.failures == 0 && found.excused > 0 && found.confirmed));
}

TEST_CASE("a rank with another model is an error on all") {
    if (support::ranks() < 3) return;
    const ranked_fitness f = [](asyncopt::point x) { return basin(x) - (support::is_last() ? 300 : 0); };
    const std::string last = "rank " + std::to_string(support::ranks() - 1) + " gave -";
    CHECK(has(error_of<starling::error>([&] { minimize_on(on_ranks(f), {.max_evaluations = 100'000}); }), last));
    CHECK(has(error_of<asyncopt::fitness_error>([&] {
                  minimize_on(asyncopt::on_islands(f, asyncopt::ring{support::ranks()}), {.max_evaluations = 700});
              }),
              last));
}

TEST_CASE("a source with jobs of its own kind runs on ranks") {
    support::squares source;
    asyncopt::mpi_executor{}.run(
        source, [](const support::squares::job_type& job, asyncopt::worker_id) { return job.id * job.id; });
    CHECK(source.has_each_once() == (support::rank() == 0));
}

TEST_CASE("a lying rank is shut out, and a pool too small for the quorum is an error on all") {
    const auto run = [] {
        return minimize_on(on_ranks([](asyncopt::point x) { return support::rank() == 2 ? -1 : basin(x); }),
                           {.max_evaluations = 100'000, .target = 1e-6}, 3, asyncopt::optimistic{});
    };
    if (support::ranks() < 3) CHECK(has(error_of(run), "quorum = 2 needs as many workers"));
    if (support::ranks() == 3) CHECK(has(error_of<asyncopt::fitness_error>(run), "no quorum"));
    if (support::ranks() <= 3) return;
    const auto found = run();
    CHECK((found.value <= 1e-6 && found.value == basin(found.x)));
    CHECK(found.audit.wrong > 0);
}

TEST_CASE("a run on ranks resumes from rank 0's journal") {
    const support::scratch_folder folder;
    minimize_on(on_ranks(basin), {.max_evaluations = 50, .journal = {folder.path / "run.csv"}});
    CHECK(minimize_on(on_ranks(basin), {.max_evaluations = 80, .journal = {folder.path / "run.csv"}}).resumed == 50);
    CHECK(std::filesystem::exists(folder.path / "run.csv") == (support::rank() == 0));
    CHECK(has(error_of<starling::file_error>([&] { minimize_on(on_ranks(basin), {.journal = {folder.path}}); }),
              "journal"));
}

TEST_CASE("one rank's other space or bad options are an error on all") {
    CHECK(has(error_of([] { minimize_on(on_ranks(basin), {.max_evaluations = support::is_last() ? -1 : 10}); }),
              "max_evaluations = -1"));
    if (support::ranks() > 1)
        CHECK(has(error_of([] { minimize_on(on_ranks(basin), {}, support::is_last() ? 4 : 3); }), "but rank 0's is"));
}

TEST_CASE("a group of ranks shares each evaluation") {
    bool broken = false;
    const auto in_parts = [&](MPI_Comm group) -> ranked_fitness {
        if (broken && support::is_last()) throw starling::file_error("no data");
        return [group](asyncopt::point x) {
            int member = 0;
            MPI_Comm_rank(group, &member);
            double sum = basin(x.segment(member, 1));
            MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, group);
            return member == 2 && x[0] > 3 ? asyncopt::failure("the last part") : sum;
        };
    };
    const auto run = [&] { return minimize_on(asyncopt::on_groups(in_parts, 3), {.max_evaluations = 200}); };
    if (support::ranks() != 7) {
        CHECK(has(error_of(run), "are not one to coordinate and groups of 3"));
        return;
    }
    const auto found = run();
    CHECK(std::abs(found.value - basin(found.x)) < 1e-12);
    CHECK(found.first_failure == "the last part");
    broken = true;
    CHECK(has(error_of<starling::file_error>(run), "no data"));
}

TEST_CASE("islands on ranks share the budget, and a good point spreads") {
    std::atomic<std::int64_t> calls = 0;
    const Eigen::Vector3d needle(0.25, 0.5, 0.75);
    const ranked_fitness f = [&](asyncopt::point x) {
        ++calls;
        return x == needle ? -1 : basin(x);
    };
    const asyncopt::ring circle{support::ranks()};
    asyncopt::options options{.max_evaluations = 1001};
    if (support::is_last()) options.starts = {needle};
    const auto found = minimize_on(asyncopt::on_islands(f, circle, 5), options);
    CHECK(found.x == needle);
    CHECK((found.evaluations == 1001 && support::summed(calls) == 1001));

    // The run goes on until rank 0 has had the needle from the last rank.
    std::stop_source stop;
    options.max_evaluations = 1'000'000'000;
    options.stop = stop.get_token();
    const ranked_fitness until_it_arrives = [&](asyncopt::point x) {
        if (x == needle && support::rank() == 0) stop.request_stop();
        return f(x);
    };
    CHECK(minimize_on(asyncopt::on_islands(until_it_arrives, circle, 5), options).x == needle);
    options = {.max_evaluations = 1'000'000'000, .target = -1, .starts = options.starts};
    CHECK(minimize_on(asyncopt::on_islands(f, circle, 5), options).reason == asyncopt::stop_reason::target);
    CHECK(has(error_of([&] { minimize_on(asyncopt::on_islands(f, asyncopt::ring{99}), {}); }), "99 cells for"));
    if (support::ranks() == 1) return;
    CHECK(has(error_of([&] { minimize_on(asyncopt::on_islands(f, circle), {}, support::is_last() ? 4 : 3); }),
              "but rank 0's is"));
}
