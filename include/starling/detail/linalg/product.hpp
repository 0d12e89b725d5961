#pragma once

#include <starling/detail/simd/pack.hpp>
#include <starling/matrix.hpp>
#include <starling/support/memory.hpp>
#include <starling/support/parallel.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#ifdef STARLING_USE_BLAS
#include <cblas.h>
#endif

// Matrix products of chunks that lie in the cache. Unlike Eigen's they copy neither factor, start no threads and know
// about triangles, and their rounding depends on nothing but the shapes.
namespace starling::detail {

/// The rows of a product that are worked on at once.
inline constexpr Eigen::Index tile_rows = 6;

/// The left factor of a product: any matrix in memory.
template <real T>
struct strided {
    const T* data;
    Eigen::Index rows;
    Eigen::Index columns;
    Eigen::Index row_step;
    Eigen::Index column_step;

    strided(const T* first, Eigen::Index height, Eigen::Index width, Eigen::Index down, Eigen::Index across)
        : data(first), rows(height), columns(width), row_step(down), column_step(across) {}

    template <class Derived>
    strided(const Eigen::DenseBase<Derived>& m) // NOLINT(google-explicit-constructor)
        : strided(m.derived().data(), m.rows(), m.cols(), m.derived().rowStride(), m.derived().colStride()) {}

    [[nodiscard]] strided middle_rows(Eigen::Index first, Eigen::Index count) const {
        return {data + first * row_step, count, columns, row_step, column_step};
    }

    [[nodiscard]] strided transposed() const { return {data, columns, rows, column_step, row_step}; }
};

/// A matrix that starts as zeros, with room to spare so that a product never meets an edge. Copies share it.
template <real T>
class panel {
public:
    panel() = default;

    // A step of an odd number of cache lines spreads the rows over the cache.
    [[gnu::noinline]] panel(Eigen::Index rows, Eigen::Index columns)
        : rows_(rows), columns_(columns), step_((padded_columns() / line | 1) * line),
          values_(static_cast<std::size_t>((rows + tile_rows) * step_)) {
        std::fill_n(values_.data(), values_.size(), T{});
    }

    template <class Derived>
    explicit panel(const Eigen::MatrixBase<Derived>& matrix) : panel(matrix.rows(), matrix.cols()) {
        const auto& plain = matrix.eval();
        for (Eigen::Index i = 0; i < rows_; ++i) {
            for (Eigen::Index j = 0; j < columns_; ++j) data(i)[j] = static_cast<T>(plain.coeff(i, j));
        }
    }

    [[nodiscard]] Eigen::Index rows() const { return rows_; }
    [[nodiscard]] Eigen::Index columns() const { return columns_; }
    [[nodiscard]] Eigen::Index padded_columns() const { return (columns_ + line - 1) / line * line; }
    [[nodiscard]] Eigen::Index step() const { return step_; }
    [[nodiscard]] T* data(Eigen::Index i = 0) const { return values_.data() + i * step_; }

    [[nodiscard]] strided<T> top(Eigen::Index count) const { return middle_rows(0, count); }

    [[nodiscard]] strided<T> middle_rows(Eigen::Index first, Eigen::Index count) const {
        return {data(first), count, columns_, step_, 1};
    }

    /// A row with its padding, so that it is whole vectors.
    [[nodiscard]] auto row(Eigen::Index i) const {
        return Eigen::Map<Eigen::Array<T, 1, Eigen::Dynamic>, Eigen::Aligned64>(data(i), padded_columns());
    }

private:
    static constexpr Eigen::Index line = support::cache_line / sizeof(T);

