// The chunk product against a plain loop. It is a program of its own, so as to be built for several processors.

#include <starling/detail/linalg/product.hpp>
#include <starling/random.hpp>

#include <iostream>

namespace {

using starling::detail::panel;
using starling::detail::product_kind;

/// The numbers are small and whole, so the right answer is exact.
template <class T>
bool multiplies_right(starling::random_stream& random, product_kind kind, bool transposed) {
    using matrix = starling::row_matrix<T>;
    const auto filled = [&](Eigen::Index rows, Eigen::Index columns) -> matrix {
        return matrix::NullaryExpr(rows, columns, [&] { return static_cast<T>(random.below(9) - 4); });
    };
    const Eigen::Index rows = 1 + random.below(130);
    const Eigen::Index depth = 1 + random.below(random.below(2) == 0 ? 5 : 400);
    const Eigen::Index columns = 1 + random.below(140);
    const matrix a = filled(rows, depth);
    const Eigen::MatrixX<T> by_columns = a;
    matrix b = filled(depth, columns);
    if (kind == product_kind::by_upper_triangle) b = b.template triangularView<Eigen::Upper>();
    const matrix before = filled(rows, columns);
    const panel<T> c(before);
    using strided = starling::detail::strided<T>;
    starling::detail::multiply<T>(transposed ? strided(by_columns) : strided(a), panel<T>(b), c, kind);

    const bool adding = kind == product_kind::add_upper_triangle;
    for (Eigen::Index i = 0; i < rows; ++i) {
        for (Eigen::Index j = adding ? i : 0; j < columns; ++j) {
            T sum = adding ? before(i, j) : 0;
            for (Eigen::Index k = 0; k < depth; ++k) sum += a(i, k) * b(k, j);
            if (c.data(i)[j] != sum) return false;
        }
    }
    return true;
}

} // namespace

int main() {
    starling::random_stream random(1);
    for (int trial = 0; trial < 120; ++trial) {
        const auto kind = static_cast<product_kind>(trial % 3);
        if (multiplies_right<float>(random, kind, trial % 2 == 0) &&
            multiplies_right<double>(random, kind, trial % 2 == 0))
            continue;
        std::cerr << "trial " << trial << " is wrong\n";
        return 1;
    }
    return 0;
}
