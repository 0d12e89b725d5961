#pragma once

// A plain double loop, and the checks that compare an index with it. It needs no test framework, so that it also
// builds for other processors.

#include <knn/knn.hpp>
#include <starling/random.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace knn = starling::knn;

namespace oracle {

using Eigen::Index;
using starling::support::concat;
using table = starling::row_matrix<double>;
using ranking = std::vector<std::pair<double, Index>>;

/// A product that is rounded before it is added to anything.
inline double square(double x) {
    volatile double product = x * x;
    return product;
}

template <class Metric>
double distance(const Metric& metric, const double* a, const double* b, Index dimension) {
    double total = 0;
    for (Index axis = 0; axis < dimension; ++axis) {
        double gap = std::abs(a[axis] - b[axis]);
        if constexpr (std::is_same_v<Metric, knn::periodic_box>) {
            const double size = metric.sizes()[static_cast<std::size_t>(axis) % metric.sizes().size()];
            gap = std::min(gap, size - std::max(a[axis], b[axis]) + std::min(a[axis], b[axis]));
        }
        if constexpr (std::is_same_v<Metric, knn::chebyshev>) {
            total = std::max(total, gap);
        } else {
            total += std::is_same_v<Metric, knn::manhattan> ? gap : square(gap);
        }
    }
    return std::is_same_v<Metric, knn::chebyshev> || std::is_same_v<Metric, knn::manhattan> ? total : std::sqrt(total);
}

/// The `most` nearest points to row i of `queries`, in order.
template <class Metric>
ranking rank(const Metric& metric, const table& points, const table& queries, Index i, Index most) {
    ranking all;
    all.reserve(static_cast<std::size_t>(points.rows()));
    for (Index row = 0; row < points.rows(); ++row) {
        all.emplace_back(distance(metric, &points(row, 0), &queries(i, 0), points.cols()), row);
    }
    std::partial_sort(all.begin(), all.begin() + most, all.end());
    all.resize(static_cast<std::size_t>(most));
    return all;
}

/// Throws unless the `size` neighbours are the first `wanted` of a ranking, bit for bit.
template <class Scalar>
void expect(const std::string& what, const ranking& all, Index wanted, const Index* indices, const Scalar* distances,
            Index size) {
    if (size != wanted) throw std::logic_error(concat(what, ": ", size, " neighbours instead of ", wanted));
    for (Index j = 0; j < size; ++j) {
        const auto [exact, row] = all[static_cast<std::size_t>(j)];
        if (indices[j] == row && distances[j] == static_cast<Scalar>(exact)) continue;
        throw std::logic_error(concat(what, ": neighbour ", j, " is ", indices[j], " at ", distances[j], " instead of ",
                                      row, " at ", exact));
    }
}

template <class Scalar>
void expect(const std::string& what, const ranking& all, Index wanted, std::span<const knn::neighbor<Scalar>> found) {
    std::vector<Index> indices;
    std::vector<Scalar> distances;
    for (const auto [index, distance] : found) {
        indices.push_back(index);
        distances.push_back(distance);
    }
    expect(what, all, wanted, indices.data(), distances.data(), std::ssize(found));
}

/// Puts every kind of query to an index. The radius is a real neighbour's distance, so that points lie on the rim.
template <class Searched, class Metric>
void check_queries(const Searched& index, const Metric& metric, const table& points, const table& queries, Index k) {
    using scalar = typename Searched::scalar;
    const starling::row_matrix<scalar> asked(queries.cast<scalar>().array());
    const auto radius = static_cast<scalar>(rank(metric, points, queries, 0, k).back().first);
    const auto nearest = index.nearest(asked, k);
    const auto within = index.within(asked, radius);
    const auto few = index.nearest_within(asked, k / 2, radius);
    const auto counts = index.count_within(asked, radius);
    std::vector<knn::neighbor<scalar>> alone(static_cast<std::size_t>(k));
    std::vector<knn::neighbor<scalar>> around;
    for (Index i = 0; i < queries.rows(); ++i) {
        const ranking all = rank(metric, points, queries, i, points.rows());
        const auto inside = std::ranges::count_if(all, [&](auto n) { return static_cast<scalar>(n.first) <= radius; });
        expect("nearest", all, k, &nearest.indices(i, 0), &nearest.distances(i, 0), nearest.indices.cols());
        expect("within", all, inside, within.indices_of(i).data(), within.distances_of(i).data(), within.count(i));
        expect("nearest_within", all, std::min(inside, k / 2), few.indices_of(i).data(), few.distances_of(i).data(),
               few.count(i));
        if (counts[i] != inside) throw std::logic_error(concat("count_within: ", counts[i], " instead of ", inside));
        index.nearest_to(asked.row(i), alone);
        for (Index j = 0; j < k; ++j) {
            const knn::neighbor<scalar> batched{nearest.indices(i, j), nearest.distances(i, j)};
            if (alone[static_cast<std::size_t>(j)] != batched) throw std::logic_error("nearest_to differs");
        }
        const auto found = static_cast<std::size_t>(index.nearest_to(asked.row(i), alone, radius));
        expect<scalar>("nearest_to with a radius", all, std::min(inside, k), std::span(alone).first(found));
        if (found < alone.size() && alone.back().index != knn::no_neighbor) throw std::logic_error("no padding");
        index.within(asked.row(i), radius, around);
        expect<scalar>("within for one point", all, inside, around);
    }
}

template <class Searched, class Metric>
void check_others(const Searched& index, const Metric& metric, const table& points, Index k) {
    const auto others = index.nearest_others(k);
    for (Index i = 0; k > 0 && i < points.rows(); i += 1 + points.size() / 600) {
        ranking all = rank(metric, points, points, i, k + 1);
        std::erase_if(all, [&](auto n) { return n.second == i; });
        expect("nearest_others", all, k, &others.indices(i, 0), &others.distances(i, 0), others.indices.cols());
    }
}

enum class shape : std::uint8_t { uniform, grid, duplicates, two_values, line, clusters, sorted, halving, sparse };
inline constexpr int shapes = 9;

/// Points in the unit box.
inline table make_points(shape kind, Index size, Index dimension, starling::random_stream& random) {
    table points(size, dimension);
    for (Index i = 0; i < size; ++i) {
        const double along = random.uniform();
        const auto earlier = static_cast<Index>(along * static_cast<double>(std::min<Index>(i, 12)));
        for (Index axis = 0; axis < dimension; ++axis) {
            const double u = random.uniform();
            points(i, axis) = [&] {
                switch (kind) {
                case shape::grid: return std::floor(u * 9) / 8;
                case shape::duplicates: return i < 12 ? u : points(earlier, axis);
                case shape::two_values: return 0.25 + std::floor(2 * along) / 2;
                case shape::line: return along / static_cast<double>(1 + axis);
                case shape::clusters: return i < 12 ? u / 2 : points(earlier, axis) + u * 1e-6;
                case shape::sorted: return 1 - static_cast<double>(i) / static_cast<double>(size);
                case shape::halving: return std::exp2(-140 * along) * u;
                case shape::sparse: return u * static_cast<double>(dimension) < 1 ? 1.0 : 0.0;
                default: return u;
                }
            }();
        }
    }
    return points;
}

/// One seeded case. Its numbers are Scalars, scaled by a power of two that may make their squares overflow or vanish.
template <class Scalar>
struct trial {
    table points;
    table queries;
    double scale = 1;
    Index k = 1;
    knn::tree_options options;

