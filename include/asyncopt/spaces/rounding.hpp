#pragma once

#include <asyncopt/spaces/parameter.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>

// The values of a parameter that has `decimals`, `significant_digits` or a `step`: the doubles that its text reads back
// as.
namespace starling::asyncopt {

/// Whether it has `decimals` or `significant_digits`.
inline bool is_rounded(const parameter& p) {
    return p.decimals || p.significant_digits;
}

/// The power of ten of a finite number's first digit. The logarithm would be one too high just below such a power.
inline int decimal_exponent(double value) {
    const std::string text = support::to_text(value, std::chars_format::scientific);
    return support::parse_number<int>(std::string_view(text).substr(text.find('e') + 1)).value_or(0);
}

namespace detail {

inline constexpr int most_digits = 40;

/// In size, also without bounds.
inline double largest_value(const parameter& p) {
    return p.whole ? 1e15 : 1e300;
}

/// The distance between a rounded parameter's values near `value`.
inline double spacing(const parameter& p, double value) {
    return std::pow(10.0, p.decimals ? -*p.decimals : decimal_exponent(value) + 1 - p.significant_digits.value_or(0));
}

} // namespace detail

/// As printf rounds, whatever the bounds. Scaling by a power of ten would add an error of its own.
inline double round_digits(const parameter& p, double value) {
    using support::to_text;
    if (!is_rounded(p)) return value;
    const std::string text = p.decimals
                                 ? to_text(value, std::chars_format::fixed, *p.decimals)
                                 : to_text(value, std::chars_format::scientific, p.significant_digits.value_or(1) - 1);
    return support::parse_number<double>(text).value_or(value) + 0.0; // + 0.0 turns -0 into 0
}

namespace detail {

/// The first rounded value from `bound` on, upwards for a `direction` of 1 and downwards for -1.
inline double round_inward(const parameter& p, double bound, double direction) {
    const double nearest = round_digits(p, bound);
    double value = nearest;
    // One step is enough, unless the spacing is close to that of doubles.
    for (int steps = 1; direction * value < direction * bound && steps < 100; ++steps)
        value = round_digits(p, nearest + direction * steps * spacing(p, bound));
    return value;
}

/// `lower` + n `step`, without the error that makes 0.30000000000000004 of three tenths.
inline double step_value(const parameter& p, double n) {
    const double value = p.lower + n * p.step;
    const int decimals = 14 - decimal_exponent(std::max({std::abs(p.lower), std::abs(value), p.step}));
    if (n == 0 || decimals < 0 || decimals > most_digits) return std::min(value, p.upper);
    const std::string text = support::to_text(value, std::chars_format::fixed, decimals);
    return std::min(support::parse_number<double>(text).value_or(value) + 0.0, p.upper);
}

inline double step_count(const parameter& p) {
    return std::floor((p.upper - p.lower) / p.step * (1 + 1e-13) + 1e-9);
}

} // namespace detail

/// The lowest and the highest value, which are finite. The first is above the second if the bounds hold no rounded
/// value.
inline std::pair<double, double> value_range(const parameter& p) {
    if (p.step > 0) return {p.lower, detail::step_value(p, detail::step_count(p))};
    const double largest = detail::largest_value(p);
    return {detail::round_inward(p, std::max(p.lower, -largest), 1),
            detail::round_inward(p, std::min(p.upper, largest), -1)};
}

/// The nearest rounded value within the bounds, for a `value` that is within them.
inline double round_within(const parameter& p, double value) {
    if (p.step > 0)
        return detail::step_value(p, std::min(std::round((value - p.lower) / p.step), detail::step_count(p)));
    value = round_digits(p, value);
    if (value < p.lower) return detail::round_inward(p, p.lower, 1);
    return value > p.upper ? detail::round_inward(p, p.upper, -1) : value;
}

namespace detail {

/// Such as "3 decimals".
inline std::string rounding_text(const parameter& p) {
    const int count = p.decimals.value_or(p.significant_digits.value_or(0));
    return support::concat(count, p.decimals ? " decimal" : " significant digit", count == 1 ? "" : "s");
}

} // namespace detail

} // namespace starling::asyncopt
