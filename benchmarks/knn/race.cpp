// Starling beside its peers, on one thread.

#include "../chart.hpp"
#include "../measure.hpp"
#include "benchmarks.hpp"
#include "clouds.hpp"
#include "peers.hpp"

#include <knn/knn.hpp>

#include <array>
#include <limits>
#include <map>
#include <stdexcept>

namespace bench {
namespace {

namespace knn = starling::knn;

template <real Scalar>
struct event {
    const row_matrix<Scalar>* queries = nullptr;
    int k = 0;
    double sum = 0; ///< of the k-th distances, on which all must agree
};

/// Milliseconds for the build, and then microseconds for a query of each event.
using times = std::vector<double>;

template <real Scalar>
double microseconds_each(const searcher<Scalar>& search, event<Scalar>& e) {
    double sum = 0;
    const double seconds = best_seconds_of([&] { sum = search(*e.queries, e.k); });
    if (e.sum == 0) e.sum = sum;
    if (std::abs(sum / e.sum - 1) > 1e-6) throw std::logic_error(concat("the answers differ: ", sum, " and ", e.sum));
    return seconds * 1e6 / static_cast<double>(e.queries->rows());
}

/// Each figure is for the leaf size that is best for it. A fiftieth of the queries chooses that.
template <real Scalar>
times time_peer(const peer<Scalar>& p, std::vector<event<Scalar>>& events) {
    times best{std::numeric_limits<double>::infinity()};
    std::vector<searcher<Scalar>> trees;
    for (const int leaf_size : {8, 16, 32, 64, 128}) {
        searcher<Scalar>& tree = trees.emplace_back();
        best[0] = std::min(best[0], 1e3 * best_seconds_of([&] { tree = p.build(leaf_size); }, 2));
    }
    for (event<Scalar>& e : events) {
        const row_matrix<Scalar> few = e.queries->topRows(e.queries->rows() / 50);
        std::map<double, const searcher<Scalar>*> by_time;
        for (const auto& tree : trees) by_time[best_seconds_of([&] { tree(few, e.k); }, 2)] = &tree;
        best.push_back(microseconds_each(*by_time.begin()->second, e));
    }
    return best;
}

/// The events as batches, and then the first two query by query.
template <real Scalar, int Dim>
times time_starling(const row_matrix<Scalar>& points, std::vector<event<Scalar>>& events) {
    knn::kd_tree<Scalar, Dim> tree(points);
    times all{1e3 * best_seconds_of([&] { tree = knn::kd_tree<Scalar, Dim>(points, {.threads = 1}); })};
    const searcher<Scalar> batched = [&](const row_matrix<Scalar>& queries, int k) {
        return tree.nearest(queries, k, {.threads = 1}).distances.col(k - 1).template cast<double>().sum();
    };
    const searcher<Scalar> singly = [&](const row_matrix<Scalar>& queries, int k) {
        const auto size = static_cast<std::size_t>(k);
        std::vector<knn::neighbor<Scalar>> found(static_cast<std::size_t>(queries.rows()) * size);
        double sum = 0;
        for (Index i = 0; i < queries.rows(); ++i) {
            const auto row = std::span(found).subspan(static_cast<std::size_t>(i) * size, size);
            tree.nearest_to(queries.row(i), row);
            sum += row.back().distance;
        }
        return sum;
    };
    for (event<Scalar>& e : events) all.push_back(microseconds_each(batched, e));
    for (std::size_t i = 0; i < 2; ++i) all.push_back(microseconds_each(singly, events[i]));
    return all;
}

template <real Scalar, int Dim>
void race_on(const cloud<Scalar>& c, chart& drawn) {
    const row_matrix<Scalar> sorted = in_spatial_order(c.queries);
    std::vector<event<Scalar>> events{{&c.queries, 5}, {&c.queries, 32}, {&sorted, 5}, {&sorted, 32}};
    const std::array<std::string_view, 3> panels{"build (ms)", "k = 5 (µs a query)", "k = 32 (µs a query)"};
    const auto show = [&](const std::string& name, const times& figures) {
        std::vector<std::string> cells{name};
        for (const double figure : figures) cells.push_back(fixed(figure, 2));
        print_row(cells);
        for (std::size_t i = 0; i < panels.size() && name != "lead"; ++i)
            drawn.add(panels[i], name, c.name, figures[i]);
    };
    print_row({c.name, "build ms", "k=5 us", "k=32 us", "sorted 5", "sorted 32", "single 5", "single 32"});
    const times ours = time_starling<Scalar, Dim>(c.points, events);
    show("Starling", ours);
    times leads(ours.size(), std::numeric_limits<double>::infinity());
    for (const peer<Scalar>& p : peers_for(c.points)) {
        times theirs = time_peer(p, events);
        theirs.insert(theirs.end(), {theirs[1], theirs[2]}); // they always answer one query at a time
        show(p.name, theirs);
        for (std::size_t i = 0; i < ours.size(); ++i) leads[i] = std::min(leads[i], theirs[i] / ours[i]);
    }
    show("lead", leads);
}

template <real Scalar>
void race(const std::filesystem::path& results, std::string_view type) {
    chart drawn(results / concat("peers-", type, "-", starling::detail::simd::target.name, ".csv"), "points", "time");
    race_on<Scalar, 3>(uniform_cloud<Scalar>(), drawn);
    race_on<Scalar, 3>(clustered_cloud<Scalar>(), drawn);
    race_on<Scalar, 10>(correlated_cloud<Scalar>(), drawn);
    drawn.save();
}

} // namespace

void race_float(const std::filesystem::path& results) {
    race<float>(results, "float");
}

void race_double(const std::filesystem::path& results) {
    race<double>(results, "double");
}

} // namespace bench
