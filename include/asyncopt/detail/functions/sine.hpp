#pragma once

#include <starling/detail/simd/loop.hpp>

#include <Eigen/Core>

#include <array>
#include <cstddef>
#include <numbers>
#include <tuple>

namespace starling::asyncopt::detail {

/// sin^2(pi t) of each entry, to a few units in the last place. Eigen 3.4 has no vectorised sine for doubles.
template <class Derived>
typename Derived::PlainObject sin_pi_squared(const Eigen::ArrayBase<Derived>& t) {
    // (1 - cos 2 pi r) / 2 as a Taylor series in r^2, for |r| <= 1/2, highest term first.
    static constexpr auto series = [] {
        std::array<double, 14> terms{};
        double term = -0.5;
        for (std::size_t k = 1; k <= terms.size(); ++k) {
            term *= -4 * std::numbers::pi * std::numbers::pi / static_cast<double>(2 * k * (2 * k - 1));
            terms[terms.size() - k] = term;
        }
        return terms;
    }();
    typename Derived::PlainObject u = t;
    u = (u - u.rint()).square();
    double* const entries = u.data();
    const Eigen::Index size = u.size();
    STARLING_SIMD_LOOP
    for (Eigen::Index i = 0; i < size; ++i) {
        entries[i] = std::apply(
            [r2 = entries[i]](auto... terms) {
                double sum = 0;
                ((sum = (sum + terms) * r2), ...);
                return sum;
            },
            series);
    }
    return u;
}

} // namespace starling::asyncopt::detail
