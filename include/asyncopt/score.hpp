#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <limits>

namespace starling::asyncopt {

/// How good a point is, as updaters see it: lower is better, also when the user maximises, and nothing is NaN.
///
/// Scores are ordered by violation first and by value second, so a feasible point beats every infeasible one.
/// The default score is that of a failed evaluation, which is worse than all others.
struct score {
    double value = std::numeric_limits<double>::infinity();
    double violation = value < std::numeric_limits<double>::infinity() ? 0 : value;

    [[nodiscard]] constexpr bool failed() const { return violation == std::numeric_limits<double>::infinity(); }
    [[nodiscard]] constexpr bool feasible() const { return violation == 0; }

    friend constexpr bool operator==(const score&, const score&) = default;
    friend constexpr std::partial_ordering operator<=>(const score& a, const score& b) {
        return a.violation == b.violation ? a.value <=> b.value : a.violation <=> b.violation;
    }

    // The same order. Compilers make several branches of the above where one comparison will do.
    friend constexpr bool operator<(const score& a, const score& b) {
        return a.violation == b.violation ? a.value < b.value : a.violation < b.violation;
    }
    friend constexpr bool operator<=(const score& a, const score& b) { return !(b < a); }
};

namespace detail {

/// By how much `to` improves on `from`, in whichever of violation and value decides between them.
constexpr double gain(const score& from, const score& to) {
    return from.violation == to.violation ? from.value - to.value : from.violation - to.violation;
}

/// Whether two scores differ by no more than a share `tolerance`: by default, a typical fitness's rounding error.
inline bool indistinguishable(const score& a, const score& b, double tolerance = 1e-14) {
    const double size = a.violation == b.violation ? std::abs(a.value) : std::min(a.violation, b.violation);
    return a == b || std::abs(gain(a, b)) <= tolerance * size;
}

} // namespace detail

} // namespace starling::asyncopt
