#pragma once

#include <graphml/basis.hpp>
#include <graphml/classifiers/result.hpp>
#include <graphml/classifiers/scheme.hpp>
#include <graphml/detail/known_labels.hpp>
#include <graphml/detail/partition.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/detail/linalg/dense.hpp>
#include <starling/support/progress_count.hpp>
#include <starling/support/threads.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace starling::graphml {

struct mbo_options {
    double time_step = 0; ///< how far labels diffuse in a round; 0 chooses by the eigenvalues
    double fidelity = 2;  ///< what the labelled points together weigh, against all points
    int max_rounds = 10;
    double tolerance = 1e-3; ///< a round that moves a smaller share of the points is the last
    graphml::scheme scheme = scheme::implicit_steps;
    std::uint64_t seed = 0; ///< for the random start of explicit steps
    int threads = 0;        ///< 0 is OpenMP's count. The result is the same for any count
    bool progress = false;
};

namespace detail {

/// The labelled rows Phi_L of a basis, and their indicators Y.
struct label_fit {
    Eigen::MatrixXd gram;    ///< Phi_L^T Phi_L
    Eigen::MatrixXd targets; ///< Phi_L^T Y

    template <lazy = void>
    label_fit(const factors& basis, const known_labels& known, int threads) {
        const panel<float> mixing(basis.mixing);
        gram = gram_of<float>(known.rows.size(), mixing.columns(), threads, [&] {
            return [&, g = panel<float>(chunk_rows, mixing.rows())](chunk c, const panel<float>& phi) {
                for (Index i = 0; i < c.size; ++i) g.view().row(i) = basis.factor.view().row(known.rows[c.first + i]);
                multiply<float>(g.top(c.size), mixing, phi);
            };
        });
        Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(mixing.rows(), known.classes.size());
        for (const int row : known.rows)
            sums.col(known.codes[row]) += basis.factor.view().row(row).transpose().cast<double>();
        targets = dense::product(dense::transposed(basis.mixing), sums);
    }
};

/// Solves (gram + diag(diagonal)) x = b. The Gram matrix was summed in float, and is raised by what that may have cost
/// it.
class regularized {
public:
    regularized(const Eigen::MatrixXd& gram, const Eigen::VectorXd& diagonal) {
        for (const double raise : {1e-6, 3e-5, 1e-3, 3e-2, 1.0}) {
            lower_ = gram;
            lower_.diagonal() += diagonal + raise * gram.diagonal();
            if (dense::cholesky(lower_)) return;
        }
        throw argument_error("graphml::mbo: the basis is not finite at the labelled points");
    }

    [[nodiscard]] Eigen::MatrixXd solve(Eigen::MatrixXd b) const {
        for (auto column : b.colwise()) column = dense::solve(lower_, column);
        return b;
    }

private:
    Eigen::MatrixXd lower_;
};

/// Ridge regression on the columns Phi diag(1 - lambda)^1/2, as coefficients of Phi.
template <lazy = void>
Eigen::MatrixXd ridge_start(const factors& basis, const label_fit& fit, Index labelled) {
    const Eigen::VectorXd strength = (1 - basis.eigenvalues.array()).max(1e-12);
    const double penalty = std::max(0.03 * fit.gram.diagonal().dot(strength) / static_cast<double>(labelled), 1e-30);
    return regularized(fit.gram, penalty * strength.cwiseInverse()).solve(fit.targets);
}

template <lazy = void>
result run_mbo(std::string_view call, const factors& basis, const Eigen::VectorXi& labels, const mbo_options& options) {
    check_iteration(call, basis, options);
    const int threads = thread_count(call, options.threads);
    const known_labels known(call, basis, labels);
    const label_fit fit(basis, known, threads);
    const bool implicit = options.scheme == scheme::implicit_steps;
    const Eigen::VectorXd damping = damping_of(basis, options, 0.1);
    const double weight = options.fidelity * (1 + damping.maxCoeff()) * static_cast<double>(basis.kept.size()) /
                          static_cast<double>(known.rows.size());
    const regularized system(weight * fit.gram, damping.array() + 1);

    result out = blank_result(call, basis.total, known.classes);
    progress_count progress(options.progress, "graphml::mbo rounds", static_cast<std::size_t>(options.max_rounds));
    partition u(basis, out, 0, threads);
    const auto threshold = [&](bool at_random) {
        return u.threshold(out.coefficients, [&] {
            return [&](chunk c, const panel<float>& y) {
                if (at_random) draw_scores(c, y, options.seed);
                for (Index i = 0; i < c.size; ++i) {
                    const int code = known.codes[c.first + i];
                    if (code >= 0) y.view().row(i) = Eigen::RowVectorXf::Unit(y.columns(), code);
                }
                return panel<float>();
            };
        });
    };
    out.coefficients = ridge_start(basis, fit, known.rows.size());
    threshold(!implicit);
    for (; out.rounds < options.max_rounds && !out.converged; ++out.rounds, progress.add(1)) {
        const Eigen::MatrixXd a = u.coefficients();
        if (implicit) {
            out.coefficients = system.solve(a + weight * fit.targets);
        } else {
            const double stable = std::min(weight, 1 / fit.gram.norm());
            out.coefficients = a - damping.asDiagonal() * a - stable * (dense::product(fit.gram, a) - fit.targets);
        }
        out.converged = threshold(false) <= options.tolerance;
    }
    out.basis_id = id_of(basis);
    impose(out, basis, known);
    return out;
}

} // namespace detail

/// Spreads a few labels to all points by the Merriman-Bence-Osher scheme, which diffuses the classes' indicators u over
/// the graph and rounds them again. With Phi and lambda from the basis, the indicators Y of the labelled rows L, and
/// m = fidelity (1 + dt max lambda) N / |L|:
///
///     (I + dt diag(lambda) + m Phi_L^T Phi_L) a = Phi^T u + m Phi_L^T Y,     u <- the highest of Phi a in each row
///
/// `labels` is a vector with a class from 0, or `unlabeled`, for each point. Classes keep their numbers.
template <basis Basis, class Derived>
[[nodiscard]] result mbo(const Basis& b, const Eigen::DenseBase<Derived>& labels, const mbo_options& options = {}) {
    constexpr std::string_view call = "graphml::mbo";
    const auto data = detail::factors_of(call, b);
    return detail::run_mbo(call, *data, detail::checked_labels(call, labels, data->total), options);
}

} // namespace starling::graphml
