#pragma once

#include <optional>
#include <string>
#include <utility>

namespace starling::asyncopt {

/// One named axis of a box. Both bounds are included; equal bounds fix the parameter. A search with an infinite bound
/// needs a start.
struct parameter {
    std::string name{};
    double lower = 0;
    double upper = 0;
    bool log_scale = false; ///< search the logarithm, so that every decade gets the same attention
    bool whole = false;     ///< take whole numbers only
    /// Take only values with this many digits after the point, for a model that is given no more.
    std::optional<int> decimals{};
    std::optional<int> significant_digits{}; ///< likewise. A parameter has at most one of these and `whole`

    static parameter real(std::string name, double lower, double upper) { return {std::move(name), lower, upper}; }

    static parameter logarithmic(std::string name, double lower, double upper) {
        return {.name = std::move(name), .lower = lower, .upper = upper, .log_scale = true};
    }

    static parameter integer(std::string name, double lower, double upper) {
        return {.name = std::move(name), .lower = lower, .upper = upper, .whole = true};
    }

    static parameter fixed(std::string name, double value) { return {std::move(name), value, value}; }
};

} // namespace starling::asyncopt