    Eigen::Index rows_ = 0;
    Eigen::Index columns_ = 0;
    Eigen::Index step_ = 0;
    support::shared_array<T> values_;
};

/// to += sign * from, for a sign of 1 or -1.
template <real T>
void add_numbers(const T* from, Eigen::Index size, double* to, double sign = 1) {
    for (Eigen::Index j = 0; j < size; ++j) to[j] += sign * from[j];
}

enum class product_kind : std::uint8_t {
    plain,
    by_upper_triangle, ///< b is zero below its diagonal
    add_upper_triangle ///< the product is added to c, and is needed only on and above the diagonal
};

namespace simd {

/// One tile of c from row i and column j, `Wide` registers across, over the terms from `first` up to `last`.
template <std::size_t Wide, real T>
void multiply_tile(const strided<T>& a, const panel<T>& b, const panel<T>& c, Eigen::Index i, Eigen::Index j,
                   Eigen::Index first, Eigen::Index last, bool adding) {
    using strip = pack<T, Wide * pack<T>::width>;
    constexpr auto tall = static_cast<std::size_t>(tile_rows);
    std::array<const T*, tall> left{};
    std::array<strip, tall> sums; // NOLINT(cppcoreguidelines-pro-type-member-init)
    STARLING_UNROLL
    for (std::size_t r = 0; r < tall; ++r) {
        const Eigen::Index row = i + static_cast<Eigen::Index>(r);
        left[r] = a.data + std::min(row, a.rows - 1) * a.row_step;
        sums[r] = adding ? strip::load(c.data(row) + j) : strip(0);
    }
    const T* right = b.data(first) + j;
    for (Eigen::Index at = first * a.column_step; first < last; ++first, at += a.column_step, right += b.step()) {
        const strip factor = strip::load(right);
        STARLING_UNROLL
        for (std::size_t r = 0; r < tall; ++r) sums[r] = sums[r] + strip(left[r][at]) * factor;
    }
    STARLING_UNROLL
    for (std::size_t r = 0; r < tall; ++r) sums[r].store(c.data(i + static_cast<Eigen::Index>(r)) + j);
}

} // namespace simd

/// False unless a BLAS was asked for and can do it.
template <real T>
bool multiply_by_blas(const strided<T>& /*a*/, const panel<T>& /*b*/, const panel<T>& /*c*/, bool /*adding*/) {
    return false;
}

#ifdef STARLING_USE_BLAS
inline bool multiply_by_blas(const strided<float>& a, const panel<float>& b, const panel<float>& c, bool adding) {
    const bool by_rows = a.column_step == 1 && a.row_step >= a.columns;
    if (a.columns == 0 || (!by_rows && (a.row_step != 1 || a.column_step < a.rows))) return false;
    const auto whole = [](Eigen::Index n) { return static_cast<int>(n); };
    cblas_sgemm(CblasRowMajor, by_rows ? CblasNoTrans : CblasTrans, CblasNoTrans, whole(a.rows), whole(b.columns()),
                whole(a.columns), 1, a.data, whole(by_rows ? a.row_step : a.column_step), b.data(), whole(b.step()),
                adding ? 1 : 0, c.data(), whole(c.step()));
    return true;
}
#endif

/// c = a b, in the top rows of c. Up to 5 rows below those are overwritten too. `ahead` is memory that will be
/// needed next: it is fetched a little before each tile, when waiting for it costs nothing.
template <real T>
void multiply(const std::type_identity_t<strided<T>>& a, const panel<T>& b, const panel<T>& c,
              product_kind kind = product_kind::plain, std::span<const float> ahead = {}) {
    const bool adding = kind == product_kind::add_upper_triangle;
    if (multiply_by_blas(a, b, c, adding)) return;
    constexpr auto width = static_cast<Eigen::Index>(simd::pack<T>::width);
    constexpr Eigen::Index widest = simd::target.registers / 8; // so the sums fill three quarters of the registers
    constexpr std::array tiles{simd::multiply_tile<1, T>, simd::multiply_tile<2, T>,
                               simd::multiply_tile<std::min<std::size_t>(3, widest), T>,
                               simd::multiply_tile<widest, T>};
    const auto share =
        ahead.size() / static_cast<std::size_t>(a.rows / tile_rows * (b.columns() / (widest * width) + 1) + 1) + 16;
    for (Eigen::Index j = 0, left = (b.columns() + width - 1) / width; left > 0;) {
        const Eigen::Index strips = (left + widest - 1) / widest;
        const Eigen::Index wide = (left + strips - 1) / strips;
        const Eigen::Index end = j + wide * width;
        const Eigen::Index depth = kind == product_kind::by_upper_triangle ? std::min(end, a.columns) : a.columns;
        const Eigen::Index terms = depth / (depth / 160 + 1) + 1; // whose strip of b stays in the first-level cache
        for (Eigen::Index first = 0; first < std::max<Eigen::Index>(depth, 1); first += terms) {
            for (Eigen::Index i = 0; i < (adding ? std::min(a.rows, end) : a.rows); i += tile_rows) {
                support::prefetch(ahead.data(), std::min(share, ahead.size()));
                ahead = ahead.subspan(std::min(share, ahead.size()));
                const Eigen::Index skipped = adding ? std::max<Eigen::Index>(i - j, 0) / width : 0;
                tiles[static_cast<std::size_t>(wide - skipped - 1)](
                    a, b, c, i, j + skipped * width, first, std::min(depth, first + terms), adding || first > 0);
            }
        }
        j = end;
        left -= wide;
    }
}

} // namespace starling::detail
