#include <tests/graphml/support.hpp>

TEST_CASE("bands are picked and standardised around rows with no data") {
    const support::floats x{{1, 5, 9}, {0, 0, 0}, {3, 5, 7}, {100, std::nanf(""), 0}};
    CHECK(graphml::select_bands(x, {2, 0}).row(2) == Eigen::RowVector2f(7, 3));
    CHECK(has(error_of([&] { return graphml::select_bands(x, {3}); }), "band = 3"));
    CHECK(graphml::standardize(Eigen::Vector2d(1.7e9, 1.7e9 + 10)) == Eigen::Vector2f(-1, 1));
    CHECK(graphml::select_bands(x, {0})(1, 0) == 0);
    const support::floats scaled = graphml::standardize(graphml::mask_zeros(x));
    CHECK(scaled.row(0) == Eigen::RowVector3f(-1, 0, 1));
    CHECK(scaled.row(2) == Eigen::RowVector3f(1, 0, -1));
    CHECK((scaled.row(1).hasNaN() && scaled.row(3).hasNaN()));
}

TEST_CASE("patches agree with a plain loop, and stay within their frame") {
    constexpr int height = 4;
    constexpr int width = 7;
    support::floats x = support::blobs(2 * height * width, 3, 1).points;
    x(9, 2) = std::nanf("");
    for (const int size : {1, 3, 9}) {
        const support::floats means = graphml::patch_means(x, {height, width}, size);
        CHECK(means.row(9).hasNaN());
        for (int i = 0; i < x.rows(); i += i == 8 ? 2 : 1) {
            std::vector<int> near;
            for (int j = 0; j < x.rows(); ++j) {
                const int apart = std::max(std::abs(i / width - j / width), std::abs(i % width - j % width));
                if (j != 9 && i / (height * width) == j / (height * width) && apart <= size / 2) near.push_back(j);
            }
            REQUIRE(means.row(i).isApprox(x(near, Eigen::seqN(0, 5)).colwise().mean()));
        }
    }
    const support::floats square = graphml::patches(Eigen::Vector4f(1, 2, 3, 4), {2, 2}, 3);
    CHECK(square.row(1) == Eigen::RowVector<float, 9>(2, 2, 2, 1, 2, 2, 3, 4, 2));
    CHECK(has(error_of([&] { return graphml::patch_means(x, {5, 5}, 3); }), "images of 5 x 5"));
    CHECK(has(error_of([&] { return graphml::patch_means(x, {height, width}, 2); }), "odd"));
}

TEST_CASE("a learned metric sees past noise that drowns the classes") {
    support::blobs b(2500, 2, 0.15, 4, 12);
    b.points.rightCols(10) = (b.points.rightCols(10).array() - 2) * 100;
    b.points(2499, 3) = std::nanf("");
    const Eigen::VectorXi labels = b.first_labels(100);
    const auto accuracy = [&](const support::floats& x) {
        return b.accuracy(graphml::mbo(graphml::nystrom(x, graphml::gaussian{}, {.landmarks = 40}), labels).labels);
    };
    const graphml::learned_metric metric(b.points, labels, graphml::gaussian{}, {.threads = 1});
    const support::floats mapped = metric(b.points);
    CHECK(metric.helps());
    CHECK(accuracy(b.points) < 0.7);
    CHECK(accuracy(mapped) > 0.99);
    CHECK(mapped.row(2499).hasNaN());
    const graphml::learned_metric again(b.points, labels, graphml::gaussian{}, {.threads = 3});
    CHECK(again(support::floats(b.points)).topRows(2499) == mapped.topRows(2499));
    CHECK(has(error_of([&] { return metric(b.points.leftCols(3)); }), "3 columns"));
}

TEST_CASE("a learned metric tells classes by brightness if it must, and otherwise leaves the distances alone") {
    support::blobs b(400, 2, 0.05);
    const graphml::learned_metric needless(b.points, b.first_labels(60));
    CHECK_FALSE(needless.helps());
    const Eigen::MatrixXd after = support::squared_distances(needless(b.points).cast<double>());
    CHECK(after.normalized().isApprox(
        support::squared_distances(b.points.cast<double>().rowwise().normalized()).normalized(), 1e-4));

    b.points = (1 + b.truth.cast<float>().array()).matrix().asDiagonal() * support::blobs(400, 1, 0.05).points;
    const graphml::learned_metric lit(b.points, b.first_labels(8));
    CHECK(b.accuracy(graphml::mbo(graphml::nystrom(lit(b.points), graphml::gaussian{}), b.first_labels(8)).labels) >
          0.99);
}
