#pragma once

#include <asyncopt/score.hpp>

#include <concepts>

namespace starling::asyncopt {

/// Decides whether a child takes its cell: `policy(child, holder)`, both scores that are no failures.
template <class Replacement>
concept replacement = std::predicate<const Replacement&, score, score>;

/// Lets genes drift across a plateau.
struct if_not_worse {
    constexpr bool operator()(score child, score holder) const { return child <= holder; }
};

struct if_better {
    constexpr bool operator()(score child, score holder) const { return child < holder; }
};

/// No genome outlives its generation, so no lucky or outdated value does either.
struct always {
    constexpr bool operator()(score /*child*/, score /*holder*/) const { return true; }
};

} // namespace starling::asyncopt
