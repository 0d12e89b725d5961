#pragma once

#include <asyncopt/spaces/bit_string.hpp>
#include <asyncopt/spaces/bits.hpp>
#include <asyncopt/spaces/coding.hpp>

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

namespace starling::asyncopt {

/// Bit strings are searched as they are.
template <>
struct coding<bits> {
    /// Only for strings so short that the budget covers them all. A population over longer ones needs its repeats.
    static std::optional<discrete_size> count(const bits& space, std::int64_t budget) {
        if (space.size() > 12 || (std::int64_t{1} << space.size()) > budget) return std::nullopt;
        return discrete_size{std::ldexp(1.0, space.size())};
    }

    static std::vector<double> key(const bit_string& x) { return {static_cast<double>(x.word(0))}; }

    static bit_string nth(const bits& space, double n) {
        return bit_string(detail::one_word{space.size(), static_cast<std::uint64_t>(n)});
    }
};

} // namespace starling::asyncopt
