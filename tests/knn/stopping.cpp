#include <tests/knn/oracle.hpp>
#include <tests/support/test.hpp>

#include <atomic>
#include <functional>
#include <stop_token>

namespace {

/// Counts units of work, and requests a stop at one of them.
struct work_counter {
    std::stop_source source;
    std::atomic<long> done = 0;
    long stop_at = 0;

    void count() {
        if (++done == stop_at) source.request_stop();
    }
};

/// Its unit of work is one pack along one axis.
struct counted_metric : knn::manhattan {
    work_counter* counter;

    template <class T>
    [[nodiscard]] T add(const T& total, const T& a, const T& b, Eigen::Index axis) const {
        counter->count();
        return knn::manhattan::add(total, a, b, axis);
    }
};

oracle::table points_to_stop(Eigen::Index size) {
    starling::random_stream random(1);
    return oracle::make_points(oracle::shape::uniform, size, 2, random);
}

/// Runs `call(stop)` to its end, and then with a stop at a quarter and at three quarters of that work.
void check_stops_soon(work_counter& counter, const std::string& name,
                      const std::function<void(std::stop_token)>& call) {
    CAPTURE(name);
    counter.stop_at = counter.done = 0;
    call({});
    const long whole = counter.done;
    for (const long stop_at : {whole / 4, whole * 3 / 4}) {
        counter.source = {};
        counter.done = 0;
        counter.stop_at = stop_at;
        CHECK(error_of<starling::stopped_error>([&] { call(counter.source.get_token()); }) ==
              "knn::" + name + ": stopped by its token");
        CHECK(counter.done < stop_at + whole / 20);
    }
}

template <class Searched>
void check_queries_stop(work_counter& counter, const Searched& index, const oracle::table& points) {
    const auto before = index.nearest(points, 3, {.threads = 1});
    const auto check = [&](const std::string& name, const auto& query) {
        check_stops_soon(counter, name, [&](const std::stop_token& stop) { query({.threads = 1, .stop = stop}); });
    };
    using options = knn::query_options;
    check("nearest", std::function([&](const options& o) { return index.nearest(points, 3, o); }));
    check("nearest_others", std::function([&](const options& o) { return index.nearest_others(3, o); }));
    check("within", std::function([&](const options& o) { return index.within(points, 0.1, o); }));
    check("nearest_within", std::function([&](const options& o) { return index.nearest_within(points, 3, 0.1, o); }));
    check("pairs_within", std::function([&](const options& o) { return index.pairs_within(0.1, o); }));
    check("count_pairs", std::function([&](const options& o) { return index.count_pairs(points, 0.1, o); }));
    check("count_within", std::function([&](const options& o) { return index.count_within(points, 0.1, o); }));

    counter.source = {};
    counter.stop_at = counter.done + 5000;
    const options shared{.threads = 3, .stop = counter.source.get_token()};
    CHECK_THROWS_AS(index.nearest(points, 3, shared), starling::stopped_error);
    CHECK(index.nearest(points, 3).indices == before.indices);
}

} // namespace

TEST_CASE("a batch of queries ends soon after a stop, and the index goes on working") {
    const oracle::table points = points_to_stop(1500);
    work_counter counter;
    const counted_metric metric{{}, &counter};
    check_queries_stop(counter, knn::kd_tree(points, metric), points);
    check_queries_stop(counter, knn::brute_force(points, metric), points);
}

TEST_CASE("building a tree ends soon after a stop") {
    const oracle::table points = points_to_stop(60'000);
    work_counter counter;
    const auto counted_axis = [&](const knn::cell<double>& c) {
        counter.count();
        return knn::largest_range{}(c);
    };
    check_stops_soon(counter, "kd_tree", [&](const std::stop_token& stop) {
        knn::kd_tree<double>(points, knn::euclidean{}, counted_axis, {}, {.threads = 1, .stop = stop});
    });
}

TEST_CASE("a stop that has come already ends every long call, but not the queries of an index that was built") {
    const oracle::table points = points_to_stop(20);
    std::stop_source source;
    const std::stop_token stop = source.get_token();
    const knn::kd_tree<double> tree(points, {.stop = stop});
    source.request_stop();
    const auto found = tree.nearest(points, 1);
    constexpr auto uniform = knn::weighting::uniform;
    CHECK_THROWS_AS(knn::kd_tree<double>(points, {.stop = stop}), starling::stopped_error);
    CHECK_THROWS_AS(knn::brute_force<double>(points, {.stop = stop}), starling::stopped_error);
    CHECK_THROWS_AS(knn::auto_index<double>(points, {.stop = stop}), starling::stopped_error);
    CHECK_THROWS_AS(knn::classify(found, Eigen::VectorXi::Zero(20), uniform, {}, {stop}), starling::stopped_error);
    CHECK_THROWS_AS(knn::regress(found, points, uniform, {}, {stop}), starling::stopped_error);
}
