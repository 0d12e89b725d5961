#pragma once

#include <graphml/detail/chunks.hpp>
#include <graphml/detail/numerics/centre_distances.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>

namespace starling::graphml::detail {

/// Lloyd's algorithm: moves each centre to the mean of the points nearest to it, up to `steps` times. Returns the sum
/// of |x - c|^2 - |x|^2 before the last move.
template <lazy = void>
double lloyd(const row_matrix<float>& points, row_matrix<float>& centres, int steps, const run_context& run) {
    Eigen::VectorXi nearest = Eigen::VectorXi::Constant(points.rows(), -1);
    Eigen::VectorXf distances(points.rows());
    const Index dimension = points.cols();
    for (int step = 0; step < steps; ++step) {
        const centre_distances to_centres(centres);
        std::atomic<bool> moved = false;
        for_chunks(points.rows(), run, [&](chunk_queue& chunks) {
            const panel<float> products = to_centres.buffer();
            for (chunk c; chunks.take(c);) {
                to_centres.multiply_by(strided<float>(points).middle_rows(c.first, c.size), products);
                bool any = false;
                for (Index i = 0; i < c.size; ++i) {
                    const auto found = to_centres.nearest(i, products);
                    any = any || nearest[c.first + i] != found.index;
                    nearest[c.first + i] = found.index;
                    distances[c.first + i] = found.distance;
                }
                if (any) moved = true;
            }
        });
        if (!moved) break;
        const panel<double> sums(centres.rows(), dimension + 1); // the last column counts the points
        for (Index i = 0; i < points.rows(); ++i) {
            add_numbers(&points(i, 0), dimension, sums.data(nearest[i]));
            ++sums.data(nearest[i])[dimension];
        }
        for (Index k = 0; k < centres.rows(); ++k) {
            const double count = sums.data(k)[dimension];
            for (Index j = 0; count > 0 && j < dimension; ++j)
                centres(k, j) = static_cast<float>(sums.data(k)[j] / count);
        }
    }
    double cost = 0;
    for (Index i = 0; steps > 0 && i < points.rows(); ++i) cost += distances[i];
    return cost;
}

/// Greedy k-means++, on the first few thousand of some points in random order. For each further centre it draws a few,
/// in proportion to their squared distance from the nearest so far, and keeps the one that lowers their sum most. Amid
/// noise, a single draw mostly falls in a cluster that has a centre already.
template <lazy = void>
row_matrix<float> kmeans_plus_plus(const row_matrix<float>& points, Index count, random_stream& random,
                                   const run_context& run) {
    const Index size = std::min(points.rows(), std::max<Index>(5000, 20 * count));
    const int draws = 3 + static_cast<int>(std::log(static_cast<double>(count)));
    row_matrix<float> centres(count, points.cols());
    Eigen::VectorXd squares = Eigen::VectorXd::Constant(size, std::numeric_limits<double>::infinity());
    Eigen::VectorXd tried(size);
    for (Index k = 0; k < count; ++k) {
        Eigen::VectorXd best = squares;
        for (int draw = 0; draw < (k == 0 ? 1 : draws); ++draw) {
            throw_if_stopped(run.call, run.stop);
            Index drawn = k == 0 ? random.below(size) : 0;
            for (double left = random.uniform() * squares.sum(); k > 0 && drawn + 1 < size; ++drawn) {
                left -= squares[drawn];
                if (left < 0) break;
            }
            for (Index i = 0; i < size; ++i)
                tried[i] = std::min<double>(squares[i], (points.row(i) - points.row(drawn)).squaredNorm());
            if (draw > 0 && tried.sum() >= best.sum()) continue;
            best.swap(tried);
            std::copy_n(&points(drawn, 0), points.cols(), &centres(k, 0));
        }
        squares.swap(best);
    }
    return centres;
}

/// The centres of the best of 8 runs of k-means.
template <lazy = void>
row_matrix<float> kmeans(const row_matrix<float>& points, Index count, random_stream& random, const run_context& run) {
    row_matrix<float> best;
    double least = std::numeric_limits<double>::infinity();
    for (int attempt = 0; attempt < 8; ++attempt) {
        row_matrix<float> centres = kmeans_plus_plus(points, count, random, run);
        const double cost = lloyd(points, centres, 50, run);
        if (cost < least) best.swap(centres);
        least = std::min(least, cost);
    }
    return best;
}

} // namespace starling::graphml::detail
