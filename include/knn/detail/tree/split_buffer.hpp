#pragma once

#include <knn/detail/query/point_store.hpp>
#include <knn/splits/cell.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace starling::knn::detail {

/// Consecutive points of a split_buffer, or slots of a store.
struct point_range {
    std::size_t begin = 0;
    std::size_t size = 0;
};

/// A range after a split. The larger side stays in place, and the smaller lies beyond it and has to be finished first.
struct split_sides {
    point_range smaller;
    point_range larger;
    bool smaller_is_lower = false;
};

/// One thread's copy of the points that it splits, with a column for each axis and one of rows. A split is a stable
/// partition of every column by vector compression.
template <real Scalar>
class split_buffer {
public:
    explicit split_buffer(std::size_t dimension) : dimension_(dimension), box_(2 * dimension) {}

    /// Copies points here, in place of any before.
    [[gnu::noinline]] point_range load(const store_builder<Scalar>& store, std::size_t first, std::size_t size) {
        reserve(size);
        const point_range all{lanes, size};
        for (std::size_t i = 0; i < size; i += lanes) {
            const Scalar* const block = &store.coordinates[(first + i) * dimension_];
            for (std::size_t axis = 0; axis < dimension_; ++axis) {
                pack<Scalar>::load(block + axis * lanes).store(column(axis) + all.begin + i);
            }
            pack<std::uint32_t>::load(&store.rows[first + i]).store(&rows_[all.begin + i]);
        }
        return all;
    }

    /// The same for `size` points from `first` of any view. Their rows are their numbers in it.
    point_range load(const point_view<Scalar>& points, std::size_t first, std::size_t size) {
        reserve(size);
        const point_range all{lanes + first % lanes, size};
        for_each_block(first, size, [&](std::size_t block, mask /*chosen*/) {
            const std::size_t at = all.begin + block - first;
            const std::size_t filled = std::min(lanes, points.size - block);
            for (std::size_t axis = 0; axis < dimension_; ++axis) {
                const Scalar* const from = &points(block, axis);
                Scalar* const to = column(axis) + at;
                if (points.row_step == 1 && filled == lanes) {
                    pack<Scalar>::load(from).store(to);
                } else {
                    for (std::size_t i = 0; i < filled; ++i)
                        to[i] = from[static_cast<std::ptrdiff_t>(i) * points.row_step];
                }
            }
            (pack<std::uint32_t>::iota() + pack<std::uint32_t>(block)).store(&rows_[at]);
        });
        return all;
    }

    [[nodiscard]] Scalar* column(std::size_t axis) const { return columns_.data() + axis * capacity_; }
    [[nodiscard]] const std::uint32_t* rows() const { return rows_.data(); }

    /// Copies a range to the slots from `first`.
    void unload(point_range r, const store_builder<Scalar>& store, std::size_t first) const {
        for_each_block(first, r.size, [&](std::size_t slot, mask chosen) {
            const auto blend = [&]<class T>(const T* from, T* to) {
                choose(chosen, pack<T>::load(from + (r.begin + slot - first)), pack<T>::load(to)).store(to);
            };
            for (std::size_t axis = 0; axis < dimension_; ++axis) {
                blend(column(axis), &store.coordinates[slot * dimension_ + axis * lanes]);
            }
            blend(rows_.data(), &store.rows[slot]);
        });
    }

    /// The cell of a range that is not empty, with its box, which lasts until the next call.
    cell<Scalar> cell_of(point_range r) {
        const std::size_t whole = r.size / lanes * lanes;
        for (std::size_t axis = 0; axis < dimension_; ++axis) {
            const Scalar* const x = column(axis) + r.begin;
            auto lower = choose(simd::first_lanes(r.size - whole), pack<Scalar>::load(x + whole), pack<Scalar>(x[0]));
            auto upper = lower;
            for (std::size_t i = 0; i < whole; i += lanes) {
                lower = min(lower, pack<Scalar>::load(x + i));
                upper = max(upper, pack<Scalar>::load(x + i));
            }
            box_[axis] = lower.lowest();
            box_[dimension_ + axis] = upper.highest();
        }
        const auto axes = static_cast<Eigen::Index>(dimension_);
        const Eigen::OuterStride<> step(static_cast<Eigen::Index>(capacity_));
        return {{column(0) + r.begin, static_cast<Eigen::Index>(r.size), axes, step},
                {box_.data(), axes},
                {box_.data() + axes, axes}};
    }

