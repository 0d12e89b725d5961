#pragma once

#include <knn/detail/query/call_context.hpp>
#include <knn/detail/query/point_store.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

namespace starling::knn::detail {

/// Squared Euclidean distances as a matrix product. With c the mean of every 16th point and v = q - c,
///
///     |x - q|^2 = |x - c|^2 - 2 x.v + (2 c.v + |v|^2)
///
/// The first two terms are a point's *score*. They may cancel, so a score only rules out what lies beyond its error,
/// which for a squared distance D is less than (dimension + 8) epsilon (6 |v|^2 + 4 |c| |v| + 3 D).
template <real Scalar>
class product_form {
public:
    /// What turns a limit on a query's keys into one on its scores.
    struct conversion {
        double factor = 1;
        double shift = 0;
        bool finite = true; ///< no score overflows

        Scalar operator()(Scalar limit) const { return rounded<Scalar>(double{limit} * factor + shift); }
    };

    product_form() = default;

    product_form(const point_store<Scalar>& store, const call_context& context)
        : centre_(store.dimension), norms_(store.rows.size()) {
        std::vector<double> mean(store.dimension);
        const auto blocks = static_cast<double>(pieces_in(store.size, lanes));
        for (std::size_t slot = 0; slot < store.size; slot += lanes) {
            for (std::size_t axis = 0; axis < store.dimension; ++axis)
                mean[axis] += double{store.coordinates[slot * store.dimension + axis * lanes]} / blocks;
        }
        std::ranges::transform(mean, centre_.begin(), rounded<Scalar>);
        context.for_each_piece(store.rows.size(), 4096, [&](piece p) {
            for (std::size_t slot = p.begin; slot < p.end; slot += lanes) {
                pack<Scalar> norms(0);
                for (std::size_t axis = 0; axis < store.dimension; ++axis) {
                    const auto x = pack<Scalar>::load(&store.coordinates[slot * store.dimension + axis * lanes]);
                    const auto gap = x - pack<Scalar>(centre_[axis]);
                    norms = norms + gap * gap;
                }
                norms.store(&norms_[slot]);
            }
        });
        for (const Scalar x : centre_) centre_length_ += double{x} * double{x};
        centre_length_ = std::sqrt(centre_length_);
        for (const Scalar norm : norms_.span()) largest_norm_ = std::max(largest_norm_, double{norm});
    }

    /// |x - c|^2 for a block, with which its scores start.
    [[nodiscard]] STARLING_INLINE pack<Scalar> norms(std::size_t slot) const {
        return pack<Scalar>::load(&norms_[slot]);
    }

    /// Writes -2 v, with `step` between its coordinates.
    conversion prepare(const Scalar* query, Scalar* factors, std::size_t step) const {
        using limits = std::numeric_limits<Scalar>;
        double squared = 0;
        double along_centre = 0;
        for (std::size_t axis = 0; axis < centre_.size(); ++axis) {
            const Scalar v = query[axis] - centre_[axis];
            factors[axis * step] = -2 * v;
            squared += double{v} * double{v};
            along_centre += double{v} * double{centre_[axis]};
        }
        const auto terms = static_cast<double>(centre_.size() + 8);
        const double share = terms * double{limits::epsilon()};
        const double size = 6 * squared + 4 * centre_length_ * std::sqrt(squared);
        return {1 + 3 * share, share * size + 4 * terms * double{limits::min()} - 2 * along_centre - squared,
                size + 2 * largest_norm_ < double{limits::max()} / 4};
    }

private:
    std::vector<Scalar> centre_;
    shared_array<Scalar> norms_;
    double centre_length_ = 0;
    double largest_norm_ = 0;
};

} // namespace starling::knn::detail
