#pragma once

#include <graphml/classifiers/result.hpp>
#include <graphml/detail/known_labels.hpp>
#include <graphml/detail/neighbor_graph.hpp>
#include <graphml/detail/sparse_product.hpp>
#include <graphml/knn_graph.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/support/progress_count.hpp>

#include <Eigen/Core>

#include <cstddef>
#include <string_view>

namespace starling::graphml {

struct poisson_options {
    int max_rounds = 10'000;
    double tolerance = 1e-4; ///< for each class's residual, as a share of its first
    int threads = 0;         ///< 0 is OpenMP's count. The result is the same for any count
    bool progress = false;
};

namespace detail {

/// D^-1/2 (Y - mean Y) on the labelled rows. The mean is each connected part's own, so that its sources cancel.
template <lazy = void>
panel<double> poisson_sources(const neighbor_graph& graph, const known_labels& known) {
    panel<double> sources(graph.points.size(), known.classes.size());
    for (Index first = 0, end = 0; first < known.rows.size(); first = end) {
        Eigen::RowVectorXd counts = Eigen::RowVectorXd::Zero(known.classes.size());
        for (; end < known.rows.size() && graph.components[known.rows[end]] == graph.components[known.rows[first]];
             ++end) {
            ++counts[known.codes[known.rows[end]]];
        }
        for (const int row : known.rows.segment(first, end - first)) {
            sources.view().row(row) =
                (Eigen::RowVectorXd::Unit(counts.size(), known.codes[row]) - counts / counts.sum()) /
                graph.root_degrees[row];
        }
    }
    return sources;
}

/// Conjugate gradients on every column of `residual` at once.
template <lazy = void>
panel<double> solve_poisson(const sparse_matrix<double>& laplacian, const panel<double>& residual, result& out,
                            const poisson_options& options, int threads) {
    const Index size = residual.rows();
    panel<double> solution(size, residual.columns());
    const panel<double> direction(residual.view());
    const panel<double> image(size, residual.columns());
    using row = Eigen::Array<double, 1, Eigen::Dynamic>;
    const auto sum_of = [&](const auto& term) -> row {
        return sum_chunks<double>(size, threads, 1, residual.padded_columns(), [&] {
            return [&](chunk c, const panel<double>& part) {
                for (Index i = c.first; i < c.first + c.size; ++i) part.row(0) += term(i);
            };
        });
    };
    row squares = sum_of([&](Index i) { return residual.row(i).square(); });
    const row goal = squares * options.tolerance * options.tolerance;
    progress_count progress(options.progress, "graphml::poisson rounds", static_cast<std::size_t>(options.max_rounds));
    for (; !(out.converged = (squares <= goal).all()) && out.rounds < options.max_rounds;
         ++out.rounds, progress.add(1)) {
        for_chunks(size, threads, [&] { return [&](chunk c) { sparse_product(laplacian, direction, image, c); }; });
        const row curvature = sum_of([&](Index i) { return direction.row(i) * image.row(i); });
        const row step = (squares > goal && curvature > 0).select(squares / curvature, 0);
        const row next = sum_of([&](Index i) {
            solution.row(i) += step * direction.row(i);
            residual.row(i) -= step * image.row(i);
            return residual.row(i).square();
        });
        const row turn = (step > 0).select(next / squares, 0);
        for_chunks(size, threads, [&] {
            return [&](chunk c) {
                for (Index i = c.first; i < c.first + c.size; ++i)
                    direction.row(i) = residual.row(i) + turn * direction.row(i);
            };
        });
        squares = next;
    }
    return solution;
}

} // namespace detail

/// Poisson learning, by Calder, Cook, Thorpe and Slepcev, for one or two labels in a class. A label is a source in
/// (D - W) u = Y - mean Y, not a fixed value, which would be lost among so many points. `labels` is as for `mbo`.
template <class Derived>
[[nodiscard]] result poisson(const knn_graph& g, const Eigen::DenseBase<Derived>& labels,
                             const poisson_options& options = {}) {
    constexpr std::string_view call = "graphml::poisson";
    support::require_at_least(call, "max_rounds", options.max_rounds, 1);
    support::require_between(call, "tolerance", options.tolerance, 1e-6, 1);
    const auto data = shared_factors(g);
    const detail::neighbor_graph& graph = detail::graph_in(g);
    const detail::known_labels known(call, *data, detail::checked_labels(call, labels, g.size()));
    support::require_memory(32.0 * static_cast<double>(g.size()) * static_cast<double>(known.classes.size() + 8), call,
                            ": the scores");
    result out = detail::blank_result(call, g.size(), known.classes);
    const auto solution = detail::solve_poisson(graph.laplacian.cast<double>(), detail::poisson_sources(graph, known),
                                                out, options, support::thread_count(call, options.threads));
    for (Eigen::Index row = 0; row < solution.rows(); ++row) {
        out.scores.row(graph.points[row]) = (solution.view().row(row) / graph.root_degrees[row]).template cast<float>();
    }
    detail::impose(out, *data, known);
    return out;
}

} // namespace starling::graphml
