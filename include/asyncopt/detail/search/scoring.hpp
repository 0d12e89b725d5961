#pragma once

#include <asyncopt/observation.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/solution.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <map>
#include <string>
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

/// The observation of a result that is no failure.
inline observation judge(const outcome& result, double sign) {
    observation seen{judge(result.value(), result.violation(), sign), result.constraints()};
    if (!result.parts) [[likely]]
        return seen;
    seen.parts = result.parts;
    for (const double h : result.equalities())
        seen.constraints.insert(seen.constraints.end(), {h - result.parts->tolerance, -h - result.parts->tolerance});
    if (sign < 0 && !result.objectives().empty()) {
        for (double& f : seen.edit_parts().objectives) f = -f;
    }
    return seen;
}

/// Gives `best` the numbers that the fitness gave.
template <std::semiregular Genome>
void set_numbers(solution<Genome>& best, const observation& judged, double sign) {
    best.value = value_of(judged, sign);
    best.violation = judged.violation;
    best.constraints = judged.constraints;
    best.constraints.resize(judged.constraints.size() -
                            std::min(judged.constraints.size(), 2 * judged.equalities().size()));
    best.equalities.assign(judged.equalities().begin(), judged.equalities().end());
    best.residuals.assign(judged.residuals().begin(), judged.residuals().end());
    best.objectives.assign(judged.objectives().begin(), judged.objectives().end());
    for (double& f : best.objectives) f *= sign;
    best.extras = judged.parts ? judged.parts->extras : std::map<std::string, double>{};
}

template <std::semiregular Genome>
solution<Genome> solution_of(Genome x, const observation& judged, double sign) {
    solution<Genome> made{.x = std::move(x), .samples = 1};
    set_numbers(made, judged, sign);
    return made;
}

/// For a message.
inline std::string score_text(score judged, double sign) {
    if (judged.failed()) return "a failure";
    return support::concat(value_of(judged, sign),
                           judged.feasible() ? "" : support::concat(" (violation ", judged.violation, ")"));
}

} // namespace starling::asyncopt::detail
