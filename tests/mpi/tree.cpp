#include <tests/mpi/ranks.hpp>

#include <knn/distributed/kd_tree.hpp>
#include <knn/kd_tree.hpp>
#include <starling/random.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <stop_token>
#include <string>
#include <vector>

namespace {

namespace knn = starling::knn;
using shared_tree = knn::distributed_kd_tree<float, 3>;

enum class cloud : std::uint8_t { clusters, lattice, one_place, huge };
enum class holders : std::uint8_t { all, last, odd };

Eigen::MatrixXf make_cloud(cloud kind, Eigen::Index size, std::uint64_t seed) {
    starling::random_stream random(seed);
    Eigen::MatrixXf points(size, 3);
    for (auto row : points.rowwise()) {
        const double centre = std::pow(4.0, static_cast<double>(random.below(4)));
        for (float& x : row) {
            const auto step = static_cast<double>(random.below(4));
            x = static_cast<float>(std::array{centre + random.normal() / centre, step, 1.0, step * 1e38}.at(
                static_cast<std::size_t>(kind)));
        }
    }
    return points;
}

template <class Matrix>
Matrix own_rows(const Matrix& all, holders who = holders::all) {
    const auto first_of = [&](int rank) -> Eigen::Index {
        if (rank == support::ranks()) return all.rows();
        if (who == holders::last) return 0;
        return all.rows() * (who == holders::odd ? rank / 2 * 2 : rank) / support::ranks();
    };
    return all.middleRows(first_of(support::rank()), first_of(support::rank() + 1) - first_of(support::rank()));
}

/// Requests a stop when a search has computed some exact distances.
struct interrupting_metric : knn::euclidean {
    std::stop_source* source;
    int* countdown;

    template <class T>
    [[nodiscard]] T distance(const T& total) const {
        if (--*countdown == 0) source->request_stop();
        return knn::euclidean::distance(total);
    }
};

} // namespace

TEST_CASE("the distributed tree gives the single tree's answers, from equal shares") {
    const cloud kind = GENERATE(cloud::clusters, cloud::lattice, cloud::one_place, cloud::huge);
    const holders who = GENERATE(holders::all, holders::last, holders::odd);
    for (const auto& [size, k, asked] : {std::array{3000, 5, 700}, {200, 150, 12}, {3, 3, 9}, {0, 0, 4}}) {
        const Eigen::MatrixXf points = make_cloud(kind, size, 1);
        const Eigen::MatrixXf queries =
            own_rows(make_cloud(kind == cloud::one_place ? cloud::lattice : kind, asked, 2), who);
        const shared_tree tree(MPI_COMM_WORLD, own_rows(points, who));
        const auto found = tree.nearest(queries, k);
        const auto expected = knn::kd_tree<float, 3>(points, {.threads = 1}).nearest(queries, k, {.threads = 1});
        CHECK(found.indices == expected.indices);
        CHECK(found.distances == expected.distances);
        CHECK(tree.size() == size);
        CHECK(std::abs(tree.local_size() - size / support::ranks()) <= 3);
    }
}

TEST_CASE("each query is in one batch, and the batches are equal in size and small in extent") {
    const auto cube = [](std::uint64_t seed) -> starling::row_matrix<float> {
        starling::random_stream random(seed);
        return starling::row_matrix<float>::NullaryExpr(4000, 3, [&] { return static_cast<float>(random.uniform()); });
    };
    const knn::detail::rank_state<float, 3, knn::euclidean> tree(MPI_COMM_WORLD, own_rows(cube(1)), {}, {});
    const starling::row_matrix<float> queries = cube(2);
    const knn::detail::point_view<float> view{queries.data(), 4000, 3, 3, 1};
    const std::stop_token never;
    const knn::detail::call_context context("test", 1, never);
    for (const std::size_t batches : {1U, 64U, 3000U, 5000U}) {
        const knn::detail::query_schedule schedule(view, tree.domains, tree.rank_boxes, batches, context);
        Eigen::ArrayXi taken = Eigen::ArrayXi::Zero(4000);
        std::size_t largest = 0;
        double volume = 0;
        for (std::size_t batch = 0; batch < batches; ++batch) {
            std::size_t size = 0;
            for (std::size_t owner = 0; owner < tree.size(); ++owner) {
                const std::vector<Eigen::Index> rows(schedule.rows(batch, owner).begin(),
                                                     schedule.rows(batch, owner).end());
                if (rows.empty()) continue;
                size += rows.size();
                taken(rows) += 1;
                const Eigen::MatrixXf share = queries(rows, Eigen::seqN(0, 3));
                volume += (share.colwise().maxCoeff() - share.colwise().minCoeff()).prod();
            }
            largest = std::max(largest, size);
        }
        CHECK((taken == 1).all());
        CHECK(largest == (4000 + batches - 1) / batches);
        CHECK(volume < 8); // 64 batches in the order of the rows would fill the cube over 30 times
    }
}

TEST_CASE("neighbours are found around the back of a periodic box, in a dimension given at run time") {
    const Eigen::MatrixXd points = make_cloud(cloud::clusters, 900, 1).cast<double>().array().sin().abs();
    const knn::distributed_kd_tree<double, Eigen::Dynamic, knn::periodic_box> tree(MPI_COMM_WORLD, own_rows(points),
                                                                                   knn::periodic_box(1.0));
    const Eigen::MatrixXd queries = own_rows(points);
    const auto found = tree.nearest(queries, 40);
    for (Eigen::Index i = 0; i < queries.rows(); ++i) {
        const Eigen::ArrayXXd gaps = (points.rowwise() - queries.row(i)).array().abs();
        const Eigen::ArrayXd distances = gaps.min(1 - gaps).matrix().rowwise().norm();
        CHECK((distances <= found.distances(i, 39) * (1 + 1e-12)).count() == 40);
        CHECK(distances(found.indices.row(i)).isApprox(found.distances.row(i).transpose().array()));
    }
}

