#pragma once

#include <asyncopt/score.hpp>
#include <asyncopt/solution.hpp>

#include <cmath>
#include <concepts>
#include <limits>
#include <utility>

namespace starling::asyncopt::detail {

/// The value in the score of an infeasible point that has none.
inline constexpr double no_value = std::numeric_limits<double>::max();

/// The score of a result that is no failure. `sign` is -1 when maximising.
inline score judge(double value, double violation, double sign) {
    return {std::isfinite(value) ? sign * value : no_value, violation};
}

/// The value that the fitness gave, from its score.
inline double value_of(score judged, double sign) {
    return judged.value == no_value && !judged.feasible() ? std::nan("") : sign * judged.value;
}

template <std::semiregular Genome>
solution<Genome> solution_of(Genome x, score judged, double sign) {
    return {std::move(x), value_of(judged, sign), judged.violation, 1};
}

} // namespace starling::asyncopt::detail
