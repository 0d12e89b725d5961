#include <tests/graphml/support.hpp>

#include <starling/support/memory.hpp>

#include <numbers>

TEST_CASE("with every point a landmark, nystrom is the dense decomposition") {
    for (const int size : {7, 64, 131}) {
        const support::blobs b(size, 3, 0.3, static_cast<std::uint64_t>(size));
        const Eigen::MatrixXd x = b.points.cast<double>();
        const Eigen::MatrixXd squares = support::squared_distances(x);
        CHECK(support::eigen_error((-squares / 0.8).array().exp(), graphml::nystrom(x, graphml::gaussian{0.8}), 7) <
              1e-4);

        const graphml::nystrom by_cosine(b.points);
        const Eigen::MatrixXd angles = support::squared_distances(x.rowwise().normalized());
        CHECK(support::eigen_error((-angles / by_cosine.width()).array().exp(), by_cosine, 7) < 1e-4);

        const auto cauchy = [](graphml::point p, graphml::point q) { return 5 / (1 + (p - q).squaredNorm()); };
        const graphml::nystrom own(b.points, cauchy, graphml::uniform_landmarks{});
        CHECK(support::eigen_error((1 + squares.array()).inverse(), own, 7) < 1e-4);
    }
}

TEST_CASE("few landmarks come close to the dense decomposition") {
    const support::blobs b(400, 3, 0.2, 2, 3);
    const graphml::nystrom basis(b.points, graphml::gaussian{1}, {.landmarks = 60});
    CHECK(support::eigen_error((-support::squared_distances(b.points.cast<double>())).array().exp(), basis, 6) < 1e-3);
    const Eigen::MatrixXd phi = basis.eigenvectors().cast<double>();
    CHECK(phi.transpose().lazyProduct(phi).eval().isIdentity(1e-3));
    CHECK(basis.extend(b.points.topRows(9)).eigenvectors().isApprox(basis.eigenvectors().topRows(9)));
}

TEST_CASE("k-means moves the landmarks to the means, and a policy's own are the ones used") {
    const support::floats sample{{0}, {10}, {2}, {14}};
    CHECK(graphml::kmeans_landmarks{}(sample, 2, 1) == Eigen::Vector2f(1, 12));
    CHECK(graphml::kmeans_landmarks{.steps = 0}(sample, 2, 1) == Eigen::Vector2f(0, 10));
    CHECK(graphml::uniform_landmarks{}(sample, 2, 1) == Eigen::Vector2f(0, 10));
    const auto three = [](const support::floats& points, Eigen::Index, int) -> support::floats {
        return points.topRows(3);
    };
    CHECK(graphml::nystrom(support::blobs(99, 3, 0.3).points, graphml::cosine{}, three).eigenvalues().size() == 3);
}

TEST_CASE("knn_graph is the dense decomposition of its graph") {
    for (const int size : {15, 300}) {
        const support::blobs b(size, 3, 0.4, 3);
        for (const double width : {0.0, 0.7}) {
            const graphml::knn_graph graph(b.points, graphml::gaussian{width}, {.neighbors = 6, .eigenvectors = 12});
            CHECK(graph.converged());
            CHECK(support::eigen_error(support::neighbor_weights(b.points.cast<double>(), 6, width), graph, 12) < 1e-3);
        }
    }
}

