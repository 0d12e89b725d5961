#pragma once

#include <asyncopt/spaces/axis.hpp>
#include <asyncopt/spaces/parameter.hpp>
#include <asyncopt/spaces/rounding.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <string_view>
#include <utility>

// Each of these throws argument_error for a parameter that cannot work. `label` is its `label_of`.
namespace starling::asyncopt::detail {

inline void check_bounds(const parameter& p, const std::string& label) {
    using namespace std::string_view_literals;
    for (const auto& [side, bound] : {std::pair{"lower", p.lower}, std::pair{"upper", p.upper}}) {
        const auto require = [&](bool holds, std::string_view complaint) {
            support::require(holds, "asyncopt::box: ", side, label, " = ", bound, complaint);
        };
        const bool open = std::isinf(bound) && (bound < 0) == (side == "lower"sv);
        require(open || std::abs(bound) <= 1e300,
                " is not usable; give a bound between -1e300 and 1e300, or an infinite one on its own side");
        require(!p.log_scale || bound > 0, " has no logarithm; give a bound above 0");
        require(open || !p.whole || (bound == std::round(bound) && std::abs(bound) <= 1e15),
                " cannot bound an integer; give a whole number between -1e15 and 1e15");
    }
    support::require(p.lower <= p.upper, "asyncopt::box: lower", label, " = ", p.lower, " is above upper", label, " = ",
                     p.upper, "; swap them");
}

inline void check_rounding(const parameter& p, const std::string& label) {
    support::require(!p.whole && p.step == 0 && !(p.decimals && p.significant_digits), "asyncopt::box: parameter",
                     label,
                     " is rounded in two ways; set only one of whole, decimals and significant_digits, and no step");
    support::require_between("asyncopt::box", "decimals" + label, p.decimals.value_or(0), 0, most_digits);
    support::require_between("asyncopt::box", "significant_digits" + label, p.significant_digits.value_or(1), 1,
                             most_digits);
    const auto [lowest, highest] = value_range(p);
    support::require(p.lower <= lowest && lowest <= highest && highest <= p.upper, "asyncopt::box: parameter", label,
                     " has no value with ", rounding_text(p), " from ", p.lower, " to ", p.upper,
                     "; allow more digits");
}

inline void check_step(const parameter& p, const std::string& label) {
    const auto require = [&](bool holds, std::string_view complaint) {
        support::require(holds, "asyncopt::box: step", label, " = ", p.step, complaint);
    };
    require(p.step > 0 && std::isfinite(p.step), " must be a number above 0");
    require(!p.log_scale && !is_unbounded(p), " needs finite bounds, and no logarithmic scale");
    require(!p.whole || p.step == std::round(p.step), " is not a whole number, as the parameter is");
    require(p.step >= 1e-12 * std::max(std::abs(p.lower), std::abs(p.upper)), " is too small for the bounds");
    require(p.lower == p.upper || value_count(p) > 1, " is larger than the range");
}

inline void check_options(const parameter& p, const std::string& label) {
    support::require(!p.log_scale && !p.whole && !is_rounded(p) && p.step == 0, "asyncopt::box: the choice ", label,
                     " has no order, so it takes no scale, step or rounding");
    support::require(p.options.size() <= 1000, "asyncopt::box: the choice ", label, " has ", p.options.size(),
                     " options, and the limit is 1000; use an integer");
    std::set<double> values;
    for (const option& one : p.options) {
        support::require(!one.text.empty(), "asyncopt::box: the choice ", label, " has an empty option");
        support::require(p.option_named(one.text) == &one && values.insert(one.value).second,
                         "asyncopt::box: the choice ", label, " has '", one.text, "' twice; leave one out");
    }
}

inline void check_parameter(const parameter& p, const std::string& label) {
    check_bounds(p, label);
    if (p.is_choice()) check_options(p, label);
    if (is_rounded(p)) check_rounding(p, label);
    if (p.step != 0) check_step(p, label);
}

} // namespace starling::asyncopt::detail
