#pragma once

#include <graphml/classifiers/result.hpp>
#include <graphml/classifiers/scheme.hpp>
#include <graphml/detail/chunks.hpp>
#include <graphml/detail/factored_basis.hpp>
#include <starling/detail/linalg/dense.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstdint>

namespace starling::graphml::detail {

/// The first column that has the highest number of a row.
inline int place_of_highest(const panel<float>& y, Index row) {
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

/// The state of an MBO iteration: a class for each row of a basis, whose indicators are u. The sums over each class are
/// kept up by the points that move, so that a round reads the basis once.
class partition {
public:
    /// Each row may bring `extra` more numbers to be summed. Scores are written to `out`.
    partition(const factors& basis, result& out, Index extra, int threads)
        : basis_(&basis), out_(&out), threads_(threads), rank_(basis.mixing.rows()),
          codes_(Eigen::VectorXi::Constant(basis.kept.size(), -1)),
          sums_(row_matrix<double>::Zero(out.classes.size(), rank_ + extra + 1)) {}

    /// Phi^T u.
    [[nodiscard]] Eigen::MatrixXd coefficients() const {
        return dense::product(dense::transposed(basis_->mixing), Eigen::MatrixXd(sums_.leftCols(rank_).transpose()));
    }

    [[nodiscard]] Eigen::VectorXd sizes() const { return sums_.rightCols(1); }
    [[nodiscard]] auto extra_sums() const { return sums_.middleCols(rank_, sums_.cols() - rank_ - 1); }

    /// Moves each row to the class with its highest score, and returns the share that moved. The scores are Phi a,
    /// after a function from `make()` has seen them: `adjust(chunk, scores)`, which returns a panel of the extra
    /// numbers.
    template <std::invocable Make>
    double threshold(const Eigen::MatrixXd& a, const Make& make) {
        const panel<float> weights(dense::product(basis_->mixing, a));
        std::atomic<Index> moved = 0;
        sums_ += sum_chunks<double>(codes_.size(), threads_, sums_.rows(), sums_.cols(), [&] {
            return [&, adjust = make(), y = panel<float>(chunk_rows, a.cols())](chunk c, const panel<double>& change) {
                multiply<float>(basis_->factor.rows(c), weights, y, product_kind::plain,
                                basis_->factor.chunk_at(c.first + c.size));
                moved += assign(c, y, adjust(c, y), change);
            };
        });
        return static_cast<double>(moved) / static_cast<double>(codes_.size());
    }

private:
    Index assign(chunk c, const panel<float>& y, const panel<float>& extra, const panel<double>& change) {
        Index moved = 0;
        for (Index i = 0; i < c.size; ++i) {
            const Index row = c.first + i;
            std::copy_n(y.data(i), y.columns(), &out_->scores(basis_->kept[row], 0));
            const auto best = place_of_highest(y, i);
            if (best == codes_[row]) continue;
            const auto add = [&](int code, double sign) {
                auto sums = change.view().row(code);
                sums.head(rank_) += sign * basis_->factor.view().row(row).cast<double>();
                if (extra.columns() > 0)
                    sums.segment(rank_, extra.columns()) += sign * extra.view().row(i).cast<double>();
                sums[sums.size() - 1] += sign;
            };
            if (codes_[row] >= 0) add(codes_[row], -1);
            add(codes_[row] = best, 1);
            ++moved;
        }
        return moved;
    }

    const factors* basis_;
    result* out_;
    int threads_;
    Index rank_;
    Eigen::VectorXi codes_;
    row_matrix<double> sums_; ///< for each class: of the factor's rows, of the extra numbers, and of 1
};

inline void draw_scores(chunk c, const panel<float>& y, std::uint64_t seed) {
    random_stream random(derive_seed(seed, static_cast<std::uint64_t>(c.first)));
    for (Index i = 0; i < c.size; ++i) {
        for (float& score : y.view().row(i)) score = static_cast<float>(random.uniform());
    }
}

/// The time step times each eigenvalue. `usual` is the step for a basis that spans the whole spectrum; one with only
/// low eigenvalues needs a longer step to feel them. An explicit step must leave 1 - dt lambda positive.
template <class Options>
Eigen::VectorXd damping_of(const factors& basis, const Options& options, double usual) {
    const double highest = std::max(basis.eigenvalues.maxCoeff(), 1e-6);
    double step = highest > 0.9 ? usual : std::max(usual, 3 / highest);
    if (options.scheme == scheme::explicit_steps) step = std::min(step, 1 / highest);
    return basis.eigenvalues * (options.time_step > 0 ? options.time_step : step);
}

/// What the options of both MBO classifiers share.
template <class Options>
void check_iteration(std::string_view call, const factors& basis, const Options& options) {
    require(basis.eigenvalues.size() > 0, call, ": the basis has no eigenvectors; ask for some, or use poisson");
    require_between(call, "time_step", options.time_step, 0, 1e12);
    require_between(call, "fidelity", options.fidelity, 1e-6, 1e6);
    require_between(call, "max_rounds", options.max_rounds, 0, 10'000);
    require_between(call, "tolerance", options.tolerance, 0, 1);
}

} // namespace starling::graphml::detail
