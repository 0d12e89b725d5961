#pragma once

#include <graphml/classifiers/result.hpp>
#include <graphml/classifiers/scheme.hpp>
#include <graphml/detail/bases/basis_factors.hpp>
#include <graphml/detail/bases/tall_matrix.hpp>
#include <graphml/detail/chunks.hpp>
#include <starling/detail/linalg/dense.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <atomic>
#include <cstdint>

// What the two MBO classifiers share.
namespace starling::graphml::detail {

/// The first column that has the highest number of a row.
inline int argmax(const panel<float>& y, Index row) {
    using strip = simd::pack<float>;
    const float* const values = y.data(row);
    int best = 0;
    for (int first = 0; first < y.columns(); first += int{simd::lanes}) {
        const simd::mask real = simd::first_lanes(static_cast<std::size_t>(y.columns() - first));
        const int place = first + static_cast<int>(simd::lowest_lane(strip(0) - strip::load(values + first), real));
        if (first == 0 || values[place] > values[best]) best = place;
    }
    return best;
}

/// One thread's numbers for the rows of a chunk.
struct chunk_scores {
    panel<float> scores;
    panel<float> features; ///< to be summed over each class
    panel<float> scratch;  ///< as large as the scores
};

/// The state of an MBO iteration: a class for each row of a basis, whose indicators are u. The sums over each class are
/// kept up by the points that move, so that a round reads the basis once.
class partition {
public:
    /// Each row may bring `features` more numbers to be summed. Scores are written to `out`.
    partition(const basis_factors& basis, result& out, Index features, const run_context& run)
        : basis_(&basis), out_(&out), run_(&run), rank_(basis.mixing.rows()), features_(features),
          codes_(Eigen::VectorXi::Constant(basis.points.size(), -1)), sums_(out.classes.size(), rank_ + features + 1) {}

    /// Phi^T u.
    [[nodiscard]] Eigen::MatrixXd coefficients() const {
        Eigen::MatrixXd sums(rank_, sums_.rows());
        for (Index k = 0; k < sums.cols(); ++k) std::copy_n(sums_.data(k), rank_, &sums(0, k));
        return dense::product(dense::transposed(basis_->mixing), sums);
    }

    [[nodiscard]] double size_of(Index code) const { return sums_.data(code)[rank_ + features_]; }
    [[nodiscard]] const double* feature_sums(Index code) const { return sums_.data(code) + rank_; }

    /// Each class's share of the rows.
    [[nodiscard]] Eigen::VectorXd shares() const {
        Eigen::VectorXd all(sums_.rows());
        for (Index k = 0; k < all.size(); ++k) all[k] = size_of(k) / static_cast<double>(codes_.size());
        return all;
    }

    /// Moves each row to the class with its highest score, and returns the share that moved. The scores are Phi a,
    /// as `adjust` leaves them. That also writes the features.
    double threshold(const Eigen::MatrixXd& a, function_ref<void(chunk, const chunk_scores&)> adjust) {
        const panel<float> weights(dense::product(basis_->mixing, a));
        const tall_matrix& factor = *basis_->factor;
        std::atomic<Index> moved = 0;
        const auto work = [&](chunk_queue& chunks, const panel<double>& change) {
            const chunk_scores y{{chunk_rows, a.cols()}, {chunk_rows, features_}, {chunk_rows, a.cols()}};
            for (chunk c; chunks.take(c);) {
                multiply<float>(factor.rows(c), weights, y.scores, product_kind::plain, factor.chunk_at(c.end()));
                adjust(c, y);
                moved += assign(c, y, change);
            }
        };
        const panel<double> change = sum_chunks<double>(codes_.size(), *run_, sums_.rows(), sums_.columns(), work);
        for (Index k = 0; k < sums_.rows(); ++k) add_numbers(change.data(k), sums_.columns(), sums_.data(k));
        return static_cast<double>(moved) / static_cast<double>(codes_.size());
    }

private:
    Index assign(chunk c, const chunk_scores& y, const panel<double>& change) {
        Index moved = 0;
        for (Index i = 0; i < c.size; ++i) {
            const Index row = c.first + i;
            std::copy_n(y.scores.data(i), y.scores.columns(), &out_->scores(basis_->points[row], 0));
            const int best = argmax(y.scores, i);
            if (best == codes_[row]) continue;
            const auto add = [&](double* sums, double sign) {
                add_numbers(basis_->factor->data(row), rank_, sums, sign);
                add_numbers(y.features.data(i), features_, sums + rank_, sign);
                sums[rank_ + features_] += sign;
            };
            if (codes_[row] >= 0) add(change.data(codes_[row]), -1);
            add(change.data(codes_[row] = best), 1);
            ++moved;
        }
        return moved;
    }

    const basis_factors* basis_;
    result* out_;
    const run_context* run_;
    Index rank_;
    Index features_;
    Eigen::VectorXi codes_;
    panel<double> sums_; ///< for each class: of the factor's rows, of the features, and of 1
};

/// The random start of explicit steps.
inline void draw_scores(chunk c, const panel<float>& scores, std::uint64_t seed) {
    random_stream random(derive_seed(seed, static_cast<std::uint64_t>(c.first)));
    for (Index i = 0; i < c.size; ++i)
        std::generate_n(scores.data(i), scores.columns(), [&] { return static_cast<float>(random.uniform()); });
}

/// The time step times each eigenvalue. `usual` is the step for a basis that spans the whole spectrum; one with only
/// low eigenvalues needs a longer step to be damped at all. An explicit step must leave 1 - dt lambda positive.
template <class Options>
Eigen::VectorXd damping_of(const basis_factors& basis, const Options& options, double usual) {
    Eigen::VectorXd damping = basis.eigenvalues;
    const double highest = std::max(*std::max_element(damping.data(), damping.data() + damping.size()), 1e-6);
    double step = highest > 0.9 ? usual : std::max(usual, 3 / highest);
    if (options.scheme == scheme::explicit_steps) step = std::min(step, 1 / highest);
    for (double& value : damping) value *= options.time_step > 0 ? options.time_step : step;
    return damping;
}

template <class Options>
void check_iteration(std::string_view call, const basis_factors& basis, const Options& options) {
    require(basis.eigenvalues.size() > 0, call, ": the basis has no eigenvectors; ask for some, or use poisson");
    require_between(call, "time_step", options.time_step, 0, 1e12);
    require_between(call, "fidelity", options.fidelity, 1e-6, 1e6);
    require_between(call, "max_rounds", options.max_rounds, 0, 10'000);
    require_between(call, "tolerance", options.tolerance, 0, 1);
}

} // namespace starling::graphml::detail
