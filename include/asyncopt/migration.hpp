#pragma once

#include <asyncopt/score.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace starling::asyncopt {

/// Chooses an island's emigrants among the results that it has taken in since its last migration. Those with the
/// lowest `policy(score, chance)` go, where `chance` is uniform on [0, 1).
template <class Choice>
concept migrant_choice = std::is_invocable_r_v<score, const Choice&, score, double>;

struct best_migrants {
    constexpr score operator()(score result, double /*chance*/) const { return result; }
};

struct random_migrants {
    constexpr score operator()(score /*result*/, double chance) const { return {chance}; }
};

/// A whole number, or a function from the number of migrations so far to one.
template <class Schedule>
concept migration_schedule =
    std::integral<Schedule> || std::is_invocable_r_v<std::int64_t, const Schedule&, std::int64_t>;

} // namespace starling::asyncopt
