#include <tests/graphml/support.hpp>

#include <Eigen/Cholesky>

#include <map>
#include <set>

namespace {

/// Every classifier on both bases.
std::vector<graphml::result> all_results(const support::floats& x, const Eigen::VectorXi& labels, int classes,
                                         int threads = 0) {
    const graphml::nystrom basis(x, {.landmarks = 30, .threads = threads});
    const graphml::knn_graph graph(x, {.eigenvectors = 8, .threads = threads});
    return {graphml::mbo(basis, labels, {.threads = threads}), graphml::mbo(graph, labels, {.threads = threads}),
            graphml::poisson(graph, labels, {.threads = threads}),
            graphml::mumford_shah(basis, x, {.classes = classes, .threads = threads}),
            graphml::mumford_shah(graph, x, {.classes = classes, .threads = threads})};
}

double renamed_accuracy(const support::blobs& b, const Eigen::VectorXi& labels) {
    return graphml::score(labels, b.truth, {.match_classes = true}).accuracy;
}

Eigen::MatrixXd one_hot(const Eigen::VectorXi& labels, int classes) {
    return Eigen::MatrixXd::NullaryExpr(labels.size(), classes,
                                        [&](Eigen::Index i, Eigen::Index k) { return labels[i] == k ? 1.0 : 0.0; });
}

/// Poisson learning on three blobs from their first 6 labels, by a dense solve.
Eigen::MatrixXd dense_poisson(const support::blobs& b) {
    const Eigen::MatrixXd weights = support::neighbor_weights(b.points.cast<double>(), 10, 0);
    const Eigen::VectorXd degrees = weights.rowwise().sum();
    Eigen::MatrixXd sources = one_hot(b.first_labels(6), 3);
    sources.topRows(6).array() -= 1.0 / 3;
    // The last term makes the solution's mean, weighted by degree, zero.
    const Eigen::MatrixXd system =
        Eigen::MatrixXd(degrees.asDiagonal()) - weights + degrees.lazyProduct(degrees.transpose());
    // Unblocked and by columns, since Eigen 5's AVX-512 kernel can add to a null pointer, which the sanitizer reports.
    const auto factors = system.ldlt();
    Eigen::MatrixXd exact(sources.rows(), 3);
    for (Eigen::Index j = 0; j < 3; ++j) exact.col(j) = factors.solve(sources.col(j));
    return exact;
}

struct stored_basis {
    Eigen::VectorXd values;
    Eigen::MatrixXd vectors;

    [[nodiscard]] const Eigen::VectorXd& eigenvalues() const { return values; }
    [[nodiscard]] const Eigen::MatrixXd& eigenvectors() const { return vectors; }
};

} // namespace

TEST_CASE("each classifier finds the blobs from one label a class, the same on any number of threads") {
    const support::blobs b(4500, 3, 0.2);
    const auto alone = all_results(b.points, b.first_labels(3), 3, 1);
    const auto together = all_results(b.points, b.first_labels(3), 3, 3);
    for (std::size_t i = 0; i < alone.size(); ++i) {
        CAPTURE(i);
        CHECK((i < 3 ? b.accuracy(alone[i].labels) : renamed_accuracy(b, alone[i].labels)) > 0.99);
        CHECK(alone[i].converged);
        CHECK(alone[i].scores == together[i].scores);
    }
}

TEST_CASE("a round of mbo is its formula, on a basis of one's own too") {
    const support::blobs b(250, 3, 0.5);
    const graphml::nystrom made(b.points, {.landmarks = 25});
    const stored_basis basis{made.eigenvalues(), made.eigenvectors().cast<double>()};
    const Eigen::VectorXi labels = b.first_labels(20);
    const graphml::result start = graphml::mbo(basis, labels, {.max_rounds = 0});
    const Eigen::MatrixXd& phi = basis.vectors;
    const double m = 3 * (1 + 0.5 * basis.values.maxCoeff()) * 250 / 20;
    Eigen::MatrixXd system = m * phi.topRows(20).transpose().lazyProduct(phi.topRows(20));
    system.diagonal().array() += 1 + 0.5 * basis.values.array();
    const Eigen::MatrixXd a =
        system.llt().solve(phi.transpose().lazyProduct(one_hot(start.labels, 3) + m * one_hot(labels, 3)).eval());
    const graphml::mbo_options one_round{.time_step = 0.5, .fidelity = 3, .max_rounds = 1};
    for (const auto& found : {graphml::mbo(basis, labels, one_round), graphml::mbo(made, labels, one_round)}) {
        CHECK((found.scores.cast<double>() - phi.lazyProduct(a)).bottomRows(230).norm() < 1e-2);
        CHECK(found.labels.head(20) == labels.head(20));
    }
}

