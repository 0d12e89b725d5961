#pragma once

#include <graphml/classifiers/poisson.hpp>
#include <graphml/detail/bases/neighbor_graph.hpp>
#include <graphml/detail/chunks.hpp>
#include <graphml/detail/classifiers/known_labels.hpp>
#include <graphml/detail/numerics/sparse_product.hpp>
#include <starling/support/progress_count.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

namespace starling::graphml::detail {

/// The graph's Laplacian again, in double, with degrees that are summed in double. In float, rounding moves its zero
/// eigenvalues to either side of 0, and conjugate gradients diverge along their vectors.
struct exact_laplacian {
    sparse_matrix<double> matrix;
    Eigen::VectorXd root_degrees;

    template <lazy = void>
    explicit exact_laplacian(const neighbor_graph& graph)
        : matrix(graph.laplacian.cast<double>()), root_degrees(Eigen::VectorXd::Zero(matrix.rows())) {
        const auto for_each_edge = [&](const auto& visit) {
            for (Index i = 0; i < matrix.rows(); ++i) {
                for (sparse_matrix<double>::InnerIterator entry(matrix, i); entry; ++entry) {
                    if (entry.index() != i) visit(i, entry.index(), entry.valueRef());
                }
            }
        };
        for_each_edge([&](Index i, Index j, double& entry) {
            entry *= double{graph.root_degrees[i]} * graph.root_degrees[j];
            root_degrees[i] -= entry;
        });
        for (double& degree : root_degrees) degree = degree > 0 ? std::sqrt(degree) : 1;
        for_each_edge([&](Index i, Index j, double& entry) { entry /= root_degrees[i] * root_degrees[j]; });
    }
};

/// D^-1/2 (Y - mean Y) on the labelled rows. The mean is each connected component's own, so that its sources cancel.
template <lazy = void>
panel<double> poisson_sources(const basis_factors& basis, const Eigen::VectorXd& root_degrees,
                              const known_labels& known) {
    const Index classes = known.classes.size();
    const panel<double> sources(root_degrees.size(), classes);
    const auto component = [&](Index n) { return basis.components[known.rows[n]]; };
    for (Index first = 0, end = 0; first < known.rows.size(); first = end) {
        Eigen::VectorXd counts = Eigen::VectorXd::Zero(classes);
        for (; end < known.rows.size() && component(end) == component(first); ++end)
            ++counts[known.codes[known.rows[end]]];
        for (Index n = first; n < end; ++n) {
            const int row = known.rows[n];
            for (Index k = 0; k < classes; ++k) {
                const double mean = counts[k] / static_cast<double>(end - first);
                sources.data(basis.graph->nodes[row])[k] += (k == known.codes[row] ? 1 : 0) - mean;
            }
        }
    }
    // Where the labels of copies cancel, what rounding has left would have no solution.
    for (Index node = 0; node < sources.rows(); ++node)
        sources.row(node) = (sources.row(node).abs() > 1e-9).select(sources.row(node) / root_degrees[node], 0);
    return sources;
}

/// What each class's scores are multiplied by: its prior share over its share of the labels.
inline Eigen::VectorXd prior_factors(std::string_view call, const std::vector<double>& priors,
                                     const known_labels& known) {
    const Index classes = known.classes.size();
    if (priors.empty()) return Eigen::VectorXd::Ones(classes);
    require(std::ssize(priors) == classes, call, ": there are ", priors.size(), " priors for ", classes,
            " classes; give one for each, from the lowest");
    for (const double prior : priors) require_between(call, "a prior", prior, 1e-12, 1e12);
    Eigen::VectorXd factors = Eigen::VectorXd::Zero(classes);
    for (const int row : known.rows) ++factors[known.codes[row]];
    const auto shares = Eigen::VectorXd::Map(priors.data(), classes);
    return (shares / shares.sum()).cwiseQuotient(factors / factors.sum());
}

/// Conjugate gradients on every column of `residual` at once. Sets the rounds of `out`, and whether it converged.
template <real T>
panel<T> conjugate_gradients(const sparse_matrix<T>& matrix, const panel<T>& residual, result& out,
                             const poisson_options& options, const run_context& run) {
    using row = Eigen::Array<T, 1, Eigen::Dynamic>;
    const Index size = residual.rows();
    const panel<T> solution(size, residual.columns());
    const panel<T> direction(size, residual.columns());
    const panel<T> image(size, residual.columns());
    const auto sum_of = [&](const auto& term) -> row {
        const auto work = [&](chunk_queue& chunks, const panel<T>& sum) {
            for (chunk c; chunks.take(c);) {
                for (Index i = c.first; i < c.end(); ++i) sum.row(0) += term(i);
            }
        };
        return sum_chunks<T>(size, run, 1, residual.padded_columns(), work).row(0);
    };
    std::copy_n(residual.data(), size * residual.step(), direction.data());
    row squares = sum_of([&](Index i) { return residual.row(i).square(); });
    const row goal = squares * options.tolerance * options.tolerance;
    progress_count progress(options.progress, "graphml::poisson rounds", static_cast<std::size_t>(options.max_rounds));
    for (; !(out.converged = (squares <= goal).all()) && out.rounds < options.max_rounds;
         ++out.rounds, progress.add(1)) {
        for_chunks(size, run, [&](chunk_queue& chunks) {
            for (chunk c; chunks.take(c);) sparse_product(matrix, direction, image, c);
        });
        const row curvature = sum_of([&](Index i) { return direction.row(i) * image.row(i); });
        const row step = (squares > goal && curvature > 0).select(squares / curvature, 0);
        const row next = sum_of([&](Index i) {
            solution.row(i) += step * direction.row(i);
            residual.row(i) -= step * image.row(i);
            return residual.row(i).square();
        });
        const row beta = (step > 0).select(next / squares, 0);
        for_rows(size, run, [&](Index i) { direction.row(i) = residual.row(i) + beta * direction.row(i); });
        squares = next;
    }
    return solution;
}

template <lazy>
result run_poisson(const basis_factors& basis, const Eigen::VectorXi& labels, const poisson_options& options) {
    constexpr std::string_view call = "graphml::poisson";
    require_at_least(call, "max_rounds", options.max_rounds, 1);
    require_between(call, "tolerance", options.tolerance, 1e-6, 1);
    const run_context run = context_of(call, options);
    const known_labels known(call, basis, labels);
    require_memory(32.0 * static_cast<double>(basis.size) * static_cast<double>(known.classes.size() + 8), call,
                   ": the scores");
    result out = blank_result(call, basis.size, known.classes);
    const Eigen::VectorXd factors = prior_factors(call, options.priors, known);
    const exact_laplacian laplacian(*basis.graph);
    const panel<double> solution =
        conjugate_gradients(laplacian.matrix, poisson_sources(basis, laplacian.root_degrees, known), out, options, run);
    for (Index row = 0; row < basis.points.size(); ++row) {
        const int node = basis.graph->nodes[row];
        for (Index k = 0; k < solution.columns(); ++k)
            out.scores(basis.points[row], k) =
                static_cast<float>(factors[k] * solution.data(node)[k] / laplacian.root_degrees[node]);
    }
    assign_labels(out, basis, known);
    return out;
}

} // namespace starling::graphml::detail
