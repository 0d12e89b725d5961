#pragma once

#include <graphml/detail/chunks.hpp>
#include <graphml/detail/eigenpairs.hpp>
#include <graphml/detail/kmeans.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/detail/linalg/dense.hpp>

#include <Eigen/Core>

#include <cmath>
#include <vector>

namespace starling::graphml::detail {

/// Labelled points. A code is a class's place among them.
struct examples {
    row_matrix<float> points;
    Eigen::VectorXi codes;

    /// Those whose number leaves the remainder `fold` by 5, or the others.
    template <lazy = void>
    [[nodiscard]] examples part(Index fold, bool inside) const {
        std::vector<Index> rows;
        for (Index i = 0; i < codes.size(); ++i) {
            if ((i % 5 == fold) == inside) rows.push_back(i);
        }
        return {points(rows, Eigen::seqN(0, points.cols())), codes(rows)};
    }

    template <lazy = void>
    [[nodiscard]] examples times(const panel<float>& map) const {
        const panel<float> mapped(points.rows(), map.columns());
        multiply<float>(points, map, mapped);
        return {mapped.view(), codes};
    }
};

/// A matrix that rows are multiplied by. It whitens the scatter within the classes, after its correlations have been
/// halved, and then stretches by (1 + 10 b / (1 + b))^1/2 each direction in which the class means have the variance b.
/// `variances` are those of all points; they keep a column from weighing much because a few labels agree on it.
template <lazy = void>
panel<float> discriminant_map(const examples& known, const Eigen::VectorXd& variances, int threads) {
    const Index size = known.codes.size();
    const Index dimension = variances.size();
    Eigen::VectorXd counts = Eigen::VectorXd::Zero(known.codes.maxCoeff() + 1);
    Eigen::MatrixXd means = Eigen::MatrixXd::Zero(dimension, counts.size());
    for (Index i = 0; i < size; ++i) {
        means.col(known.codes[i]) += known.points.row(i).transpose().cast<double>();
        ++counts[known.codes[i]];
    }
    const Eigen::VectorXd mean = means.rowwise().sum() / static_cast<double>(size);
    means *= counts.cwiseMax(1).cwiseInverse().asDiagonal();

    const row_matrix<float> centres = means.transpose().cast<float>();
    Eigen::MatrixXd within = gram_of<float>(size, dimension, threads, [&] {
        return [&](chunk c, const panel<float>& x) {
            for (Index i = 0; i < c.size; ++i)
                x.view().row(i) = known.points.row(c.first + i) - centres.row(known.codes[c.first + i]);
        };
    });
    within /= static_cast<double>(std::max<Index>(1, size - (counts.array() > 0).count()));
    const Eigen::ArrayXd own = within.diagonal() + 1e-3 * variances;
    const Eigen::VectorXd scales = (own > 1e-30).select(own.rsqrt(), 0);
    Eigen::MatrixXd lower = dense::plus_identity(scales.asDiagonal() * within * scales.asDiagonal(), 1) / 2;
    if (!dense::cholesky(lower)) return panel<float>(Eigen::MatrixXd::Identity(dimension, dimension)); // it overflowed
    const Eigen::MatrixXd white = scales.asDiagonal() * dense::inverse_transposed(lower);

    // The means' variance is A A^T. With A^T A = V diag(b) V^T, its directions are the columns of A V diag(b^-1/2).
    const Eigen::MatrixXd spread =
        (means.colwise() - mean) * (counts / static_cast<double>(size)).cwiseSqrt().asDiagonal();
    const Eigen::MatrixXd a = dense::product(dense::transposed(white), spread);
    const dense_eigenpairs pairs = eigenpairs_of(dense::outer(dense::transposed(a)));
    const Eigen::ArrayXd b = pairs.values.cwiseMax(1e-9);
    const Eigen::MatrixXd directions = dense::product(a, pairs.vectors);
    const Eigen::MatrixXd gains =
        (((1 + 10 * b / (1 + b)).sqrt() - 1) / b).matrix().asDiagonal() * directions.transpose();
    return panel<float>(white + dense::product(dense::product(white, directions), gains));
}

/// For each of the `asked`, whether its nearest `known` point has its class.
template <lazy = void>
Eigen::ArrayXi nearest_agrees(const examples& known, const examples& asked) {
    const centre_set set(known.points);
    const panel<float> buffer = set.buffer();
    Eigen::ArrayXi agrees(asked.codes.size());
    each_chunk_of({0, static_cast<std::size_t>(agrees.size())}, [&](chunk c) {
        set.find_nearest(asked.points.middleRows(c.first, c.size), buffer, [&](Index i, int nearest, float /*gap*/) {
            agrees[c.first + i] = known.codes[nearest] == asked.codes[c.first + i] ? 1 : 0;
        });
    });
    return agrees;
}

/// Five-fold cross-validation of the nearest label. The map must mend more answers than it spoils, by more than the
/// standard deviation of that difference (McNemar). `plain` are the same examples as they would be without it.
template <lazy = void>
bool discriminant_helps(const examples& plain, const examples& all, const Eigen::VectorXd& variances, int threads) {
    Eigen::Array<int, 5, 1> gained;
    Eigen::Array<int, 5, 1> changed;
    for_each_piece(5, 1, threads, [&](piece p) {
        const auto fold = static_cast<Index>(p.number);
        const examples known = all.part(fold, false);
        const examples asked = all.part(fold, true);
        const panel<float> map = discriminant_map(known, variances, 1);
        const Eigen::ArrayXi change = nearest_agrees(known.times(map), asked.times(map)) -
                                      nearest_agrees(plain.part(fold, false), plain.part(fold, true));
        gained[fold] = change.sum();
        changed[fold] = change.abs().sum();
    });
    return gained.sum() > std::sqrt(changed.sum());
}

} // namespace starling::graphml::detail