TEST_CASE("an explicit round of mbo is its formula, from a random start") {
    const support::blobs b(250, 3, 0.3);
    const graphml::nystrom basis(b.points, {.landmarks = 25});
    const Eigen::MatrixXd phi = basis.eigenvectors().cast<double>();
    const Eigen::VectorXi labels = b.first_labels(20);
    graphml::mbo_options options{.time_step = 0.5, .fidelity = 0.01, .scheme = graphml::scheme::explicit_steps};
    options.max_rounds = 0;
    const Eigen::VectorXi start = graphml::mbo(basis, labels, options).labels;
    CHECK(b.accuracy(start) < 0.55);
    const double m = 0.01 * (1 + 0.5 * basis.eigenvalues().maxCoeff()) * 250 / 20;
    const Eigen::MatrixXd a = phi.transpose().lazyProduct(one_hot(start, 3));
    const Eigen::MatrixXd misfit = (phi.lazyProduct(a) - one_hot(labels, 3)).topRows(20);
    const Eigen::MatrixXd next =
        a - 0.5 * basis.eigenvalues().asDiagonal() * a - m * phi.topRows(20).transpose().lazyProduct(misfit);
    options.max_rounds = 1;
    CHECK(graphml::mbo(basis, labels, options).coefficients.isApprox(next, 1e-4));
}

TEST_CASE("a round of mumford_shah is its formula") {
    const support::blobs b(250, 3, 0.5);
    const graphml::nystrom basis(b.points, graphml::gaussian{}, {.landmarks = 25});
    const Eigen::MatrixXd phi = basis.eigenvectors().cast<double>();
    const Eigen::MatrixXd x = b.points.cast<double>();
    graphml::mumford_shah_options options{.classes = 3, .time_step = 2, .fidelity = 0.4, .max_rounds = 0};
    const Eigen::MatrixXd u = one_hot(graphml::mumford_shah(basis, b.points, options).labels, 3);
    Eigen::VectorXd filter = (1 + 2 * basis.eigenvalues().array()).inverse();
    filter[0] = filter[1];
    const Eigen::MatrixXd a =
        filter.asDiagonal() * phi.transpose().lazyProduct((u.rowwise() - u.colwise().mean()).eval()).eval();
    double variance = 0;
    Eigen::MatrixXd squares(250, 3);
    for (Eigen::Index k = 0; k < 3; ++k) {
        const Eigen::RowVectorXd mean = u.col(k).transpose().lazyProduct(x) / u.col(k).sum();
        variance += (mean - x.colwise().mean()).squaredNorm() * u.col(k).mean();
        squares.col(k) = (x.rowwise() - mean).rowwise().squaredNorm();
    }
    const Eigen::MatrixXd excess = squares.colwise() - squares.rowwise().minCoeff();
    options.max_rounds = 1;
    const Eigen::MatrixXd found = graphml::mumford_shah(basis, b.points, options).scores.cast<double>();
    CHECK(found.isApprox(phi.lazyProduct(a) - 0.4 / variance * excess, 1e-4));
}

TEST_CASE("a result's basis_id differs between bases, whatever their kind and rank") {
    const support::blobs b(90, 3, 0.3);
    const Eigen::VectorXi labels = b.first_labels(6);
    const auto ids_of = [&](const support::floats& x, int threads) {
        const graphml::nystrom basis(x, {.landmarks = 8, .threads = threads});
        const graphml::knn_graph graph(x, {.eigenvectors = 8, .threads = threads});
        const stored_basis own{Eigen::VectorXd::LinSpaced(8, 0, 1), basis.eigenvectors().cast<double>()};
        CHECK(graphml::poisson(graph, labels).basis_id == graphml::mbo(graph, labels).basis_id);
        CHECK(graphml::mumford_shah(graph, x, {.classes = 2}).basis_id == graphml::mbo(graph, labels).basis_id);
        return std::set{graphml::mbo(basis, labels).basis_id,
                        graphml::mbo(graph, labels).basis_id,
                        graphml::mbo(own, labels).basis_id,
                        graphml::mbo(graphml::nystrom(x, {.landmarks = 1}), labels).basis_id,
                        graphml::mbo(graphml::nystrom(x, graphml::gaussian{}), labels).basis_id,
                        graphml::mbo(graphml::nystrom(2 * x, graphml::gaussian{}), labels).basis_id,
                        graphml::poisson(graphml::knn_graph(x, {.eigenvectors = 0}), labels).basis_id};
    };
    auto ids = ids_of(b.points, 1);
    CHECK(ids == ids_of(b.points, 3));
    ids.merge(ids_of(support::blobs(90, 3, 0.3, 2).points, 1));
    CHECK(ids.size() == 14);
}

