#pragma once

#include <asyncopt/score.hpp>

#include <span>
#include <vector>

namespace starling::asyncopt {

/// All that one evaluation gave, as a search and its updater see it: the score, by which observations are ordered, and
/// the numbers behind it. An updater whose `tell` or `adopt` takes this in the place of a `score` can read them.
struct observation : score {
    /// Each g of the constraints g <= 0, in the fitness's order. Empty for a failure.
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

} // namespace starling::asyncopt
