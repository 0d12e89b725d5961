// The distributed tree and the MPI executor. Start it with mpirun, and name the benchmark.

#include "../measure.hpp"

#include <asyncopt/functions/rastrigin.hpp>
#include <asyncopt/mpi.hpp>
#include <knn/distributed/kd_tree.hpp>
#include <knn/kd_tree.hpp>
#include <starling/random.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <thread>
#include <vector>

namespace bench {
namespace {

namespace asyncopt = starling::asyncopt;
namespace knn = starling::knn;
namespace mpi = starling::detail::mpi;
using cloud = starling::row_matrix<float>;

constexpr Eigen::Index cloud_size = 4'000'000;

/// 200 Gaussian clusters of unequal widths and weights in the unit cube, in random order.
cloud clusters(Eigen::Index size, std::uint64_t seed) {
    starling::random_stream random(seed);
    cloud points(size, 3);
    for (auto point : points.rowwise()) {
        starling::random_stream cluster(static_cast<std::uint64_t>(200 * std::pow(random.uniform(), 2)));
        const double width = std::pow(10, cluster.uniform(-3, -1.3));
        for (float& x : point) x = static_cast<float>(cluster.uniform() + width * random.normal());
    }
    return points;
}

cloud share_of(const cloud& all, const mpi::communicator& ranks) {
    const Eigen::Index first = all.rows() * ranks.rank() / ranks.size();
    return all.middleRows(first, all.rows() * (ranks.rank() + 1) / ranks.size() - first);
}

/// Leaves its core to the ranks that still work.
void sleep_until_all_arrive(const mpi::communicator& ranks) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(ranks.get(), &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void speed(const mpi::communicator& world) {
    const cloud points = clusters(cloud_size, 1);
    const cloud queries = clusters(cloud_size, 2);
    const cloud own_queries = share_of(queries, world);
    const knn::distributed_kd_tree<float, 3> alone(MPI_COMM_SELF, points);
    const knn::kd_tree<float, 3> plain(points, {.threads = 1});
    const knn::distributed_kd_tree<float, 3> shared(world.get(), share_of(points, world));
    if (world.rank() == 0)
        print_row({"4M queries, seconds", "kd_tree", "one rank", concat(world.size(), " ranks"), "speed-up"});
    for (const int k : {5, 32}) {
        std::vector<double> single;
        std::vector<double> one;
        std::vector<double> all;
        for (int round = 0; round < 5; ++round) {
            if (world.rank() == 0) {
                single.push_back(seconds_of([&] { static_cast<void>(plain.nearest(queries, k, {.threads = 1})); }));
                one.push_back(seconds_of([&] { static_cast<void>(alone.nearest(queries, k)); }));
            }
            sleep_until_all_arrive(world);
            all.push_back(
                mpi::reduced(world, seconds_of([&] { static_cast<void>(shared.nearest(own_queries, k)); }), MPI_MAX));
        }
        if (world.rank() == 0)
            print_row({concat("k = ", k), fixed(median(single), 2), fixed(median(one), 2), fixed(median(all), 2),
                       fixed(median(one) / median(all), 2)});
    }
}

void traffic(const mpi::communicator& world) {
    if (world.rank() == 0) print_row({"k = 5", "most / mean", "bytes each", "visits each"});
    for (int count = 2; count <= world.size(); count *= 2) {
        const mpi::communicator ranks("traffic", world.get(), world.rank() < count ? 0 : 1);
        if (world.rank() < count) {
            const auto seed = static_cast<std::uint64_t>(ranks.rank());
            const knn::detail::rank_state<float, 3, knn::euclidean> tree(
                ranks.get(), clusters(cloud_size / count, 2 * seed), {}, {});
            knn::neighbors<float> found;
            const auto sent = knn::detail::search_ranks(tree, clusters(1'000'000 / count, 2 * seed + 1), 5, {}, found);
            const auto each = [&](std::size_t own) {
                return mpi::reduced(ranks, static_cast<double>(own), MPI_SUM) / 1e6;
            };
            const double most = mpi::reduced(ranks, static_cast<double>(tree.searcher().store().size), MPI_MAX);
            const std::vector row{concat(count, " ranks"), fixed(most * count / cloud_size, 4),
                                  fixed(each(sent.bytes), 1), fixed(each(sent.forwards), 4)};
            if (ranks.rank() == 0) print_row(row);
        }
        sleep_until_all_arrive(world);
    }
}

/// Over the whole call of `minimize`, with the default updater.
void busy(const mpi::communicator& world) {
    using asyncopt::functions::rastrigin;
    double working = 0;
    const auto fitness = [&](asyncopt::point x, const asyncopt::context& job) {
        const std::chrono::duration<double> time(0.01 *
                                                 std::exp(0.5 * starling::random_stream(job.seed).normal() - 0.125));
        working += seconds_of([&] { std::this_thread::sleep_for(time); });
        return rastrigin{}(x);
    };
    MPI_Barrier(world.get());
    const double whole = seconds_of([&] {
        asyncopt::minimize(asyncopt::on_ranks(fitness), rastrigin::space(10),
                           {.max_evaluations = 1000 * std::int64_t{world.size() - 1}});
    });
    const double share =
        mpi::reduced(world, working, MPI_SUM) / mpi::reduced(world, whole, MPI_MAX) / (world.size() - 1);
    if (world.rank() == 0) print_row({concat(world.size() - 1, " workers, busy"), concat(fixed(100 * share, 1), "%")});
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    const starling::detail::mpi::communicator world("bench_ranks", MPI_COMM_WORLD);
    const std::string_view name = argv[argc - 1];
    if (name == "speed") bench::speed(world);
    if (name == "traffic") bench::traffic(world);
    if (name == "busy") bench::busy(world);
    MPI_Finalize();
    return 0;
}
