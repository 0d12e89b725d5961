// Place, and points that are read block by block.

#include <tests/graphml/support.hpp>

#include <graphml/detail/spatial/grid_diffusion.hpp>

#include <set>

namespace {

using Eigen::Index;

/// An image whose pixel has the class `class_at(row, column)`, and lies near that class's corner of a cube.
struct scene : support::blobs {
    graphml::image_shape image;

    template <class Classes>
    scene(int height, int width, double noise, std::uint64_t seed, const Classes& class_at)
        : blobs(height * width, 1, noise, seed), image{height, width} {
        points.col(0).array() -= 1;
        for (int i = 0; i < height * width; ++i) points(i, truth[i] = class_at(i / width, i % width)) += 1;
    }

    [[nodiscard]] Eigen::VectorXi some_labels(int each) const {
        Eigen::VectorXi labels = Eigen::VectorXi::Constant(truth.size(), graphml::unlabeled);
        starling::random_stream random(1);
        for (int given = 0; given < each * (truth.maxCoeff() + 1);) {
            const Index i = random.below(truth.size());
            if (truth[i] != given / each || labels[i] != graphml::unlabeled) continue;
            labels[i] = truth[i];
            ++given;
        }
        return labels;
    }

    [[nodiscard]] graphml::fit_result fit(int each, std::optional<double> spatial = {}) const {
        return graphml::fit(points, some_labels(each), {.image = image, .spatial = spatial, .landmarks = 30});
    }
};

int fields(int row, int column) {
    return (row / 20 + 2 * (column / 24)) % 3;
}

} // namespace

TEST_CASE("the diffusion on the pixel grid solves its equations, whatever the tiles") {
    namespace detail = graphml::detail;
    constexpr int height = 70;
    constexpr int width = 200;
    constexpr int classes = 18;
    starling::random_stream random(1);
    std::vector<detail::grid_pixel> grid(std::size_t{height} * width);
    for (detail::grid_pixel& p : grid) {
        p = {static_cast<int>(random.below(classes + 1)) - 1, static_cast<float>(random.uniform(1, 3)), -1,
             static_cast<float>(random.uniform(0, 4)), static_cast<float>(random.uniform(0, 4))};
    }
    Eigen::MatrixXd v = Eigen::MatrixXd::Zero(Index{height} * width, classes);
    for (Index i = 0; const detail::grid_pixel& p : grid) v(i++, std::max(p.code, 0)) = p.code < 0 ? 0 : p.votes;
    const auto solve_path = [&](int first, int size, int step) {
        Eigen::MatrixXd system = Eigen::MatrixXd::Identity(size, size);
        for (int n = 1; n < size; ++n) {
            const detail::grid_pixel& p = *(grid.begin() + first + Index{n} * step);
            const double weight = 9 * std::exp(-std::max((step == 1 ? p.left : p.up) - 1.0, 0.0) / 2);
            system.block<2, 2>(n - 1, n - 1) += weight * Eigen::Matrix2d{{1, -1}, {-1, 1}};
        }
        auto path = v(Eigen::seqN(first, size, step), Eigen::seqN(0, classes));
        // By columns, since the sanitizer rejects the AVX-512 matrix product of Eigen 5 on this path.
        const Eigen::LDLT<Eigen::MatrixXd> factors(system);
        Eigen::MatrixXd solved = path;
        for (Index k = 0; k < classes; ++k) solved.col(k) = factors.solve(solved.col(k).eval());
        path = solved;
    };
    for (int y = 0; y < height; ++y) solve_path(y * width, width, 1);
    for (int x = 0; x < width; ++x) solve_path(x, height, width);
    const support::floats found = detail::diffused_votes(grid, width, {0, height}, classes, {3, 1, 2}, {"test", 2});
    CHECK((found.cast<double>() - v).cwiseAbs().maxCoeff<Eigen::PropagateNaN>() < 2e-3);
}

TEST_CASE("place removes speckle, with labels, without them and in the next scene") {
    scene s(60, 72, 0.5, 1, fields);
    s.points(100, 0) = std::nanf("");
    s.truth[100] = graphml::unlabeled;
    const auto fitted = s.fit(8);
    CHECK(s.accuracy(s.fit(8, 0).labels) < 0.87);
    CHECK(s.accuracy(fitted.labels) > 0.96);
    CHECK((fitted.labels[100] == graphml::unlabeled && fitted.scores.row(100).isZero(0)));
    CHECK(fitted.scores.bottomRows(4000).rowwise().sum().isOnes(1e-4F));
    const auto clusters = graphml::fit(s.points, {.classes = 3, .image = s.image, .landmarks = 30});
    CHECK(graphml::score(clusters.labels, s.truth, {.match_classes = true}).accuracy > 0.95);

    const scene next(50, 40, 0.5, 2, [](int row, int column) { return fields(column, row); });
    const graphml::model model = graphml::model::from_bytes(fitted.model.to_bytes());
    CHECK(next.accuracy(model.predict(next.points, {.image = next.image}).labels) > 0.95);
    CHECK(next.accuracy(model.predict(next.points).labels) < 0.88);
}

