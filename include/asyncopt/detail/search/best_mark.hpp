#pragma once

#include <asyncopt/solution.hpp>

#include <bit>
#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>

namespace starling::asyncopt::detail {

/// Equal for equal bests. The value is there as bits, since an infeasible point's may be NaN.
using best_mark = std::optional<std::pair<std::uint64_t, double>>;

inline best_mark mark_of(double value, double violation) {
    return std::pair(std::bit_cast<std::uint64_t>(value), violation);
}

template <std::semiregular Genome>
best_mark mark_of(const std::optional<solution<Genome>>& best) {
    return best ? mark_of(best->value, best->violation) : std::nullopt;
}

} // namespace starling::asyncopt::detail