TEST_CASE("the distributed tree gives the single tree's answers on a sphere") {
    const holders who = GENERATE(holders::all, holders::last);
    const Eigen::MatrixXd places = 90 * make_cloud(cloud::clusters, 900, 1).leftCols(2).cast<double>().array().sin();
    const knn::great_circle earth{.radius = 6371};
    using sphere_tree = knn::distributed_kd_tree<double, 2, knn::great_circle>;
    const sphere_tree tree(MPI_COMM_WORLD, own_rows(places, who), earth);
    const Eigen::MatrixXd queries = -own_rows(places);
    const auto found = tree.nearest(queries, 40);
    const auto expected = knn::kd_tree(places, earth, {.threads = 1}).nearest(queries, 40, {.threads = 1});
    CHECK((found.indices == expected.indices && found.distances == expected.distances && tree.dimension() == 2));
    CHECK(sphere_tree(MPI_COMM_WORLD, Eigen::MatrixXd()).nearest(Eigen::MatrixXd(), 0).size() == 0);

    Eigen::MatrixXd beyond_pole = places;
    if (support::is_last()) beyond_pole(4, 1) = 91;
    CHECK(has(error_of([&] { sphere_tree(MPI_COMM_WORLD, beyond_pole); }), "row 4, column 1 of the points is 91"));
    CHECK(has(error_of([&] { static_cast<void>(tree.nearest(beyond_pole, 1)); }), "of the queries is 91"));
}

TEST_CASE("labels and values come from the ranks that gave the points") {
    const Eigen::MatrixXf points = make_cloud(cloud::clusters, 500, 1);
    const Eigen::VectorXi labels = (points.col(1) * 50).cast<int>().unaryExpr([](int x) { return x % 3; });
    const shared_tree tree(MPI_COMM_WORLD, own_rows(points, holders::odd));
    const auto found = tree.nearest(own_rows(make_cloud(cloud::clusters, 90, 2)), 7);
    CHECK(tree.classify(found, own_rows(labels, holders::odd), knn::weighting::distance) ==
          knn::classify(found, labels, knn::weighting::distance));
    CHECK(tree.regress(found, own_rows(points, holders::odd)) == knn::regress(found, points));
    CHECK(has(error_of([&] { static_cast<void>(tree.classify(found, Eigen::VectorXi(501))); }), "501 rows were given"));
}

TEST_CASE("bad input on one rank is an error on all, and the tree goes on working") {
    const Eigen::MatrixXf good = make_cloud(cloud::clusters, 10, 1);
    Eigen::MatrixXf with_nan = good;
    if (support::is_last()) with_nan(4, 1) = std::nanf("");
    const Eigen::MatrixXf narrow = good.leftCols(support::is_last() ? 2 : 3);
    const std::string last = "rank " + std::to_string(support::ranks() - 1) + ": knn::";
    CHECK(has(error_of([&] { shared_tree(MPI_COMM_WORLD, with_nan); }), last + "distributed_kd_tree: row 4, column 1"));
    CHECK(has(error_of([&] { shared_tree(MPI_COMM_WORLD, narrow); }),
              last + "distributed_kd_tree: the points have 2 columns"));
    CHECK(has(error_of([&] { shared_tree(MPI_COMM_WORLD, good, {.skip_missing = true}); }), "not offer skip_missing"));
    const shared_tree tree(MPI_COMM_WORLD, good);
    const auto refusal = [&](const Eigen::MatrixXf& queries, int k) {
        return error_of([&] { static_cast<void>(tree.nearest(queries, k)); });
    };
    CHECK(has(refusal(with_nan, 1), last + "nearest: row 4, column 1"));
    CHECK(has(refusal(narrow, 1), last + "nearest: the queries have 2 columns"));
    CHECK(has(refusal(good, 1000), "k = 1000, but there are only"));
    if (support::ranks() > 1) CHECK(has(refusal(good, support::is_last() ? 2 : 1), "another rank has 2"));
    CHECK(tree.nearest(good, 1).distances.isZero());
}

TEST_CASE("a stop on one rank ends the call on all, and the tree goes on working") {
    const Eigen::MatrixXf points = own_rows(make_cloud(cloud::clusters, 3000, 1));
    const auto stopped = [](const auto& call) { return error_of<starling::stopped_error>(call); };
    const std::string last = "rank " + std::to_string(support::ranks() - 1) + ": knn::";
    std::stop_source source;
    int countdown = support::is_last() ? 200 : 0;
    const knn::distributed_kd_tree<float, 3, interrupting_metric> tree(MPI_COMM_WORLD, points,
                                                                       interrupting_metric{{}, &source, &countdown});
    const std::stop_token stop = source.get_token();
    CHECK(has(stopped([&] { return tree.nearest(points, 5, {.stop = stop}); }), last + "nearest: stopped"));
    if (support::is_last()) CHECK(countdown > -50); // the rest of one packet
    CHECK(
        has(stopped([&] { shared_tree(MPI_COMM_WORLD, points, {.stop = stop}); }), last + "distributed_kd_tree: stop"));

    const auto found = tree.nearest(points, 5);
    CHECK(found.indices == shared_tree(MPI_COMM_WORLD, points).nearest(points, 5).indices);
    CHECK(has(stopped([&] { return tree.regress(found, points, knn::weighting::uniform, {stop}); }), last + "regress"));
}