TEST_CASE("poisson solves its equation") {
    const support::blobs b(200, 3, 0.5);
    const graphml::knn_graph graph(b.points, graphml::gaussian{}, {.eigenvectors = 0});
    const Eigen::MatrixXd exact = dense_poisson(b);
    const auto found = graphml::poisson(graph, b.first_labels(6), {.tolerance = 1e-6});
    CHECK(found.scores.bottomRows(194).cast<double>().isApprox(exact.bottomRows(194), 1e-3));
}

TEST_CASE("poisson agrees with a dense solve on 500 graphs, some of them barely connected") {
    for (std::uint64_t seed = 0, connected = 0; connected < 500; ++seed) {
        CAPTURE(seed);
        const support::blobs b(60, 3, 0.1 + 0.05 * static_cast<double>(seed % 6), seed, 3);
        const graphml::knn_graph graph(b.points, graphml::gaussian{}, {.eigenvectors = 0, .threads = 1});
        if (graph.components() > 1) continue;
        ++connected;
        const Eigen::MatrixXd exact = dense_poisson(b);
        const auto found = graphml::poisson(graph, b.first_labels(6), {.tolerance = 1e-6, .threads = 1});
        REQUIRE(found.converged);
        REQUIRE(found.scores.bottomRows(54).cast<double>().isApprox(exact.bottomRows(54), 1e-2));
    }
}

TEST_CASE("poisson multiplies a class's scores by its prior over its share of the labels") {
    const support::blobs b(200, 2, 0.5);
    const graphml::knn_graph graph(b.points, {.eigenvectors = 0});
    const support::floats plain = graphml::poisson(graph, b.first_labels(3)).scores.bottomRows(197);
    const support::floats weighed =
        graphml::poisson(graph, b.first_labels(3), {.priors = {1, 2}}).scores.bottomRows(197);
    CHECK(weighed.isApprox(plain * Eigen::Vector2f(0.5, 2).asDiagonal()));
    CHECK(has(error_of([&] { return graphml::poisson(graph, b.first_labels(3), {.priors = {1}}); }), "1 priors for 2"));
}

TEST_CASE("explicit steps find the blobs too, given enough labels") {
    const support::blobs b(600, 2, 0.15);
    const graphml::nystrom basis(b.points, {.landmarks = 30});
    constexpr auto steps = graphml::scheme::explicit_steps;
    CHECK(b.accuracy(graphml::mbo(basis, b.first_labels(120), {.scheme = steps}).labels) > 0.95);
    CHECK(renamed_accuracy(b, graphml::mumford_shah(basis, b.points, {.classes = 2, .scheme = steps}).labels) > 0.95);
}

TEST_CASE("points with no data get no label, and change nothing for the others") {
    const support::blobs b(300, 3, 0.3);
    support::floats x(304, 5);
    x << support::floats::Ones(4, 5), b.points;
    x.row(0).setZero();
    x(1, 4) = std::nanf("");
    x(2, 0) = x(3, 2) = -std::numeric_limits<float>::infinity();
    Eigen::VectorXi labels(304);
    labels << 7, 0, -1, -1, b.first_labels(9);
    const auto clean = all_results(b.points, b.first_labels(9), 3);
    const auto holed = all_results(x, labels, 3);
    for (std::size_t i = 0; i < clean.size(); ++i) {
        CHECK(holed[i].labels.head(4) == Eigen::Vector4i::Constant(graphml::unlabeled));
        CHECK(holed[i].scores.topRows(4).isZero(0));
        CHECK(holed[i].scores.bottomRows(300) == clean[i].scores);
    }
}

