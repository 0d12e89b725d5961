#pragma once

#include <graphml/basis.hpp>
#include <graphml/classifiers/result.hpp>
#include <graphml/classifiers/scheme.hpp>
#include <graphml/detail/feature_rows.hpp>
#include <graphml/detail/kmeans.hpp>
#include <graphml/detail/known_labels.hpp>
#include <graphml/detail/partition.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/support/progress_count.hpp>
#include <starling/support/threads.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string_view>

namespace starling::graphml {

struct mumford_shah_options {
    int classes = 0;      ///< it must be given
    double time_step = 0; ///< how far labels diffuse in a round; 0 chooses by the eigenvalues
    double fidelity = 1;  ///< how hard a point is drawn to the nearest class mean
    int max_rounds = 30;
    double tolerance = 1e-4; ///< a round that moves a smaller share of the points is the last
    graphml::scheme scheme = scheme::implicit_steps;
    std::uint64_t seed = 0;
    int threads = 0; ///< 0 is OpenMP's count. The result is the same for any count
    bool progress = false;
};

namespace detail {

/// The best of several runs of k-means.
template <lazy = void>
row_matrix<float> kmeans_centres(const row_matrix<float>& points, Index count, random_stream& random, int threads) {
    row_matrix<float> best;
    double least = std::numeric_limits<double>::infinity();
    for (int run = 0; run < 8; ++run) {
        row_matrix<float> centres = spread_centres(points, count, random);
        const double cost = lloyd(points, centres, 50, threads);
        if (cost < least) best = centres;
        least = std::min(least, cost);
    }
    return best;
}

/// Sets the centres to the classes' means. An empty class gets the point of the sample that is farthest from all
/// centres, and is returned; otherwise -1.
template <lazy = void>
Index recentre(row_matrix<float>& centres, const partition& u, const row_matrix<float>& sample) {
    const Eigen::VectorXd sizes = u.sizes();
    for (Index k = 0; k < centres.rows(); ++k) {
        if (sizes[k] > 0) centres.row(k) = (u.extra_sums().row(k) / sizes[k]).cast<float>();
    }
    Index empty = 0;
    if (sizes.minCoeff(&empty) > 0) return -1;
    Eigen::VectorXf gaps(sample.rows());
    for (Index i = 0; i < gaps.size(); ++i)
        gaps[i] = (centres.rowwise() - sample.row(i)).rowwise().squaredNorm().minCoeff();
    Index farthest = 0;
    if (gaps.maxCoeff(&farthest) < 1e-10F) return -1; // there are fewer distinct points than classes
    centres.row(empty) = sample.row(farthest);
    return empty;
}

template <lazy = void>
result run_mumford_shah(std::string_view call, const factors& basis, const feature_rows& rows,
                        const mumford_shah_options& options, int threads) {
    const Index classes = options.classes;
    const bool implicit = options.scheme == scheme::implicit_steps;
    const frame f = rows.natural_frame();
    random_stream random(options.seed);
    const row_matrix<float> sample =
        rows.gather(sample_of(basis.kept, std::max<Index>(30'000, 50 * classes), random), f, threads);
    row_matrix<float> centres = implicit ? kmeans_centres(sample, classes, random, threads) : sample.topRows(classes);
    const Eigen::RowVectorXd mean = sample.cast<double>().colwise().mean();
    const double variance = (sample.cast<double>().rowwise() - mean).squaredNorm() / static_cast<double>(sample.rows());
    const auto pull = static_cast<float>(options.fidelity / std::max(variance, 1e-12));
    Eigen::ArrayXd damping = damping_of(basis, options, 10);
    // The lowest eigenvector carries only the classes' sizes. Far above the others, it would let the largest take all.
    if (implicit && damping.size() > 1) damping[0] = damping[1];
    const Eigen::VectorXd filter = implicit ? (damping + 1).inverse().eval() : (1 - damping).eval();

    result out = blank_result(call, basis.total, Eigen::VectorXi::LinSpaced(classes, 0, options.classes - 1));
    progress_count progress(options.progress, "graphml::mumford_shah rounds",
                            static_cast<std::size_t>(options.max_rounds));
    partition u(basis, out, rows.dimension(), threads);
    // A class that has been seeded anew takes all the points that are nearest to it.
    const auto threshold = [&](const Eigen::MatrixXd& a, Index seeded, bool at_random) {
        const centre_set set(centres);
        return u.threshold(a, [&] {
            return [&, x = panel<float>(chunk_rows, rows.dimension()), buffer = set.buffer()](chunk c,
                                                                                              const panel<float>& y) {
                rows.read(basis.kept.segment(c.first, c.size), f, x);
                set.measure(x.top(c.size), buffer, [&](Index i, const auto& distances) {
                    const auto beyond = (distances - distances.minCoeff()).min(1e30F / std::max(pull, 1.F));
                    y.row(i) -= pull * beyond;
                    if (seeded >= 0 && beyond[seeded] == 0) y.row(i)[seeded] = y.view().row(i).maxCoeff() + 1;
                });
                if (at_random) draw_scores(c, y, options.seed);
                return x;
            };
        });
    };
    threshold(Eigen::MatrixXd::Zero(filter.size(), classes), -1, !implicit);
    for (; out.rounds < options.max_rounds && !out.converged; ++out.rounds, progress.add(1)) {
        const Index seeded = recentre(centres, u, sample);
        out.converged =
            threshold(filter.asDiagonal() * u.coefficients(), seeded, false) <= options.tolerance && seeded < 0;
    }
    out.coefficients = u.coefficients();
    out.basis_id = id_of(basis);
    label_by_scores(out, basis.kept);
    return out;
}

} // namespace detail

/// Splits the points into classes, numbered from 0, without any label. It is MBO for the piecewise-constant
/// Mumford-Shah energy: short borders in the graph, and points near their class's mean c. With v the features' total
/// variance:
///
///     u <- the highest in each row of   Phi diag(1 / (1 + dt lambda)) Phi^T u - fidelity |x - c|^2 / v
///
/// `features` has a row for each point, and is usually what the basis was made of.
template <basis Basis, class Derived>
[[nodiscard]] result mumford_shah(const Basis& b, const Eigen::DenseBase<Derived>& features,
                                  const mumford_shah_options& options) {
    using support::require;
    constexpr std::string_view call = "graphml::mumford_shah";
    const auto data = detail::factors_of(call, b);
    detail::check_iteration(call, *data, options);
    support::require_between(call, "classes", options.classes, 1, detail::max_classes);
    support::require_setting(options.classes <= data->kept.size(), call, "classes", options.classes, ", but only ",
                             data->kept.size(), " points have data");
    require(features.rows() == data->total, call, ": the features are ", features.rows(), " by ", features.cols(),
            ", but the basis has ", data->total, " points");
    const int threads = support::thread_count(call, options.threads);
    const detail::feature_rows rows(call, features, data->unit_length, threads);
    for (const int row : data->kept) {
        require(std::binary_search(rows.kept().begin(), rows.kept().end(), row), call, ": row ", row,
                " of the features has no data, though that point of the basis has");
    }
    return detail::run_mumford_shah(call, *data, rows, options, threads);
}

} // namespace starling::graphml