TEST_CASE("lowest_eigenpairs finds every copy of the eigenvalues of three equal rings") {
    constexpr int ring = 100;
    Eigen::SparseMatrix<double, Eigen::RowMajor> matrix(300, 300);
    for (int i = 0; i < 3 * ring; ++i) {
        const int next = i / ring * ring + (i + 1) % ring;
        matrix.coeffRef(i, i) = 2;
        matrix.coeffRef(i, next) = -1;
        matrix.coeffRef(next, i) = -1;
    }
    const auto pairs = graphml::lowest_eigenpairs(matrix, {.count = 15, .tolerance = 1e-8});
    CHECK(pairs.converged);
    CHECK(std::abs(pairs.values[14] - (2 - 2 * std::cos(4 * std::numbers::pi / ring))) < 1e-12);
    CHECK(support::eigen_error(Eigen::MatrixXd(matrix), pairs.values, pairs.vectors, 15) < 1e-9);
    CHECK_FALSE(graphml::lowest_eigenpairs(matrix, {.count = 15, .max_products = 2}).converged);
    CHECK(has(error_of([&] { return graphml::lowest_eigenpairs(matrix, {.upper_bound = 1}); }), "between 0 and 1"));
    matrix.coeffRef(0, 1) = 0;
    CHECK(has(error_of([&] { return graphml::lowest_eigenpairs(matrix); }), "not symmetric at row 0, column 1"));
}

TEST_CASE("a basis does not depend on the units, the offset or the layout of its features") {
    const support::blobs b(300, 3, 0.3);
    const auto values_of = [](const Eigen::MatrixXd& x, const auto& kernel) -> Eigen::VectorXd {
        return graphml::nystrom(x, kernel, {.landmarks = 20}).eigenvalues();
    };
    const Eigen::MatrixXd x = b.points.cast<double>();
    const Eigen::VectorXd by_angle = graphml::nystrom(b.points, {.landmarks = 20}).eigenvalues();
    for (const double unit : {1e-200, 1e-20, 1.0, 1e30, 1e200}) {
        CAPTURE(unit);
        CHECK(values_of(x * unit, graphml::cosine{}).isApprox(by_angle, 1e-3));
        CHECK(
            values_of((x.array() + 1e7) * unit, graphml::gaussian{}).isApprox(values_of(x, graphml::gaussian{}), 1e-3));
    }
}

TEST_CASE("a basis names what is wrong with its input") {
    const support::floats x = support::blobs(30, 2, 0.3).points;
    const auto nystrom_error = [](const support::floats& points, graphml::nystrom_options options = {}) {
        return error_of([&] { return graphml::nystrom(points, options); });
    };
    CHECK(has(nystrom_error(x.topRows(0)), "no points"));
    CHECK(has(nystrom_error(x.leftCols(0)), "0 columns"));
    CHECK(has(nystrom_error(x * 0), "none of the 30 points has data"));
    CHECK(has(nystrom_error(x, {.landmarks = 0}), "landmarks = 0"));
    CHECK(has(error_of([&] { return graphml::nystrom(x, graphml::gaussian{1e-9}); }), "too narrow"));
    CHECK(has(error_of([&] { return graphml::nystrom(x).extend(x.leftCols(2)); }), "2 columns, but the basis had 5"));
    CHECK(has(error_of([&] { return graphml::knn_graph(x.topRows(1)); }), "a graph needs 2"));
    const auto kernel_error = [&](const std::function<double(graphml::point, graphml::point)>& kernel) {
        return error_of([&] { return graphml::nystrom(x, kernel); });
    };
    CHECK(has(kernel_error([](const auto&, const auto&) { return std::nan(""); }), "the kernel gave nan"));
    CHECK(has(kernel_error([](const auto& p, const auto&) { return p[0]; }), "symmetric"));
    CHECK(has(kernel_error([](const auto& p, const auto& q) { return 1 + (p - q).norm(); }), "positive semi-definite"));
}

TEST_CASE("a basis that cannot fit in memory is refused before its landmarks are chosen") {
    const auto rows = static_cast<Eigen::Index>(starling::support::memory_limit() / 10'000);
    const auto never = [](const support::floats&, Eigen::Index, int) -> support::floats {
        throw std::invalid_argument("too late");
    };
    const Eigen::VectorXf x = Eigen::VectorXf::LinSpaced(rows, 1, 2);
    CHECK(has(error_of([&] { return graphml::nystrom(x, graphml::gaussian{}, never, {.landmarks = 5000}); }), "GB"));
}
