// With no option but the seed, `fit` gets these right.

#include <tests/graphml/support.hpp>

#include <numbers>

namespace {

/// Two interleaved half circles, or two circles about one centre. Point i is of class i % 2.
support::blobs curves(int size, bool rings, std::uint64_t seed) {
    support::blobs b(size, 2, 0, seed, 2);
    starling::random_stream random(seed);
    for (int i = 0; i < size; ++i) {
        const double angle = random.uniform(0, (rings ? 2 : 1) * std::numbers::pi);
        Eigen::RowVector2d x(std::cos(angle), std::sin(angle));
        if (i % 2 == 1) x = rings ? Eigen::RowVector2d(x / 2) : Eigen::RowVector2d(1 - x[0], 0.5 - x[1]);
        b.points.row(i) = (x + 0.04 * Eigen::RowVector2d{random.normal(), random.normal()}).cast<float>();
    }
    return b;
}

double clustering_accuracy(const support::blobs& b, int classes) {
    return graphml::score(graphml::fit(b.points, {.classes = classes}).labels, b.truth, {.match_classes = true})
        .accuracy;
}

} // namespace

TEST_CASE("fit follows moons and rings from one label a class, or three") {
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
        CAPTURE(seed);
        const support::blobs b = curves(800, seed % 2 == 0, seed);
        CHECK(b.accuracy(graphml::fit(b.points, b.first_labels(seed < 4 ? 2 : 6)).labels) > 0.99);
    }
}

TEST_CASE("fit follows two thin lines that are labelled only at one end") {
    support::blobs b(300, 2, 0, 1, 9);
    for (int i = 0; i < 300; ++i) {
        b.points.row(i).setConstant(1 + static_cast<float>(i) / 1000);
        b.points(i, i % 2) = 9;
    }
    CHECK(graphml::fit(b.points, b.first_labels(10)).labels == b.truth);
    CHECK(graphml::mbo(graphml::nystrom(b.points), b.first_labels(10)).labels == b.truth);
}

TEST_CASE("a graph that would be too large, or leaves a part without labels, hands on to the Nystrom basis") {
    const support::blobs many = curves(12'000, false, 1);
    const auto fitted = graphml::fit(many.points, many.first_labels(2));
    CHECK((fitted.model.choices().self_trained && fitted.model.bytes() < 1'000'000));
    CHECK(many.accuracy(fitted.labels) > 0.99);

    const support::blobs apart(300, 3, 0.02);
    const Eigen::VectorXi found = graphml::fit(apart.points, apart.first_labels(2)).labels;
    CHECK((apart.truth.array() == 2 || found.array() == apart.truth.array()).all());
    CHECK(found.minCoeff() == 0);
}

TEST_CASE("a tight cluster without a label takes the class of the nearest") {
    for (const int nearest : {0, 1}) {
        support::blobs b(300, 3, 0.002, 1, 2);
        for (int i = 2; i < 300; i += 3)
            b.points.row(i) = b.points.row(i - 2 + nearest) + Eigen::RowVector2f(0.3F, 0.3F);
        const Eigen::VectorXi expected = (b.truth.array() == 2).select(nearest, b.truth);
        CHECK(graphml::fit(b.points, b.first_labels(2)).labels == expected);
    }
}

TEST_CASE("the labels choose the scaling, whatever the columns' sizes suggest") {
    for (const bool large_one_tells : {false, true}) {
        support::blobs b(400, 2, 1, 3, 12);
        b.points.col(0) = support::blobs(400, 2, 0.05, 4, 1).points * (large_one_tells ? 100 : 0.001);
        if (!large_one_tells) b.points.rightCols(10).setZero();
        const auto fitted = graphml::fit(b.points, b.first_labels(60));
        CHECK(fitted.model.choices().scaling ==
              (large_one_tells ? graphml::scaling_kind::none : graphml::scaling_kind::standardize));
        CHECK(b.accuracy(fitted.labels) > 0.97);
    }
}

TEST_CASE("classes that differ only in brightness stay apart") {
    support::blobs b(300, 3, 0.02, 1, 6);
    starling::random_stream random(1);
    for (int i = 0; i < 300; ++i) {
        for (int j = 0; j < 6; ++j)
            b.points(i, j) = static_cast<float>((1 + 2 * (i % 3)) * (10 + j) + 0.3 * random.normal());
    }
    CHECK(clustering_accuracy(b, 3) == 1);
    CHECK(graphml::fit(b.points, b.first_labels(3)).labels == b.truth);
}

TEST_CASE("copies of a point are one node of the graph") {
    support::blobs b(6000, 3, 0, 1, 3);
    starling::random_stream random(1);
    b.points =
        50 * b.points + support::floats::NullaryExpr(6000, 3, [&] { return static_cast<float>(random.below(4)); });
    const graphml::knn_graph graph(b.points, graphml::gaussian{}, {.eigenvectors = 12});
    CHECK((graph.components() == 3 && graph.converged()));
    const Eigen::MatrixXf phi = graph.eigenvectors();
    CHECK(phi.transpose().lazyProduct(phi).isIdentity(1e-3F));
    CHECK(graphml::mbo(graph, b.first_labels(9)).labels == b.truth);
    CHECK(graphml::poisson(graph, b.first_labels(3000)).labels == b.truth);
    CHECK(graphml::fit(b.points, b.first_labels(9), {.basis = graphml::basis_kind::graph})
              .model.predict(b.points)
              .labels == b.truth);
}
