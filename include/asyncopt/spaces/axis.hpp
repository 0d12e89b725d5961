#pragma once

#include <asyncopt/spaces/parameter.hpp>
#include <asyncopt/spaces/rounding.hpp>
#include <starling/support/text.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <string>
#include <utility>

// A parameter's values, and their places on the axis that is searched. A choice's options lie at 0, 1, 2 and so on.
namespace starling::asyncopt::detail {

inline double to_axis(const parameter& p, double value) {
    if (const option* const chosen = p.option_at(value)) return static_cast<double>(chosen - p.options.data());
    return p.log_scale ? std::log(value) : value;
}

/// The distance between values that are evenly spaced, as integers are; 0 for others.
inline double grid_step(const parameter& p) {
    if (p.step > 0) return p.step;
    if (p.decimals) return spacing(p, 0);
    return p.whole || p.is_choice() ? 1 : 0;
}

/// The ends of the axis. Every evenly spaced value gets a whole step of it, the first and last too.
inline std::pair<double, double> axis_ends(const parameter& p) {
    if (p.is_choice()) return {-0.5, static_cast<double>(p.options.size()) - 0.5};
    const double margin = grid_step(p) / 2;
    const auto [lowest, highest] = value_range(p);
    return {to_axis(p, lowest - margin), to_axis(p, highest + margin)};
}

/// The allowed value at a place on the axis. The ends give the bounds exactly, which exp(log(bound)) would not.
inline double from_axis(const parameter& p, double place) {
    if (p.is_choice()) {
        const auto last = static_cast<double>(p.options.size() - 1);
        return p.options[static_cast<std::size_t>(std::clamp(std::round(place), 0.0, last))].value;
    }
    if (p.log_scale) {
        const auto [first, last] = axis_ends(p);
        place = place <= first ? p.lower : place >= last ? value_range(p).second : std::exp(place);
    }
    if (p.whole && p.step == 0) place = std::round(place) + 0.0; // + 0.0 turns -0 into 0
    return round_within(p, std::clamp(std::clamp(place, p.lower, p.upper), -largest_value(p), largest_value(p)));
}

/// How many values a parameter can take; infinity unless it has only one, or they are evenly spaced.
inline double value_count(const parameter& p) {
    if (p.is_choice()) return static_cast<double>(p.options.size());
    const auto [lowest, highest] = value_range(p);
    if (lowest == highest) return 1;
    if (grid_step(p) == 0) return std::numeric_limits<double>::infinity();
    return std::round((highest - lowest) / grid_step(p)) + 1;
}

/// Those values in order, for a whole `n` from 0 to below a finite `value_count`.
inline double nth_value(const parameter& p, double n) {
    return p.is_choice() ? from_axis(p, n) : round_within(p, value_range(p).first + n * grid_step(p));
}

inline bool is_unbounded(const parameter& p) {
    return std::isinf(p.lower) || std::isinf(p.upper);
}

/// What a point holds for a parameter that does not count: its first value.
inline double inactive_value(const parameter& p) {
    if (std::isinf(p.lower)) return round_within(p, std::min(p.upper, 0.0));
    return p.is_choice() ? p.options.front().value : value_range(p).first;
}

/// Between commas. Numbers are in their shortest form, however they were written.
template <std::predicate<const option&> Include>
std::string options_text(const parameter& p, const Include& include) {
    const bool names = p.has_names();
    std::string text;
    for (const option& one : p.options) {
        if (include(one))
            text += support::concat(text.empty() ? "" : ",", names ? one.text : support::to_text(one.value));
    }
    return text;
}

/// As `--param` has it after the name.
inline std::string values_text(const parameter& p) {
    using support::concat;
    if (p.is_choice()) return options_text(p, [](const option& /*any*/) { return true; });
    return concat(p.lower, ":", p.upper, p.log_scale ? ":log" : "", p.whole ? ":int" : "",
                  p.decimals ? concat(":.", *p.decimals, "f") : "",
                  p.significant_digits ? concat(":.", *p.significant_digits, "g") : "",
                  p.step > 0 ? concat(":step=", p.step) : "");
}

/// Its name, or "x2" for parameter number 2 without one.
inline std::string name_of(const parameter& p, Eigen::Index i) {
    return p.name.empty() ? support::concat("x", i) : p.name;
}

/// Such as "[mass]", or "[2]" for parameter number 2 without a name.
inline std::string label_of(const parameter& p, Eigen::Index i) {
    return p.name.empty() ? support::concat("[", i, "]") : support::concat("[", p.name, "]");
}

} // namespace starling::asyncopt::detail
