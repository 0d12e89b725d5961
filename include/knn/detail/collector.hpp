#pragma once

#include <knn/detail/points.hpp>

#include <concepts>
#include <cstddef>
#include <limits>

namespace starling::knn::detail {

/// How far a search still has to look.
template <real Scalar>
struct horizon {
    Scalar limit = infinity<Scalar>; ///< no key above this matters
    double reach = infinity<double>; ///< nor does an exact distance above this
    bool blurred = false;            ///< keys rule out too little, having overflowed, say; boxes need exact distances
};

/// Gathers the answer to one query from the slots that an index shows it. `take_identical` is for copies of one point
/// in the order of their rows.
template <class Collector>
concept collector = requires(Collector c, std::size_t first, std::size_t count) {
    c.gauge().keys(first);
    c.horizon().limit;
    c.take(first, count);
    c.take_identical(first, count);
};

/// A batch of queries, as an index sees it: `start` readies a collector for query i, and `finish` files its answer.
template <class Job>
concept query_job =
    collector<typename Job::collector_type> && requires(const Job job, typename Job::collector_type c, std::size_t i) {
        job.prefetch(i);
        job.start(c, i, c.gauge().query());
        job.finish(c, i);
    };

template <class Gauge>
concept measuring = real<typename Gauge::scalar> && requires(const Gauge g) { g.keys(0); };

/// The horizon of a search for what rounds to at most `radius`.
template <measuring Gauge>
horizon<typename Gauge::scalar> horizon_at(const Gauge& gauge, typename Gauge::scalar radius) {
    using scalar = typename Gauge::scalar;
    using limits = std::numeric_limits<scalar>;
    if (radius == infinity<scalar>) return {};
    const double reach = double{radius} * (1 + double{limits::epsilon()}) + double{limits::denorm_min()};
    const scalar key = gauge.key_of(reach);
    return {gauge.above(key), reach, !(gauge.above(key) / 2 < key) || key > limits::max() / 2};
}

} // namespace starling::knn::detail
