#include <tests/graphml/support.hpp>

namespace {

using graphml::basis_kind;
using graphml::kernel_kind;
using graphml::method_kind;

/// Two blobs in 12 columns, of which 10 are noise that drowns them.
support::blobs noisy_blobs(int size, std::uint64_t seed) {
    support::blobs b(size, 2, 0.15, seed, 12);
    b.points.rightCols(10) = (b.points.rightCols(10).array() - 2) * 20;
    return b;
}

/// The largest difference between the scores of the points from `first` on; NaN if one is.
float score_gap(const graphml::result& a, const graphml::result& b, Eigen::Index first = 0) {
    return (a.scores - b.scores).bottomRows(a.scores.rows() - first).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

} // namespace

TEST_CASE("fit is the calls that its options name") {
    const support::blobs b(300, 3, 0.4);
    const support::floats& x = b.points;
    const Eigen::VectorXi labels = b.first_labels(4);
    CHECK(graphml::fit(x, labels, {.kernel = kernel_kind::cosine, .basis = basis_kind::nystrom}).scores ==
          graphml::mbo(graphml::nystrom(x), labels).scores);
    CHECK(graphml::fit(x, labels, {.kernel = kernel_kind::gaussian, .width = 2, .landmarks = 20, .seed = 3}).scores ==
          graphml::mbo(graphml::nystrom(x, graphml::gaussian{2}, {.landmarks = 20, .seed = 3}), labels).scores);
    CHECK(graphml::fit(x, labels,
                       {.kernel = kernel_kind::cosine, .basis = basis_kind::graph, .neighbors = 7, .eigenvectors = 9})
              .scores == graphml::mbo(graphml::knn_graph(x, {.neighbors = 7, .eigenvectors = 9}), labels).scores);
    CHECK(graphml::fit(x, labels, {.kernel = kernel_kind::cosine, .method = method_kind::poisson}).scores ==
          graphml::poisson(graphml::knn_graph(x), labels).scores);

    const support::floats prepared = graphml::standardize(graphml::patch_means(x, {15, 20}, 3));
    const graphml::nystrom basis(prepared, graphml::gaussian{}, {.landmarks = 20, .seed = 2});
    const graphml::fit_options all{.classes = 3,
                                   .image = {15, 20},
                                   .patch = 3,
                                   .spatial = 0,
                                   .scaling = graphml::scaling_kind::standardize,
                                   .landmarks = 20,
                                   .method = method_kind::explicit_mbo,
                                   .seed = 2};
    const graphml::result expected =
        graphml::mumford_shah(basis, prepared, {.classes = 3, .scheme = graphml::scheme::explicit_steps, .seed = 2});
    CHECK(graphml::fit(x, all).scores == expected.scores);
    CHECK(graphml::fit(support::floats(x), all).scores == expected.scores);
    CHECK(graphml::fit(Eigen::MatrixXd(x.cast<double>()), all).scores == expected.scores);
}

TEST_CASE("fit learns a metric where that helps, and its model keeps it") {
    const support::blobs b = noisy_blobs(900, 4);
    const Eigen::VectorXi labels = b.first_labels(100);
    const graphml::fit_options unscaled{.scaling = graphml::scaling_kind::none, .landmarks = 40};
    const auto fitted = graphml::fit(b.points, labels, unscaled);
    const graphml::learned_metric metric(b.points, labels, graphml::gaussian{});
    const graphml::nystrom basis(metric(b.points), graphml::gaussian{}, {.landmarks = 40});
    CHECK(fitted.model.choices().learned_metric);
    CHECK(fitted.scores == graphml::mbo(basis, labels).scores);
    CHECK(graphml::fit(support::floats(b.points), labels, unscaled).scores == fitted.scores);
    const support::blobs later = noisy_blobs(300, 5);
    CHECK(later.accuracy(fitted.model.predict(later.points).labels) > 0.99);
    CHECK(
        b.accuracy(graphml::fit(b.points, labels, {.scaling = unscaled.scaling, .learn_metric = false, .landmarks = 40})
                       .labels) < 0.8);
}

TEST_CASE("fit takes the tempered cosine only for what looks like spectra") {
    const support::blobs b(60, 2, 0.1);
    const auto fitted = [&](const support::floats& x, graphml::image_shape image = {}) {
        return graphml::fit(x, b.first_labels(2), {.image = image});
    };
    support::floats mixed = b.points;
    mixed.col(4) *= 100;
    CHECK(fitted(b.points).model.choices().kernel == kernel_kind::tempered_cosine);
    CHECK(fitted(b.points.leftCols(3)).model.choices().kernel == kernel_kind::gaussian);
    CHECK(fitted(b.points.array() - 2).model.choices().kernel == kernel_kind::gaussian);
    CHECK(fitted(mixed).model.choices().kernel == kernel_kind::gaussian);
    CHECK(fitted(mixed, {6, 10}).model.choices().kernel == kernel_kind::tempered_cosine);
    CHECK(fitted(mixed).model.choices().scaling == graphml::scaling_kind::standardize);
    CHECK(graphml::fit(mixed, {.classes = 2}).model.choices().scaling == graphml::scaling_kind::standardize);
    CHECK(graphml::fit(b.points, {.classes = 2}).model.choices().scaling == graphml::scaling_kind::none);
}

TEST_CASE("a model labels new points, by every basis and method") {
    const support::blobs b(600, 3, 0.15);
    support::blobs later(300, 3, 0.15, 9);
    later.points(0, 2) = std::nanf("");
    later.truth[0] = graphml::unlabeled;
    for (const basis_kind basis : {basis_kind::nystrom, basis_kind::graph}) {
        for (const method_kind method : {method_kind::mbo, method_kind::explicit_mbo, method_kind::poisson}) {
            if (method == method_kind::poisson && basis == basis_kind::nystrom) continue;
            CAPTURE(name_of(basis), name_of(method));
            const auto fitted = graphml::fit(b.points, b.first_labels(300), {.basis = basis, .method = method});
            const graphml::result found = fitted.model.predict(later.points);
            CHECK(later.accuracy(found.labels) > (method == method_kind::explicit_mbo ? 0.85 : 0.99));
            CHECK(found.labels[0] == graphml::unlabeled);
            CHECK(found.scores.row(0).isZero(0));
        }
        const auto clusters = graphml::fit(b.points, {.classes = 3, .basis = basis});
        const Eigen::VectorXi found = clusters.model.predict(later.points).labels;
        CHECK(graphml::score(clusters.labels, b.truth, {.match_classes = true}).accuracy > 0.99);
        CHECK((found.tail(299).array() == clusters.labels.segment(1, 299).array()).count() > 296);
    }
}

TEST_CASE("a Nystrom model gives its own points their scores again, across the borders of blocks") {
    constexpr graphml::image_shape image{2600, 100}; // a block has under 250,000 points
    support::floats x = support::blobs(260'000, 2, 0.4, 1, 2).points;
    x(245'700, 1) = std::nanf("");
    Eigen::VectorXi labels = Eigen::VectorXi::Constant(x.rows(), graphml::unlabeled);
    labels.head(2) << 4, 7;
    const auto smoothed = graphml::fit(x, labels, {.image = image, .patch = 5, .spatial = 0, .landmarks = 8});
    CHECK(score_gap(smoothed.model.predict(x, {.image = image}), smoothed, 2) < 1e-4);
    const auto clusters =
        graphml::fit(x, {.classes = 2, .scaling = graphml::scaling_kind::standardize, .landmarks = 8});
    const graphml::result again = clusters.model.predict(x, {.threads = 3});
    CHECK(score_gap(again, clusters) < 1e-4);
    CHECK(again.scores == clusters.model.predict(x, {.threads = 1}).scores);
    CHECK(score_gap(clusters.model.predict(x.topRows(5)), clusters.model.predict(x.topRows(5).cast<double>())) == 0);
}

TEST_CASE("a graph's model gives a point the weighted mean of its neighbours' scores") {
    const support::blobs b(120, 3, 0.5);
    const support::blobs later(20, 3, 0.5, 2);
    const auto fitted = graphml::fit(
        b.points, b.first_labels(9),
        {.kernel = kernel_kind::gaussian, .width = 0.7, .basis = basis_kind::graph, .neighbors = 6, .eigenvectors = 9});
    const graphml::result found = fitted.model.predict(later.points);
    for (Eigen::Index i = 0; i < 20; ++i) {
        const Eigen::ArrayXf squares = (b.points.rowwise() - later.points.row(i)).rowwise().squaredNorm();
        Eigen::ArrayXf sorted = squares;
        std::sort(sorted.begin(), sorted.end());
        const Eigen::RowVectorXf w = (squares <= sorted[5]).select((-squares / 0.7F).exp(), 0);
        CHECK(found.scores.row(i).isApprox(w.lazyProduct(fitted.scores) / w.sum(), 1e-4F));
    }

    const support::blobs apart(300, 3, 0.02);
    const auto two = graphml::fit(apart.points, apart.first_labels(2), {.basis = basis_kind::graph});
    CHECK(two.components == 3);
    CHECK(two.model.predict(support::blobs(3, 3, 0.02, 2).points).labels == Eigen::Vector3i(0, 1, graphml::unlabeled));
}

TEST_CASE("a Nystrom model does not grow with the points, and outlives them") {
    const auto model_of = [](int size, basis_kind basis) {
        const support::blobs b(size, 2, 0.5);
        const std::optional<int> landmarks = basis == basis_kind::nystrom ? std::optional(10) : std::nullopt;
        return graphml::fit(b.points, b.first_labels(2), {.basis = basis, .landmarks = landmarks}).model;
    };
    const graphml::model small = model_of(200, basis_kind::nystrom);
    CHECK(small.bytes() == model_of(4000, basis_kind::nystrom).bytes());
    CHECK(small.bytes() > sizeof(float) * 10 * 5);
    CHECK(model_of(200, basis_kind::graph).bytes() > sizeof(float) * 200 * 5);
    CHECK(small.predict(support::blobs(2, 2, 0.01).points).labels == small.classes());
}

TEST_CASE("fit and its model keep the digits of a column that lies far from 0") {
    const Eigen::VectorXd times = Eigen::VectorXd{{0, 1, 2, 3, 40, 41, 42, 43}}.array() + 1.7e9;
    const Eigen::VectorXi labels{{0, -1, -1, -1, 1, -1, -1, -1}};
    const Eigen::VectorXf shifted = (times.array() - 1.7e9).cast<float>();
    for (const auto& fitted : {graphml::fit(times, labels),
                               graphml::fit(shifted, labels, {.origin = Eigen::RowVectorXd::Constant(1, 1.7e9)})}) {
        CHECK(fitted.labels == Eigen::VectorXi{{0, 0, 0, 0, 1, 1, 1, 1}});
        CHECK(fitted.model.predict(Eigen::Vector2d(1.7e9 + 39, 1.7e9 + 4)).labels == Eigen::Vector2i(1, 0));
    }
    const support::blobs b(90, 3, 0.2);
    const Eigen::MatrixXd bright = b.points.cast<double>().array() + 100;
    const auto by_angle =
        graphml::fit(bright, b.first_labels(3), {.kernel = kernel_kind::cosine, .basis = basis_kind::nystrom});
    CHECK(score_gap(by_angle, graphml::mbo(graphml::nystrom(bright), b.first_labels(3))) < 1e-2);
    CHECK(score_gap(by_angle.model.predict(bright), by_angle, 3) < 1e-3);
}

TEST_CASE("kinds and their names convert both ways") {
    CHECK(name_of(method_kind::explicit_mbo) == "explicit-mbo");
    CHECK(name_of(graphml::scaling_kind::standardize) == "standardize");
    CHECK(graphml::kind_named<method_kind>("poisson") == method_kind::poisson);
    CHECK(graphml::kind_named<basis_kind>("graph") == basis_kind::graph);
    CHECK(has(error_of([] { return graphml::kind_named<kernel_kind>("rbf"); }),
              "kernel = rbf is unknown; use one of cosine, gaussian"));
}

TEST_CASE("fit and a model name what is wrong with their input") {
    const support::blobs b(30, 2, 0.3);
    const auto fit_error = [&](const graphml::fit_options& options) {
        return error_of([&] { return graphml::fit(b.points, b.first_labels(2), options); });
    };
    CHECK(has(fit_error({.classes = 2}), "classes = 2, but there are labels"));
    CHECK(has(fit_error({.patch = 3}), "patch = 3 needs the points' shape"));
    CHECK(has(fit_error({.image = {5, 6}, .patch = 4}), "patch = 4"));
    CHECK(has(fit_error({.image = {4, 4}}), "images of 4 x 4"));
    CHECK(has(fit_error({.origin = Eigen::RowVector2d(1, 2)}), "the origin has 2 numbers"));
    CHECK(has(fit_error({.neighbors = 3}), "neighbors = 3 needs the graph"));
    CHECK(has(fit_error({.landmarks = 3, .method = method_kind::poisson}), "landmarks = 3, but"));
    CHECK(has(fit_error({.basis = basis_kind::nystrom, .method = method_kind::poisson}), "method = poisson"));
    CHECK(has(error_of([&] { return graphml::fit(b.points, {}); }), "classes = 0"));
    CHECK(has(error_of([&] { return graphml::fit(b.points, b.first_labels(0)); }), "no point has a label"));
    CHECK(has(error_of([&] { return graphml::fit(b.points.topRows(0), {.classes = 1}); }), "no points"));

    const graphml::model model = graphml::fit(b.points, b.first_labels(2), {.image = {5, 6}, .patch = 3}).model;
    CHECK(has(error_of([&] { return model.predict(b.points); }), "give the new points' shape"));
    CHECK(
        has(error_of([&] { return model.predict(b.points.leftCols(2)); }), "2 columns, but the model was fitted to 5"));
    CHECK(has(error_of([&] { return graphml::model().predict(b.points); }), "the model is empty"));
    CHECK(graphml::fit(b.points, {.classes = 2}).model.predict(b.points.topRows(0)).labels.size() == 0);
}

TEST_CASE("a model comes back whole from its bytes, and damaged bytes are refused") {
    const support::blobs b = noisy_blobs(300, 4);
    const Eigen::VectorXi labels = b.first_labels(60);
    const graphml::fit_options patches{
        .image = {15, 20}, .patch = 3, .scaling = graphml::scaling_kind::standardize, .landmarks = 8};
    for (const graphml::model& model :
         {graphml::fit(b.points, labels, {.landmarks = 8}).model, graphml::fit(b.points, labels, patches).model,
          graphml::fit(b.points, labels, {.method = method_kind::poisson}).model,
          graphml::fit(b.points, {.classes = 2, .kernel = kernel_kind::cosine, .landmarks = 8}).model}) {
        const std::string bytes = model.to_bytes();
        const graphml::model back = graphml::model::from_bytes(bytes);
        CHECK(back.predict(b.points, {.image = {15, 20}}).scores ==
              model.predict(b.points, {.image = {15, 20}}).scores);
        CHECK((back.to_bytes() == bytes && back.bytes() == model.bytes() && back.classes() == model.classes()));
        const auto refusal = [](const std::string& damaged) {
            return error_of<starling::file_error>([&] { return graphml::model::from_bytes(damaged, "m"); });
        };
        for (std::size_t at = 0; at < bytes.size(); at += 1 + at / 8) {
            std::string damaged = bytes;
            damaged[at] = static_cast<char>(damaged[at] ^ 4);
            CHECK(refusal(damaged).starts_with("m: "));
            CHECK(refusal(bytes.substr(0, at)).starts_with("m: "));
        }
        CHECK(has(refusal(std::string(bytes).replace(8, 1, "\2")), "format version 2"));
    }
}