    /// The lower side is the points whose coordinate is at most `value`.
    split_sides split(point_range r, std::size_t axis, Scalar value) {
        const Scalar* const x = column(axis) + r.begin;
        return split_by(r, [&](std::size_t i) { return pack<Scalar>::load(x + i) <= pack<Scalar>(value); });
    }

    /// The lower side is the first half, wherever its points lie.
    split_sides halve(point_range r) {
        return split_by(r, [&](std::size_t i) { return simd::first_lanes(r.size / 2 - std::min(i, r.size / 2)); });
    }

private:
    /// A smaller side has at most half of the points, so there are at most 32 beyond one another, and twice the points.
    void reserve(std::size_t size) {
        const std::size_t needed = 2 * size + lanes * 2 * 34;
        if (needed <= capacity_) return;
        capacity_ = round_up(needed + needed / 4, 2 * lanes) + lanes; // an odd number of packs spreads over the cache
        columns_ = shared_array<Scalar>(capacity_ * dimension_);
        rows_ = shared_array<std::uint32_t>(capacity_);
        sides_ = std::vector<std::uint16_t>(capacity_ / lanes);
    }

    template <std::invocable<std::size_t> Lower>
    split_sides split_by(point_range r, const Lower& is_lower) {
        const std::size_t packs = pieces_in(r.size, lanes);
        const mask last = simd::first_lanes(r.size - (packs - 1) * lanes);
        std::uint16_t* const sides = sides_.data();
        std::size_t lower = 0;
        for (std::size_t p = 0; p < packs; ++p) {
            sides[p] = static_cast<std::uint16_t>(is_lower(p * lanes) & (p + 1 < packs ? simd::all_lanes : last));
            lower += simd::lanes_in(sides[p]);
        }
        return partition(r, lower);
    }

    /// Moves the smaller side out of a range, of whose points `lower` have their bit in `sides_` set.
    split_sides partition(point_range r, std::size_t lower) {
        const std::size_t packs = pieces_in(r.size, lanes);
        const bool lower_moves = 2 * lower <= r.size;
        const std::size_t moving = lower_moves ? lower : r.size - lower;
        const point_range moved{r.begin + (packs + 1) * lanes, moving};
        const mask flip = lower_moves ? 0 : simd::all_lanes;
        for (std::size_t axis = 0; axis < dimension_; ++axis) partition_column(column(axis) + r.begin, packs, flip);
        partition_column(rows_.data() + r.begin, packs, flip);
        return {moved, {r.begin, r.size - moving}, lower_moves};
    }

    /// Lanes past the end of the range land past the end of their side.
    template <simd::element T>
    void partition_column(T* values, std::size_t packs, mask flip) const {
        const std::uint16_t* const sides = sides_.data();
        T* stay = values;
        T* leave = values + (packs + 1) * lanes;
        for (std::size_t p = 0; p < packs; ++p) {
            const auto some = pack<T>::load(values + p * lanes);
            const mask leaving = sides[p] ^ flip;
            some.store_chosen(leave, leaving);
            some.store_chosen(stay, leaving ^ simd::all_lanes);
            leave += simd::lanes_in(leaving);
            stay += lanes - simd::lanes_in(leaving);
        }
    }

    std::size_t dimension_;
    std::size_t capacity_ = 0;
    shared_array<Scalar> columns_;
    shared_array<std::uint32_t> rows_;
    std::vector<std::uint16_t> sides_;
    std::vector<Scalar> box_;
};

} // namespace starling::knn::detail