TEST_CASE("a given label stands against its field, and no class spreads from one frame to the next") {
    const scene s(40, 48, 0.4, 1, fields);
    Eigen::VectorXi labels = s.some_labels(8);
    labels[10] = 2;
    const auto fitted = graphml::fit(s.points, labels, {.image = s.image, .spatial = 4, .landmarks = 30});
    CHECK((labels.array() == graphml::unlabeled || labels.array() == fitted.labels.array()).all());
    const support::floats video = s.points.replicate(3, 1);
    const support::floats alone = fitted.model.predict(s.points, {.image = s.image}).scores;
    CHECK(fitted.model.predict(video, {.image = s.image}).scores.isApprox(alone.replicate(3, 1), 1e-3F));
}

TEST_CASE("place is left out where it would harm") {
    starling::random_stream random(1);
    const scene shuffled(60, 60, 0.3, 1, [&](int, int) { return static_cast<int>(random.below(3)); });
    const scene dashes(60, 72, 0.17, 1,
                       [](int row, int column) { return row % 11 == 5 && column % 9 < 6 ? 3 : fields(row, column); });
    scene mixtures(60, 60, 0.002, 1, [](int, int) { return 0; });
    for (int i = 0; i < 3600; ++i) {
        const int row = i / 60;
        const double share = std::sin(0.1 * row) * std::cos(0.13 * (i % 60));
        mixtures.points.row(i).array() += static_cast<float>(share) * Eigen::Array<float, 1, 5>(1, -1, 1, 0.5F, -1);
        mixtures.truth[i] = share > 0 ? 1 : 0;
    }
    for (const scene* const s : {&shuffled, &dashes, &std::as_const(mixtures)}) {
        for (const int each : {2, 10}) {
            const auto fitted = s->fit(each);
            CHECK(fitted.model.choices().spatial == 0);
            CHECK(fitted.scores == s->fit(each, 0).scores);
        }
    }
}

TEST_CASE("place removes speckle, but keeps thin roads") {
    const auto is_road = [](int row, int column) { return row == 30 + column / 5 || (column + row / 3) / 2 == 30; };
    const scene s(60, 72, 0.2, 1, [&](int row, int column) { return is_road(row, column) ? 3 : fields(row, column); });
    const auto fitted = s.fit(10, 4);
    const auto agreed = graphml::score(fitted.labels, s.truth);
    CHECK(agreed.accuracy > 0.99);
    CHECK(10 * agreed.classes[3].right > 9 * agreed.classes[3].size);
    const scene roads(60, 72, 0.17, 1, [](int row, int column) { return row % 11 == 5 ? 3 : fields(row, column); });
    for (const int each : {2, 10}) {
        CHECK(graphml::score(roads.fit(each).labels, roads.truth).right >=
              graphml::score(roads.fit(each, 0).labels, roads.truth).right);
    }
}

TEST_CASE("held-out labels overrule a scene whose roughness speaks for place") {
    const scene s(60, 72, 0.42, 1, [](int row, int column) {
        return row % 15 == 5 && column % 3 == 0 ? 3 + row % 2 : fields(row, column);
    });
    CHECK(s.fit(1).model.choices().spatial == 4);
    CHECK(s.fit(30).model.choices().spatial < 4);
}

TEST_CASE("a large scene is fitted on a sample, and labelled block by block") {
    scene s(1100, 250, 0.5, 1,
            [](int row, int column) { return row == 900 && column == 7 ? 3 : fields(row / 2, column / 2); });
    s.points.topRows(Index{250} * 300).setConstant(std::nanf(""));
    s.truth.head(Index{250} * 300).setConstant(graphml::unlabeled);
    Eigen::VectorXi labels = (s.truth.array() == 3).select(s.truth, graphml::unlabeled);
    for (Index i = 0; i < labels.size(); i += 4999) labels[i] = s.truth[i];
    Index most = 0;
    const graphml::point_source source{labels.size(), 5,
                                       [&](Index first, Index count) -> graphml::point_block {
                                           most = std::max(most, count);
                                           CHECK((first % 250 == 0 && count % 250 == 0));
                                           return Eigen::MatrixXd(s.points.middleRows(first, count).cast<double>());
                                       },
                                       [&](Index first, Index count) { return labels.segment(first, count).eval(); }};
    graphml::fit_options options{.image = s.image, .landmarks = 20, .suggest = 40, .threads = 3};
    const auto whole = graphml::fit(s.points, labels, options);
    CHECK(s.accuracy(whole.labels) > 0.98);
    CHECK(whole.classes.size() == 4);
    CHECK(std::set(whole.suggestions.begin(), whole.suggestions.end()).size() == 40);
    CHECK((labels(whole.suggestions).array() == graphml::unlabeled && s.truth(whole.suggestions).array() >= 0).all());
    Index next = 0;
    const auto compare = [&](Index first, const graphml::result& block) {
        CHECK(first == std::exchange(next, first + block.labels.size()));
        CHECK(block.scores == whole.scores.middleRows(first, block.labels.size()));
    };
    options.threads = 1;
    CHECK(graphml::fit(source, compare, options).labels.size() == 0);
    CHECK((next == labels.size() && most < next));
}

