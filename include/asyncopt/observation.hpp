#pragma once

#include <asyncopt/outcome.hpp>
#include <asyncopt/score.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace starling::asyncopt {

/// All that one evaluation gave, as a search and its updater see it: the score, by which observations are ordered, and
/// the numbers behind it. An updater whose `tell` or `adopt` takes this in the place of a `score` can read them. Its
/// `objectives()` are, like the score, better the lower they are.
struct observation : score, detail::with_parts {
    /// Each g of the constraints g <= 0: the fitness's inequalities, for an updater then the space's cheap constraints,
    /// and last h - tolerance and -h - tolerance for each equality. Empty for a failure.
    std::vector<double> constraints;

    /// That of a failed evaluation.
    observation() = default;
    observation(score judged) : score(judged) {} // NOLINT(*-explicit-*): a score is one with nothing behind it
    observation(score judged, std::span<const double> each) : score(judged) {
        if (!each.empty()) constraints.assign(each.begin(), each.end());
    }

    /// The score alone.
    [[nodiscard]] const score& rank() const { return *this; }
};

namespace detail {

/// Whether `a` is at least as good as `b` in every objective, or without those in its value. Unless both are feasible,
/// their scores decide.
inline bool weakly_dominates(const observation& a, const observation& b) {
    const std::span<const double> mine = a.objectives();
    const std::span<const double> theirs = b.objectives();
    if (!a.feasible() || !b.feasible() || mine.empty() || mine.size() != theirs.size()) return a <= b;
    for (std::size_t k = 0; k < mine.size(); ++k) {
        if (mine[k] > theirs[k]) return false;
    }
    return true;
}

} // namespace detail

} // namespace starling::asyncopt