TEST_CASE("degenerate points give sound labels and finite scores") {
    const support::blobs b(240, 2, 0.1);
    support::floats wild = b.points;
    wild.row(238) *= 1e37F;
    wild(239, 0) = -3e38F;
    const std::map<std::string, support::floats> cases{{"two points", b.points.topRows(2)},
                                                       {"fewer than landmarks", b.points.topRows(24)},
                                                       {"copies", b.points.topRows(2).replicate(120, 1)},
                                                       {"wild", wild},
                                                       {"constant", support::floats::Ones(240, 5)}};
    for (const auto& entry : cases) {
        const std::string& name = entry.first;
        CAPTURE(name);
        const Eigen::Index size = entry.second.rows();
        for (const auto& found : all_results(entry.second, b.first_labels(2).head(size), 2)) {
            CHECK(found.scores.allFinite());
            const Eigen::VectorXi first = found.labels.head(std::min<Eigen::Index>(size, 238));
            if (name == "constant") continue;
            CHECK(first[0] != first[1]);
            CHECK(first == first.head(2).replicate(first.size() / 2, 1));
        }
    }
    const Eigen::VectorXi one_class = (b.first_labels(2).array() >= 0).select(40, b.first_labels(2));
    CHECK(graphml::mbo(graphml::nystrom(b.points), one_class).labels.isConstant(40));
}

TEST_CASE("a part of the graph that holds no label gets none") {
    const support::blobs b(300, 3, 0.02);
    const graphml::knn_graph graph(b.points);
    CHECK(graph.components() == 3);
    const Eigen::VectorXi expected = (b.truth.array() == 2).select(graphml::unlabeled, b.truth);
    for (const auto& found : {graphml::mbo(graph, b.first_labels(2)), graphml::poisson(graph, b.first_labels(2))}) {
        CHECK(found.labels == expected);
        CHECK(found.scores.allFinite());
        CHECK(graphml::worth_labeling(found, b.first_labels(2), 1)[0] % 3 == 2);
    }
}

TEST_CASE("a result labels new points, and lists the doubtful ones") {
    const support::blobs b(900, 3, 0.3);
    const Eigen::VectorXi labels = b.first_labels(30);
    const graphml::nystrom basis(b.points, {.landmarks = 40});
    const auto found = graphml::mbo(basis, labels);
    const support::blobs later(300, 3, 0.3, 9);
    CHECK(later.accuracy(graphml::predict(basis.extend(later.points), found).labels) > 0.95);
    CHECK(graphml::predict(basis.extend(b.points), found).labels.tail(870) == found.labels.tail(870));

    const auto other = graphml::nystrom(b.points, {.landmarks = 40, .seed = 1}).extend(later.points);
    CHECK(has(error_of([&] { return graphml::predict(other, found); }), "another basis"));

    const auto doubtful = graphml::worth_labeling(found, labels, 30);
    CHECK(std::set(doubtful.begin(), doubtful.end()).size() == 30);
    CHECK(doubtful.minCoeff() >= 30);
    const double wrong = (found.labels(doubtful).array() != b.truth(doubtful).array()).cast<double>().mean();
    CHECK(wrong > 5 * (1 - b.accuracy(found.labels)));
}

TEST_CASE("a classifier names what is wrong with its input") {
    const support::blobs b(30, 2, 0.3);
    const graphml::nystrom basis(b.points);
    const auto mbo_error = [&](const Eigen::VectorXi& labels) {
        return error_of([&] { return graphml::mbo(basis, labels); });
    };
    CHECK(has(mbo_error(b.truth.head(29)), "labels are 29 by 1, but there are 30 points"));
    CHECK(has(mbo_error(b.first_labels(0)), "no point that has data has a label"));
    CHECK(has(mbo_error(-2 * b.truth), "row 1 is -2"));
    CHECK(has(error_of([&] { return graphml::mumford_shah(basis, b.points, {.classes = 31}); }), "only 30 points"));
    CHECK(has(error_of([&] { return graphml::mumford_shah(basis, b.points.topRows(3), {.classes = 2}); }),
              "3 by 5, but the basis has 30"));
    CHECK(has(error_of([&] { return graphml::mbo(graphml::knn_graph(b.points, {.eigenvectors = 0}), b.truth); }),
              "no eigenvectors"));
}
