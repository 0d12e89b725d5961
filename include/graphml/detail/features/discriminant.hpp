#pragma once

#include <graphml/detail/chunks.hpp>
#include <graphml/detail/numerics/centre_distances.hpp>
#include <graphml/detail/numerics/dense_eigenpairs.hpp>
#include <graphml/detail/scoring/held_out.hpp>
#include <starling/detail/linalg/dense.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <utility>

// Regularised linear discriminant analysis, and the test of whether it helps.
namespace starling::graphml::detail {

inline constexpr Index folds = 5;

/// A code is a class's place among the classes.
struct labeled_points {
    row_matrix<float> points;
    Eigen::VectorXi codes;

    /// Those whose number leaves the remainder `fold` by `folds`, or the others.
    template <lazy = void>
    [[nodiscard]] labeled_points subset(Index fold, bool inside) const {
        const Index in_fold = (codes.size() + folds - 1 - fold) / folds;
        const Index size = inside ? in_fold : codes.size() - in_fold;
        labeled_points some{row_matrix<float>(size, points.cols()), Eigen::VectorXi(size)};
        for (Index i = 0, n = 0; i < codes.size(); ++i) {
            if ((i % folds == fold) != inside) continue;
            std::copy_n(&points(i, 0), points.cols(), &some.points(n, 0));
            some.codes[n++] = codes[i];
        }
        return some;
    }

