#include <tests/graphml/support.hpp>

#include <atomic>
#include <chrono>
#include <stop_token>
#include <thread>

namespace {

template <class Call>
bool is_stopped(const Call& call) {
    return has(error_of<starling::stopped_error>(call), "stopped by its token");
}

/// Whether a stop from another thread ends a call that would otherwise go on for a very long time.
template <class Call>
bool is_stopped_on_the_way(const Call& call) {
    std::stop_source source;
    const std::jthread stopper([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        source.request_stop();
    });
    return is_stopped([&] { return call(source.get_token()); });
}

} // namespace

TEST_CASE("each long call of graphml throws once its token has been stopped, and a later one does not") {
    const support::blobs b(200, 2, 0.3);
    const support::floats& x = b.points;
    const Eigen::VectorXi labels = b.first_labels(10);
    std::stop_source source;
    const std::stop_token stop = source.get_token();
    const graphml::nystrom basis(x, {.landmarks = 20, .stop = stop});
    const graphml::knn_graph graph(x, {.eigenvectors = 5, .stop = stop});
    const graphml::learned_metric metric(x, labels, {.stop = stop});
    const auto fitted = graphml::fit(x, labels, {.landmarks = 20, .stop = stop});
    source.request_stop();

    CHECK(is_stopped([&] { return graphml::nystrom(x, {.stop = stop}); }));
    CHECK(is_stopped([&] { return basis.extend(x, stop); }));
    CHECK(is_stopped([&] { return graphml::knn_graph(x, {.stop = stop}); }));
    CHECK(is_stopped([&] { return graphml::learned_metric(x, labels, {.stop = stop}); }));
    CHECK(is_stopped([&] { return metric(x, stop); }));
    CHECK(is_stopped([&] { return graphml::mbo(basis, labels, {.stop = stop}); }));
    CHECK(is_stopped([&] { return graphml::poisson(graph, labels, {.stop = stop}); }));
    CHECK(is_stopped([&] { return graphml::mumford_shah(basis, x, {.classes = 2, .stop = stop}); }));
    CHECK(is_stopped([&] { return graphml::predict(basis.extend(x), graphml::mbo(basis, labels), {.stop = stop}); }));
    CHECK(is_stopped([&] { return graphml::fit(x, labels, {.stop = stop}); }));
    CHECK(is_stopped([&] { return fitted.model.predict(x, {.stop = stop}); }));
    CHECK(metric(x).rows() == 200);
    CHECK(fitted.model.predict(x).labels.tail(190) == fitted.labels.tail(190));
}

TEST_CASE("after a stop, each thread finishes no more than the points that it holds") {
    const support::floats x = support::blobs(40'000, 2, 0.3).points;
    for (const int threads : {1, 3}) {
        std::stop_source source;
        std::atomic<int> calls = 0;
        std::atomic<int> late_calls = 0;
        const auto kernel = [&](graphml::point p, graphml::point q) {
            if (source.stop_requested()) ++late_calls;
            if (++calls == 30'001) source.request_stop();
            return 1 / (1 + (p - q).squaredNorm());
        };
        const graphml::nystrom_options options{.landmarks = 10, .threads = threads, .stop = source.get_token()};
        CHECK(is_stopped([&] { return graphml::nystrom(x, kernel, options); }));
        CHECK(late_calls <= threads * 120 * 10);
    }
}

TEST_CASE("a stop reaches the steps of fit, and the eigensolver") {
    const support::blobs b(60'000, 2, 1, 1, 40);
    const Eigen::VectorXi labels = b.first_labels(2);
    for (graphml::fit_options options : {graphml::fit_options{.landmarks = 2000},
                                         {.basis = graphml::basis_kind::graph, .eigenvectors = 500},
                                         {.classes = 1000, .landmarks = 2}}) {
        CHECK(is_stopped_on_the_way([&](const std::stop_token& stop) {
            options.stop = stop;
            return options.classes > 0 ? graphml::fit(b.points, options) : graphml::fit(b.points, labels, options);
        }));
    }

    constexpr int size = 50'000;
    Eigen::SparseMatrix<double, Eigen::RowMajor> path(size, size);
    for (int i = 0; i < size; ++i) {
        path.startVec(i);
        for (int j = std::max(0, i - 1); j < std::min(size, i + 2); ++j) path.insertBack(i, j) = i == j ? 2 : -1;
    }
    path.finalize();
    CHECK(is_stopped_on_the_way([&](const std::stop_token& stop) {
        return graphml::lowest_eigenpairs(path, {.count = 5, .tolerance = 0, .stop = stop});
    }));
}
