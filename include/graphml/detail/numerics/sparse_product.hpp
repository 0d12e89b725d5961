#pragma once

#include <graphml/detail/chunks.hpp>

#include <Eigen/SparseCore>

#include <cstddef>

namespace starling::graphml::detail {

template <real T>
using sparse_matrix = Eigen::SparseMatrix<T, Eigen::RowMajor>;

/// The coefficients of the three-term recurrence y <- product * (a x) + same * x + old * y.
template <real T>
struct recurrence {
    T product = 1;
    T same = 0;
    T old = 0;
};

/// Does that for some rows. Each entry of `a` is read once for up to 256 bytes of a row of x.
template <real T>
void sparse_product(const sparse_matrix<T>& a, const panel<T>& x, const panel<T>& y, chunk c, recurrence<T> by = {}) {
    const auto strips_of = [&]<class Strip>(Strip /*example*/, Index j) {
        constexpr auto width = static_cast<Index>(sizeof(Strip) / sizeof(T));
        for (; j + width <= x.padded_columns(); j += width) {
            const T* const from = x.data() + j;
            const Index step = x.step();
            for (Index i = c.first; i < c.end(); ++i) {
                Strip sum(0);
                for (typename sparse_matrix<T>::InnerIterator entry(a, i); entry; ++entry) {
                    sum = sum + Strip(entry.value()) * Strip::load(from + entry.index() * step);
                }
                T* const to = y.data(i) + j;
                (Strip(by.product) * sum + Strip(by.same) * Strip::load(from + i * step) +
                 Strip(by.old) * Strip::load(to))
                    .store(to);
            }
        }
        return j;
    };
    strips_of(simd::pack<T, 64 / sizeof(T)>(0), strips_of(simd::pack<T, 256 / sizeof(T)>(0), 0));
}

} // namespace starling::graphml::detail
