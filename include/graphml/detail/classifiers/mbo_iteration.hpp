#pragma once

#include <graphml/classifiers/mbo.hpp>
#include <graphml/detail/classifiers/known_labels.hpp>
#include <graphml/detail/classifiers/partition.hpp>
#include <graphml/detail/classifiers/poisson_solver.hpp>
#include <starling/detail/linalg/dense.hpp>
#include <starling/support/progress_count.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

namespace starling::graphml::detail {

/// Of least squares on the labelled rows Phi_L of a basis, whose indicators are Y.
struct normal_equations {
    Eigen::MatrixXd gram;    ///< Phi_L^T Phi_L
    Eigen::MatrixXd targets; ///< Phi_L^T Y
};

template <lazy = void>
normal_equations equations_of(const basis_factors& basis, const known_labels& known, const run_context& run) {
    const panel<float> mixing(basis.mixing);
    const auto work = [&](chunk_queue& chunks, const panel<float>& gram) {
        const panel<float> g(chunk_rows, mixing.rows());
        const panel<float> phi(chunk_rows, mixing.columns());
        for (chunk c; chunks.take(c);) {
            for (Index i = 0; i < c.size; ++i)
                std::copy_n(basis.factor->data(known.rows[c.first + i]), g.columns(), g.data(i));
            multiply<float>(g.top(c.size), mixing, phi);
            multiply<float>(phi.top(c.size).transposed(), phi, gram, product_kind::add_upper_triangle);
        }
    };
    Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(mixing.rows(), known.classes.size());
    for (Index n = 0; n < known.rows.size(); ++n)
        add_numbers(basis.factor->data(known.rows[n]), sums.rows(), &sums(0, known.codes[known.rows[n]]));
    return {symmetric_sum<float>(known.rows.size(), run, mixing.columns(), work),
            dense::product(dense::transposed(basis.mixing), sums)};
}

/// Solves (gram + diag(diagonal)) x = b by Cholesky's method. The Gram matrix was summed in float, so its diagonal is
/// raised by the least of a few shares that makes the sum positive definite.
class regularized_system {
public:
    regularized_system(const Eigen::MatrixXd& gram, const Eigen::VectorXd& diagonal) {
        for (const double share : {1e-6, 3e-5, 1e-3, 3e-2, 1.0}) {
            lower_ = gram;
            for (Index j = 0; j < diagonal.size(); ++j) lower_(j, j) += diagonal[j] + share * gram(j, j);
            if (dense::cholesky(lower_)) return;
        }
        throw argument_error("graphml::mbo: the basis is not finite at the labelled points");
    }

