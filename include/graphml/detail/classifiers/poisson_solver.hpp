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

namespace starling::graphml::detail {

/// D^-1/2 (Y - mean Y) on the labelled rows. The mean is each connected component's own, so that its sources cancel.
template <lazy = void>
panel<double> poisson_sources(const basis_factors& basis, const known_labels& known) {
    const Index classes = known.classes.size();
    const panel<double> sources(basis.points.size(), classes);
    const auto component = [&](Index n) { return basis.components[known.rows[n]]; };
    for (Index first = 0, end = 0; first < known.rows.size(); first = end) {
        Eigen::VectorXd counts = Eigen::VectorXd::Zero(classes);
        for (; end < known.rows.size() && component(end) == component(first); ++end)
            ++counts[known.codes[known.rows[end]]];
        for (Index n = first; n < end; ++n) {
            const int row = known.rows[n];
            for (Index k = 0; k < classes; ++k) {
                const double mean = counts[k] / static_cast<double>(end - first);
                sources.data(row)[k] = ((k == known.codes[row] ? 1 : 0) - mean) / basis.graph->root_degrees[row];
            }
        }
    }
    return sources;
}

/// Conjugate gradients on every column of `residual` at once. Sets the rounds of `out`, and whether it converged.
template <real T>
panel<T> conjugate_gradients(const sparse_matrix<float>& given, const panel<T>& residual, result& out,
                             const poisson_options& options, const run_context& run) {
    using row = Eigen::Array<T, 1, Eigen::Dynamic>;
    const sparse_matrix<T> matrix = given.template cast<T>();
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
    const panel<double> solution =
        conjugate_gradients(basis.graph->laplacian, poisson_sources(basis, known), out, options, run);
    for (Index row = 0; row < solution.rows(); ++row) {
        for (Index k = 0; k < solution.columns(); ++k)
            out.scores(basis.points[row], k) =
                static_cast<float>(solution.data(row)[k] / basis.graph->root_degrees[row]);
    }
    assign_labels(out, basis, known);
    return out;
}

} // namespace starling::graphml::detail
