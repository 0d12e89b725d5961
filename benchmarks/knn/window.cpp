// A window of a million points that gains and loses 5,000 a step, and answers 5,000 queries.

#include "../measure.hpp"
#include "benchmarks.hpp"
#include "clouds.hpp"
#include "nanoflann_points.hpp"

#include <knn/knn.hpp>

#include <nanoflann.hpp>

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <ranges>
#include <stdexcept>

namespace bench {
namespace {

namespace knn = starling::knn;

constexpr Index window = 1'000'000;
constexpr Index batch = 5000;
constexpr Index steps = 250; // more than one turnover, so that every kind of rebuilding is paid for
constexpr int k = 5;

/// The points in the order of their arrival. A step's queries are the points that arrive in the next.
using stream = row_matrix<float>;

auto queries_of(const stream& points, Index step) {
    return points.middleRows(window + (step + 1) * batch, batch);
}

/// Each leaf size keeps its own index.
class nanoflann_window {
public:
    nanoflann_window(const stream& points, std::size_t leaf_size)
        : points_(&points), source_{points.data(), window},
          index_(3, source_, {leaf_size}, static_cast<std::size_t>(points.rows())) {}

    double step(Index number) {
        const auto first = static_cast<std::uint32_t>(number * batch);
        source_.size += batch;
        index_.addPoints(first + std::uint32_t{window}, first + std::uint32_t{window + batch - 1});
        for (std::size_t i = 0; i < batch; ++i) index_.removePoint(first + i);
        double sum = 0;
        for (Index i = 0; i < batch; ++i) {
            std::array<std::size_t, k> rows{};
            std::array<float, k> squares{};
            nanoflann::KNNResultSet<float> found(k);
            found.init(rows.data(), squares.data());
            index_.findNeighbors(found, queries_of(*points_, number).row(i).data(), {});
            sum += std::sqrt(squares.back());
        }
        return sum;
    }

private:
    using source = nanoflann_points<float, 3>;

    const stream* points_;
    source source_;
    nanoflann::KDTreeSingleIndexDynamicAdaptor<nanoflann::L2_Simple_Adaptor<float, source>, source, 3> index_;
};

/// All take turns at each step.
void slide(const std::string& name, const stream& points) {
    knn::dynamic_index<float, 3> map({.threads = 1});
    map.insert(points.topRows(window));
    std::array<nanoflann_window, 2> peers{{{points, 16}, {points, 48}}};
    std::array<double, 4> seconds{};
    double longest = 0;
    std::size_t bytes = 0;
    for (Index step = 0; step < steps; ++step) {
        knn::neighbors<float> found;
        knn::neighbors<float> expected;
        const double own = seconds_of([&] {
            map.insert(points.middleRows(window + step * batch, batch));
            map.erase(std::views::iota(step * batch, (step + 1) * batch));
            found = map.nearest(queries_of(points, step), k, {.threads = 1});
        });
        seconds[0] += own;
        longest = std::max(longest, own);
        bytes = std::max(bytes, map.bytes());
        seconds[1] += seconds_of([&] {
            const knn::kd_tree<float, 3> tree(points.middleRows((step + 1) * batch, window), {.threads = 1});
            expected = tree.nearest(queries_of(points, step), k, {.threads = 1});
        });
        bool same = found.distances == expected.distances &&
                    (found.indices.array() == expected.indices.array() + (step + 1) * batch).all();
        for (std::size_t i = 0; i < peers.size(); ++i) {
            double sum = 0;
            seconds[2 + i] += seconds_of([&] { sum = peers[i].step(step); });
            same = same && std::abs(sum / found.distances.col(k - 1).cast<double>().sum() - 1) < 1e-5;
        }
        if (!same) throw std::logic_error(concat("the answers differ at step ", step));
    }
    const auto each = [](double total) { return fixed(total * 1e3 / steps, 1); };
    const double theirs = std::min(seconds[2], seconds[3]);
    print_row({name, each(seconds[0]), fixed(longest * 1e3, 0), each(seconds[1]), fixed(seconds[1] / seconds[0], 1),
               each(theirs), fixed(theirs / seconds[0], 1), fixed(static_cast<double>(bytes) / window, 0)});
}

} // namespace

void sliding_window(const std::filesystem::path& /*results*/) {
    print_row({"ms a step", "dynamic_index", "longest", "new kd_tree", "lead", "nanoflann", "lead", "bytes a point"});
    stream points = uniform_cloud<float>(window + (steps + 1) * batch).points;
    slide("in place", points);
    // As a vehicle's map: points arrive at one end, and leave at the other.
    points.col(0) = points.col(0) / 10 + Eigen::VectorXf::LinSpaced(points.rows(), 0, 20);
    slide("moving", points);
}

} // namespace bench