    template <lazy = void>
    [[nodiscard]] labeled_points times(const panel<float>& map) const {
        const panel<float> product(points.rows(), map.columns());
        multiply<float>(points, map, product);
        labeled_points mapped = *this;
        for (Index i = 0; i < points.rows(); ++i) std::copy_n(product.data(i), points.cols(), &mapped.points(i, 0));
        return mapped;
    }
};

/// The covariance of the points about their classes' means, of which there are `classes` that have points.
template <lazy = void>
Eigen::MatrixXd within_class_scatter(const labeled_points& known, const Eigen::MatrixXd& means, Index classes,
                                     const run_context& run) {
    const auto work = [&](chunk_queue& chunks, const panel<float>& sum) {
        const panel<float> x(chunk_rows, means.rows());
        for (chunk c; chunks.take(c);) {
            for (Index i = 0; i < c.size; ++i) {
                const float* const values = &known.points(c.first + i, 0);
                const double* const mean = &means(0, known.codes[c.first + i]);
                for (Index j = 0; j < x.columns(); ++j) x.data(i)[j] = values[j] - static_cast<float>(mean[j]);
            }
            multiply<float>(x.top(c.size).transposed(), x, sum, product_kind::add_upper_triangle);
        }
    };
    Eigen::MatrixXd scatter = symmetric_sum<float>(known.codes.size(), run, means.rows(), work);
    const auto freedom = static_cast<double>(std::max<Index>(1, known.codes.size() - classes));
    for (Index i = 0; i < scatter.size(); ++i) scatter.data()[i] /= freedom;
    return scatter;
}

/// A matrix that whitens this scatter, after its correlations have been halved; empty if that overflows. `variances`
/// are those of all points; they keep a column from weighing much because a few labels agree on it.
template <lazy = void>
Eigen::MatrixXd shrunk_whitening(const Eigen::MatrixXd& scatter, const Eigen::VectorXd& variances) {
    Eigen::VectorXd scales(variances.size());
    for (Index j = 0; j < scales.size(); ++j) {
        const double variance = scatter(j, j) + 1e-3 * variances[j];
        scales[j] = variance > 1e-30 ? 1 / std::sqrt(variance) : 0;
    }
    Eigen::MatrixXd lower = dense::plus_identity(scaled(scales, scatter, scales), 1);
    for (Index i = 0; i < lower.size(); ++i) lower.data()[i] /= 2;
    if (!dense::cholesky(lower)) return {};
    return scaled(scales, dense::inverse_transposed(lower), Eigen::VectorXd::Ones(scales.size()));
}

/// A matrix that rows are multiplied by. It whitens the scatter within the classes, and then stretches by
/// (1 + 10 b / (1 + b))^1/2 each direction in which the class means have the variance b.
template <lazy = void>
Eigen::MatrixXd discriminant_map(const labeled_points& known, const Eigen::VectorXd& variances,
                                 const run_context& run) {
    const auto size = static_cast<double>(known.codes.size());
    const Index dimension = variances.size();
    const Index classes = *std::max_element(known.codes.data(), known.codes.data() + known.codes.size()) + 1;
    Eigen::VectorXd counts = Eigen::VectorXd::Zero(classes);
    Eigen::MatrixXd means = Eigen::MatrixXd::Zero(dimension, classes);
    for (Index i = 0; i < known.codes.size(); ++i) {
        add_numbers(&known.points(i, 0), dimension, &means(0, known.codes[i]));
        ++counts[known.codes[i]];
    }
    Eigen::MatrixXd spread(dimension, classes); // whose outer product is the variance of the means
    for (Index j = 0; j < dimension; ++j) {
        double sum = 0;
        for (Index k = 0; k < classes; ++k) sum += means(j, k);
        for (Index k = 0; k < classes; ++k) {
            means(j, k) *= 1 / std::max(counts[k], 1.0);
            spread(j, k) = (means(j, k) - sum / size) * std::sqrt(counts[k] / size);
        }
    }
    const Index present = classes - std::count(counts.data(), counts.data() + classes, 0.0);
    Eigen::MatrixXd map = shrunk_whitening(within_class_scatter(known, means, present, run), variances);
    if (map.size() == 0) return dense::plus_identity(Eigen::MatrixXd::Zero(dimension, dimension), 1);

    // The whitened means' variance is A A^T. With A^T A = V diag(b) V^T, its directions are A V diag(b^-1/2).
    const Eigen::MatrixXd a = dense::product(dense::transposed(map), spread);
    const dense_eigenpairs pairs = eigenpairs_of(dense::outer(dense::transposed(a)), run);
    const Eigen::MatrixXd directions = dense::product(a, pairs.vectors);
    Eigen::MatrixXd gains = dense::transposed(directions);
    for (Index k = 0; k < classes; ++k) {
        const double b = std::max(pairs.values[k], 1e-9);
        const double gain = (std::sqrt(1 + 10 * b / (1 + b)) - 1) / b;
        for (Index j = 0; j < dimension; ++j) gains(k, j) *= gain;
    }
    add_numbers(dense::product(dense::product(map, directions), gains).data(), map.size(), map.data());
    return map;
}

/// For each of the `held_out` points, 1 if its nearest `known` point has its class, and otherwise 0.
template <lazy = void>
Eigen::VectorXi nearest_agrees(const labeled_points& known, const labeled_points& held_out, const run_context& run) {
    const centre_distances to_known(known.points);
    Eigen::VectorXi agrees(held_out.codes.size());
    for_chunks(agrees.size(), run, [&](chunk_queue& chunks) {
        const panel<float> products = to_known.buffer();
        for (chunk c; chunks.take(c);) {
            to_known.multiply_by(strided<float>(held_out.points).middle_rows(c.first, c.size), products);
            for (Index i = c.first; i < c.end(); ++i)
                agrees[i] = known.codes[to_known.nearest(i - c.first, products).index] == held_out.codes[i] ? 1 : 0;
        }
    });
    return agrees;
}

/// Cross-validation of the nearest label, with the map and without it. `plain` are the same points as they would be
/// without it.
template <lazy = void>
std::pair<held_out_hits, held_out_hits> validate_discriminant(const labeled_points& plain, const labeled_points& all,
                                                              const Eigen::VectorXd& variances,
                                                              const run_context& run) {
    const run_context alone{run.call, 1, run.stop};
    held_out_hits with(all.codes.size());
    held_out_hits without(all.codes.size());
    for_each_piece(folds, 1, run.threads, [&](piece p) {
        const auto fold = static_cast<Index>(p.number);
        const labeled_points known = all.subset(fold, false);
        const panel<float> map(discriminant_map(known, variances, alone));
        const auto own = Eigen::seq(fold, with.size() - 1, folds);
        with(own) = nearest_agrees(known.times(map), all.subset(fold, true).times(map), alone);
        without(own) = nearest_agrees(plain.subset(fold, false), plain.subset(fold, true), alone);
    });
    return {with, without};
}

} // namespace starling::graphml::detail