    explicit trial(std::uint64_t seed, Index dimension = 0, Index most_numbers = 200'000) {
        starling::random_stream random(seed);
        const auto pick = [&](std::vector<int> choices) { return choices[random() % choices.size()]; };
        const auto kind = static_cast<shape>(seed % shapes);
        if (dimension == 0) dimension = pick({1, 2, 3, 3, 5, 17, 100});
        const Index wanted = pick({1, 2, 15, 17, 100, 700, 2500, dimension == 17 ? 9000 : 1000});
        const Index size = std::min(wanted, most_numbers / dimension);
        scale = std::exp2(pick({0, 0, 0, 0, 127, 64, -70, -135}));
        const Index more = dimension <= 5 && size <= 1000 ? 32 + size / 8 : 6; // enough to form packets
        const table all =
            (make_points(kind, size + more, dimension, random) * scale).cast<Scalar>().template cast<double>();
        points = all.topRows(size);
        queries.resize(more + 4, dimension);
        queries << all.bottomRows(more + 1),
            (make_points(shape::uniform, 3, dimension, random) * scale).cast<Scalar>().template cast<double>();
        k = std::min<Index>(size, pick({1, 2, 5, 10, 11, 32, 70, 300}));
        options = {.bucket_size = pick({0, 0, 1, 5, 16, 300}), .threads = pick({1, 2})};
    }

    template <class Searched, class Metric>
    void check(const Searched& index, const Metric& metric) const {
        check_queries(index, metric, points, queries, k);
        if (points.size() * k <= 30'000) check_others(index, metric, points, std::min(k, points.rows() - 1));
    }

    [[nodiscard]] starling::row_matrix<Scalar> input() const { return points.cast<Scalar>(); }
};

} // namespace oracle