TEST_CASE("place counts in a large scene that is mostly empty") {
    scene s(2000, 100, 0.5, 1, fields);
    s.points.topRows(Index{1960} * 100).setConstant(std::nanf(""));
    const auto found = graphml::fit(s.points, {.classes = 3, .image = s.image, .landmarks = 20});
    CHECK(graphml::score(found.labels.tail(4000), s.truth.tail(4000), {.match_classes = true}).accuracy > 0.95);
}

TEST_CASE("a sample keeps a rare class among many labels") {
    support::blobs b(150'000, 2, 0.1);
    b.points.bottomRows(4).col(4).array() += 5;
    b.truth.tail(4).setConstant(7);
    Eigen::VectorXi labels = b.truth;
    labels.tail(2).setConstant(graphml::unlabeled);
    CHECK(graphml::fit(b.points, labels, {.learn_metric = false, .landmarks = 20}).classes == Eigen::Vector3i(0, 1, 7));
}

TEST_CASE("suggestions spread over the borders between classes, and teach more than random labels") {
    const scene board(50, 50, 0, 1, [](int row, int column) { return (row / 17 + column / 17) % 2; });
    const support::floats x = support::floats::NullaryExpr(
        2500, 2, [](Index i, Index j) { return static_cast<float>(j == 0 ? i / 50 : i % 50); });
    Eigen::VectorXi labels = board.some_labels(10);
    for (int round = 0; round < 4; ++round) {
        const auto asked = graphml::fit(x, labels, {.landmarks = 100, .suggest = 20}).suggestions;
        labels(asked) = board.truth(asked);
    }
    CHECK((labels.array() != graphml::unlabeled).count() == 100);
    CHECK(board.accuracy(graphml::fit(x, labels, {.landmarks = 100}).labels) >
          board.accuracy(graphml::fit(x, board.some_labels(50), {.landmarks = 100}).labels) + 0.02);
}

TEST_CASE("fit names what is wrong with a source, and with the spatial range") {
    const support::blobs b(30, 2, 0.3);
    const auto error_with = [&](const graphml::point_source& source, const graphml::fit_options& options) {
        return error_of([&] { return graphml::fit(source, {}, options); });
    };
    const auto read = [&](Index, Index) -> graphml::point_block { return b.points; };
    CHECK(has(error_with({30, 5}, {.classes = 2}), "needs `read`"));
    CHECK(has(error_with({30, 4, read}, {.classes = 2, .image = {5, 6}}), "30 points of 4 columns, but gave 30 of 5"));
    CHECK(has(error_with({30, 5, read}, {.classes = 2, .spatial = 2}), "spatial = 2 needs the points' shape"));
    CHECK(has(error_with({30, 5, read}, {.classes = 2, .image = {5, 6}, .spatial = 21}), "spatial = 21"));
}

TEST_CASE("a pixel with a fill value has the result of one with NaN") {
    const scene s(40, 48, 0.2, 1, fields);
    const Eigen::VectorXi labels = s.some_labels(5);
    const auto with_gaps = [&](float mark) {
        support::floats points = s.points.cast<float>();
        for (Index i = 0; i < points.rows(); i += 7) points(i, i % points.cols()) = mark;
        return points;
    };
    graphml::fit_options options{.image = s.image, .patch = GENERATE(1, 3), .landmarks = 30};
    const auto expected = graphml::fit(with_gaps(std::numeric_limits<float>::quiet_NaN()), labels, options);
    REQUIRE(expected.labels[7] == graphml::unlabeled);
    CHECK(graphml::fit(with_gaps(-9999), labels, options).labels == expected.labels);
    CHECK(graphml::fit(with_gaps(-32768).cast<double>(), labels, options).labels == expected.labels);
    CHECK(expected.model.predict(with_gaps(-99999), {.image = s.image}).labels[7] == graphml::unlabeled);
    CHECK(expected.model.predict(with_gaps(-9999), {.image = s.image, .fill_values = {}}).labels[7] >= 0);
    options.fill_values = {255};
    CHECK(graphml::fit(with_gaps(255), labels, options).labels == expected.labels);
    CHECK(graphml::fit(with_gaps(-9999), labels, {.landmarks = 30}).labels[7] >= 0); // a table has none
}