    [[nodiscard]] Eigen::MatrixXd solve(Eigen::MatrixXd b) const {
        for (Index k = 0; k < b.cols(); ++k) std::copy_n(dense::solve(lower_, b.col(k)).data(), b.rows(), &b(0, k));
        return b;
    }

private:
    Eigen::MatrixXd lower_;
};

/// Ridge regression on the columns R = Phi diag(1 - lambda)^1/2 with the penalty 0.03 trace(R_L^T R_L) / |L|, as
/// coefficients of Phi.
template <lazy = void>
Eigen::MatrixXd ridge_regression(const basis_factors& basis, const normal_equations& labeled, Index count) {
    Eigen::VectorXd diagonal = basis.eigenvalues;
    double trace = 0;
    for (Index j = 0; j < diagonal.size(); ++j) {
        diagonal[j] = std::max(1 - diagonal[j], 1e-12);
        trace += labeled.gram(j, j) * diagonal[j];
    }
    const double penalty = std::max(0.03 * trace / static_cast<double>(count), 1e-30);
    for (double& entry : diagonal) entry = penalty * (1 / entry);
    return regularized_system(labeled.gram, diagonal).solve(labeled.targets);
}

/// a - dt lambda a - m (Phi_L^T Phi_L a - Phi_L^T Y), with m cut to what keeps the step stable.
template <lazy = void>
Eigen::MatrixXd explicit_step(Eigen::MatrixXd a, const Eigen::VectorXd& damping, const normal_equations& labeled,
                              double weight) {
    const double stable = std::min(weight, 1 / labeled.gram.norm());
    const Eigen::MatrixXd fitted = dense::product(labeled.gram, a);
    for (Index k = 0; k < a.cols(); ++k) {
        for (Index j = 0; j < a.rows(); ++j)
            a(j, k) = a(j, k) - damping[j] * a(j, k) - stable * (fitted(j, k) - labeled.targets(j, k));
    }
    return a;
}

/// Gives the labelled rows of a chunk the scores of their classes.
inline void keep_labels(const known_labels& known, chunk c, const panel<float>& scores) {
    for (Index i = 0; i < c.size; ++i) {
        const int code = known.codes[c.first + i];
        if (code < 0) continue;
        std::fill_n(scores.data(i), scores.columns(), 0.F);
        scores.data(i)[code] = 1;
    }
}

/// Over the classes of a result on the neighbour graph, the sum of the shares of their edges' weight that leave them.
template <lazy = void>
double normalized_cut(const basis_factors& basis, const result& found) {
    const neighbor_graph& graph = *basis.graph;
    const Index classes = found.classes.size();
    Eigen::VectorXi codes(graph.laplacian.rows());
    for (Index row = 0; row < basis.points.size(); ++row) {
        const int label = found.labels[basis.points[row]];
        codes[graph.nodes[row]] = label == unlabeled ? static_cast<int>(classes) : code_of(label, found.classes);
    }
    Eigen::ArrayXd cuts = Eigen::ArrayXd::Zero(classes + 1);
    Eigen::ArrayXd volumes = cuts;
    for (Index i = 0; i < codes.size(); ++i) {
        const double root = graph.root_degrees[i];
        volumes[codes[i]] += root * root;
        for (sparse_matrix<float>::InnerIterator entry(graph.laplacian, i); entry; ++entry) {
            if (codes[entry.index()] != codes[i])
                cuts[codes[i]] -= root * entry.value() * graph.root_degrees[entry.index()];
        }
    }
    return (cuts / volumes.max(1e-300)).sum();
}

template <lazy>
result run_mbo(const basis_factors& basis, const Eigen::VectorXi& labels, const mbo_options& options) {
    constexpr std::string_view call = "graphml::mbo";
    check_iteration(call, basis, options);
    const run_context run = context_of(call, options);
    const known_labels known(call, basis, labels);
    const normal_equations labeled = equations_of(basis, known, run);
    const Eigen::VectorXd damping = damping_of(basis, options, 0.1);
    Eigen::VectorXd diagonal = damping;
    for (double& entry : diagonal) entry += 1;
    const double weight = options.fidelity * *std::max_element(diagonal.data(), diagonal.data() + diagonal.size()) *
                          static_cast<double>(basis.points.size()) / static_cast<double>(known.rows.size());
    Eigen::MatrixXd weighted_gram = labeled.gram;
    for (Index i = 0; i < weighted_gram.size(); ++i) weighted_gram.data()[i] *= weight;
    const regularized_system system(weighted_gram, diagonal);

    const bool implicit = options.scheme == scheme::implicit_steps;
    const auto iterate = [&](function_ref<void(chunk, const panel<float>&)> replace_start) {
        result out = blank_result(call, basis.size, known.classes);
        progress_count progress(options.progress, "graphml::mbo rounds", static_cast<std::size_t>(options.max_rounds));
        partition u(basis, out, 0, run);
        const auto threshold = [&](bool is_start) {
            return u.threshold(out.coefficients, [&](chunk c, const chunk_scores& y) {
                if (is_start) replace_start(c, y.scores);
                keep_labels(known, c, y.scores);
            });
        };
        out.coefficients = ridge_regression(basis, labeled, known.rows.size());
        threshold(true);
        const Eigen::VectorXd first_shares = u.shares();
        for (; out.rounds < options.max_rounds && !out.converged; ++out.rounds, progress.add(1)) {
            Eigen::MatrixXd a = u.coefficients();
            if (implicit) {
                const Eigen::VectorXd of_ones = a.rowwise().sum();
                a += weight * labeled.targets - of_ones.lazyProduct((u.shares() - first_shares).transpose());
            }
            out.coefficients = implicit ? system.solve(a) : explicit_step(a, damping, labeled, weight);
            out.converged = threshold(false) <= options.tolerance;
        }
        assign_labels(out, basis, known);
        return out;
    };
    result found = iterate([&](chunk c, const panel<float>& scores) {
        if (!implicit) draw_scores(c, scores, options.seed);
    });
    if (!implicit || !basis.graph || known.rows.size() >= few_labels * known.classes.size()) return found;

    const result start =
        run_poisson(basis, labels, {.threads = run.threads, .progress = options.progress, .stop = run.stop});
    if (!start.converged) return found;
    result other = iterate([&](chunk c, const panel<float>& scores) {
        for (Index i = 0; i < c.size; ++i)
            std::copy_n(&start.scores(basis.points[c.first + i], 0), scores.columns(), scores.data(i));
    });
    return normalized_cut(basis, other) < normalized_cut(basis, found) ? std::move(other) : std::move(found);
}

} // namespace starling::graphml::detail
