#pragma once

#include <knn/metrics/metric.hpp>
#include <starling/detail/simd/pack.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>

// Sines and arcs from correctly rounded operations alone. Those of <cmath> may differ between machines in their last
// bit, and need not be monotone.
namespace starling::knn::detail {

/// a * b, which is never fused into a sum.
STARLING_INLINE double unfused_product(double a, double b) {
    using strict = simd::pack<double, simd::pack<double>::width, true>;
    return (strict(a) * strict(b)).at[0][0];
}

struct sine_cosine {
    double sine;
    double cosine;
};

/// Of a finite angle. It is first reduced exactly to within 45 degrees of a multiple of 90, so whole turns change
/// nothing, and such a multiple gives exactly 0 and 1 or -1. The rest is Taylor's series, up to x^17 and x^16.
inline sine_cosine sine_cosine_of_degrees(double degrees) {
    int quarters = 0;
    const double x = unfused_product(std::remquo(degrees, 90.0, &quarters), std::numbers::pi / 180);
    const double square = x * x;
    double sine = 1;
    double cosine = 1;
    STARLING_UNROLL
    for (int n = 16; n > 0; n -= 2) {
        sine = 1 - unfused_product(square * (1.0 / (n * (n + 1))), sine);
        cosine = 1 - unfused_product(square * (1.0 / (n * (n - 1))), cosine);
    }
    sine *= x;
    switch (static_cast<unsigned>(quarters) % 4) {
    case 0: return {sine, cosine};
    case 1: return {cosine, -sine};
    case 2: return {-sine, -cosine};
    default: return {-cosine, sine};
    }
}

/// Taylor's coefficients of 2 asin(c / 2) / c in powers of c^2, which are enough for the chord c of 45 degrees.
inline constexpr std::array<double, 19> arc_series = [] {
    std::array<double, 19> series{1};
    for (std::size_t n = 1; n < series.size(); ++n) {
        const auto odd = static_cast<double>(2 * n - 1);
        series[n] = series[n - 1] * odd * odd / (4 * (odd + 1) * (odd + 2));
    }
    return series;
}();

/// The angle of a chord of the unit circle, from 0 to 1, given the chord's square t. The angle is halved twice, by
/// t <- t / (2 + sqrt(4 - t)), and then summed as a series with positive terms.
///
/// A search relies on two things. Every step is monotone, also when rounded, so a box is never farther than a point in
/// it. And the result is off by less than 5 epsilon of itself, which distance_kernel's margin on t covers, since the
/// angle grows at least as fast as sqrt(t).
template <number_pack T>
T half_turns_of_squared_chord(const T& squared_chord) {
    T t = min(squared_chord, T(4));
    for (int halving = 0; halving < 2; ++halving) t = t / (T(2) + sqrt(T(4) - t));
    T sum(0);
    for (std::size_t n = arc_series.size(); n-- > 0;) sum = sum * t + T(arc_series[n]);
    return min(sqrt(t) * sum * T(4 * std::numbers::inv_pi), T(1));
}

} // namespace starling::knn::detail
