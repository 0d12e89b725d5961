#pragma once

#include <graphml/classifiers/mumford_shah.hpp>
#include <graphml/detail/classifiers/fidelity_term.hpp>
#include <graphml/detail/classifiers/known_labels.hpp>
#include <graphml/detail/classifiers/partition.hpp>
#include <graphml/detail/input/feature_rows.hpp>
#include <graphml/detail/numerics/kmeans.hpp>
#include <starling/support/progress_count.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <numeric>
#include <string_view>

namespace starling::graphml::detail {

/// The mean of |x - mean x|^2.
template <lazy = void>
double total_variance(const row_matrix<float>& points) {
    const auto count = static_cast<double>(points.rows());
    Eigen::VectorXd mean = Eigen::VectorXd::Zero(points.cols());
    for (Index i = 0; i < points.rows(); ++i) add_numbers(&points(i, 0), points.cols(), mean.data());
    for (double& sum : mean) sum /= count;
    double squares = 0;
    for (Index i = 0; i < points.rows(); ++i) {
        for (Index j = 0; j < mean.size(); ++j) squares += (points(i, j) - mean[j]) * (points(i, j) - mean[j]);
    }
    return squares / count;
}

/// The part of that which lies between the clusters of these centres.
template <lazy = void>
double between_variance(const row_matrix<float>& points, row_matrix<float> centres, const run_context& run) {
    double squares = lloyd(points, centres, 1, run);
    for (Index i = 0; i < points.rows(); ++i) squares += points.row(i).squaredNorm();
    const double total = total_variance(points);
    return std::max(total - squares / static_cast<double>(points.rows()), 1e-3 * total);
}

/// Phi^T (u - mean u). Where degrees differ, Phi Phi^T 1 is not constant, and would favour the largest class.
inline Eigen::MatrixXd centred_coefficients(const partition& u, Index points) {
    Eigen::MatrixXd a = u.coefficients();
    for (Index j = 0; j < a.rows(); ++j) {
        const double of_ones = a.row(j).sum();
        for (Index k = 0; k < a.cols(); ++k) a(j, k) -= of_ones * u.size_of(k) / static_cast<double>(points);
    }
    return a;
}

/// Sets the centres to the classes' means. The first empty class gets the point of the sample that is farthest from all
/// centres, and is returned; otherwise -1.
template <lazy = void>
Index update_centres(row_matrix<float>& centres, const partition& u, const row_matrix<float>& sample,
                     const run_context& run) {
    Index empty = -1;
    for (Index k = centres.rows() - 1; k >= 0; --k) {
        if (u.size_of(k) == 0) empty = k;
        for (Index j = 0; empty != k && j < centres.cols(); ++j)
            centres(k, j) = static_cast<float>(u.feature_sums(k)[j] / u.size_of(k));
    }
    if (empty < 0) return -1;
    Index farthest = 0;
    float largest = 0;
    for (Index i = 0; i < sample.rows(); ++i) {
        throw_if_stopped(run.call, run.stop);
        float least = std::numeric_limits<float>::infinity();
        for (Index k = 0; k < centres.rows(); ++k)
            least = std::min(least, (centres.row(k) - sample.row(i)).squaredNorm());
        if (least > largest) farthest = i;
        largest = std::max(largest, least);
    }
    if (largest < 1e-10F) return -1; // there are fewer distinct points than classes
    std::copy_n(&sample(farthest, 0), centres.cols(), &centres(empty, 0));
    return empty;
}

/// What a round multiplies each coefficient by: 1 / (1 + dt lambda), or 1 - dt lambda for an explicit step.
template <lazy = void>
Eigen::VectorXd diffusion_filter(const basis_factors& basis, const mumford_shah_options& options) {
    const bool implicit = options.scheme == scheme::implicit_steps;
    Eigen::VectorXd filter = damping_of(basis, options, 10);
    // The lowest eigenvector carries only the classes' sizes. Far above the others, it would let the largest take all.
    if (implicit && filter.size() > 1) filter[0] = filter[1];
    for (double& factor : filter) factor = implicit ? 1 / (factor + 1) : 1 - factor;
    return filter;
}

template <lazy = void>
feature_rows checked_rows(const basis_factors& basis, const feature_view& features, const run_context& run) {
    require(features.rows == basis.size, run.call, ": the features are ", features.rows, " by ", features.columns,
            ", but the basis has ", basis.size, " points");
    feature_rows rows(features, basis.kernel.unit_length, run);
    const int* const with_data = rows.with_data().data();
    for (Index row = 0; rows.with_data().size() < basis.size && row < basis.points.size(); ++row) {
        require(std::binary_search(with_data, with_data + rows.with_data().size(), basis.points[row]), run.call,
                ": row ", basis.points[row], " of the features has no data, though that point of the basis has");
    }
    return rows;
}

template <lazy>
result run_mumford_shah(const basis_factors& basis, const feature_view& features, const mumford_shah_options& options,
                        last_round& last) {
    constexpr std::string_view call = "graphml::mumford_shah";
    check_iteration(call, basis, options);
    require_between(call, "classes", options.classes, 1, max_classes);
    require_setting(options.classes <= basis.points.size(), call, "classes", options.classes, ", but only ",
                    basis.points.size(), " points have data");
    const run_context run = context_of(call, options);
    const feature_rows rows = checked_rows(basis, features, run);
    const Index classes = options.classes;
    const bool implicit = options.scheme == scheme::implicit_steps;

    class_means& means = last.means;
    means.coordinates = rows.median_rescaling(basis.kernel.length_power);
    random_stream random(options.seed);
    const row_matrix<float> sample =
        rows.gather(sample_of(basis.points, std::max<Index>(30'000, 50 * classes), random), means.coordinates, run);
    means.centres = implicit ? kmeans(sample, classes, random, run) : row_matrix<float>(classes, sample.cols());
    if (!implicit) std::copy_n(sample.data(), means.centres.size(), means.centres.data());
    const double variance = implicit ? between_variance(sample, means.centres, run) : total_variance(sample);
    means.weight = static_cast<float>(options.fidelity / std::max(variance, 1e-12));
    const Eigen::VectorXd filter = diffusion_filter(basis, options);

    Eigen::VectorXi numbers(classes);
    std::iota(numbers.data(), numbers.data() + classes, 0);
    result out = blank_result(call, basis.size, numbers);
    progress_count progress(options.progress, "graphml::mumford_shah rounds",
                            static_cast<std::size_t>(options.max_rounds));
    partition u(basis, out, rows.dimension(), run);
    // A class that has been seeded anew takes all the points that are nearest to it.
    const auto threshold = [&](Index seeded, bool at_random) {
        const fidelity_term fidelity(means);
        return u.threshold(last.diffused, [&](chunk c, const chunk_scores& y) {
            rows.read(basis.points, c, means.coordinates, y.features);
            fidelity.subtract(y.features.top(c.size), y.scores, y.scratch);
            for (Index i = 0; seeded >= 0 && i < c.size; ++i) {
                float* const scores = y.scores.data(i);
                if (y.scratch.data(i)[seeded] == 0) scores[seeded] = *std::max_element(scores, scores + classes) + 1;
            }
            if (at_random) draw_scores(c, y.scores, options.seed);
        });
    };
    last.diffused = Eigen::MatrixXd::Zero(filter.size(), classes);
    threshold(-1, !implicit);
    for (; out.rounds < options.max_rounds && !out.converged; ++out.rounds, progress.add(1)) {
        const Index seeded = update_centres(means.centres, u, sample, run);
        last.diffused = implicit ? centred_coefficients(u, basis.points.size()) : u.coefficients();
        for (Index i = 0; i < last.diffused.size(); ++i) last.diffused.data()[i] *= filter[i % filter.size()];
        out.converged = threshold(seeded, false) <= options.tolerance && seeded < 0;
    }
    out.coefficients = u.coefficients();
    out.basis_id = basis.id;
    for (const int point : basis.points) label_by_scores(out, point);
    return out;
}

} // namespace starling::graphml::detail
