#include "formats/number_format.hpp"

#include <asyncopt/spaces/rounding.hpp>
#include <starling/support/require.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <limits>

namespace starling::cli {

using asyncopt::decimal_exponent;
using asyncopt::is_rounded;
using asyncopt::parameter;
using asyncopt::round_digits;
using asyncopt::value_range;

std::optional<number_format> number_format::read(std::string_view text) {
    if (text.empty() || std::string_view("feEgGd").find(text.back()) == std::string_view::npos) return std::nullopt;
    number_format format{.text = std::string(text), .type = text.back()};
    text.remove_suffix(1);
    if (text.starts_with('+')) text.remove_prefix(1);
    const std::size_t point = text.find('.');
    const std::string_view width = text.substr(0, point);
    const std::string_view precision = point != std::string_view::npos ? text.substr(point + 1)
                                       : format.type == 'd'            ? "0"
                                                                       : "6";
    if (support::concat(width, precision).find_first_not_of("0123456789") != std::string::npos || precision.empty() ||
        (format.type == 'd' && point != std::string_view::npos))
        return std::nullopt;
    format.width = width.empty() ? 0 : support::parse_number<int>(width).value_or(1000);
    format.precision = support::parse_number<int>(precision).value_or(1000);
    support::require(format.width <= 200 && format.precision <= 30, "the format ", format.text,
                     " is too long; use a width of up to 200 and a precision of up to 30");
    return format;
}

std::string number_format::write(double value) const {
    const std::string conversion = "%" + (type == 'd' ? text.substr(0, text.size() - 1) + ".0f" : text);
    std::array<char, 352> buffer{}; // holds the largest double with the highest precision
    static_cast<void>(std::snprintf(buffer.data(), buffer.size(), conversion.c_str(), value)); // NOLINT(*-vararg)
    return buffer.data();
}

parameter number_format::applied_to(parameter p) const {
    p.decimals = p.significant_digits = std::nullopt;
    if (type == 'f' || type == 'd') {
        p.decimals = precision;
    } else {
        p.significant_digits = type == 'e' || type == 'E' ? precision + 1 : std::max(precision, 1);
    }
    return p;
}

bool number_format::keeps(const parameter& p) const {
    const parameter written = applied_to(p);
    const auto [lowest, highest] = value_range(p);
    if (lowest == highest) return round_digits(written, lowest) == lowest;
    const auto kept = [&](double value) { return round_digits(written, value) == value; };
    if (p.is_choice()) return std::ranges::all_of(p.options, kept, &asyncopt::option::value);
    if (p.step > 0) { // the first values have all the decimals, and the last ones the most digits
        const auto at = [&](double near) { return kept(round_within(p, std::clamp(near, lowest, highest))); };
        return std::ranges::all_of(std::array{0, 1, 3},
                                   [&](int n) { return at(lowest + n * p.step) && at(highest - n * p.step); });
    }
    constexpr int all_digits = std::numeric_limits<double>::max_digits10;
    const std::optional<int> decimals = p.whole ? 0 : p.decimals;
    const int digits = p.significant_digits.value_or(all_digits);
    if (written.significant_digits) {
        if (*written.significant_digits >= digits) return true;
        // A bound such as 1000 has fewer digits than the values just below it.
        const int top = decimal_exponent(std::nextafter(std::max(std::abs(lowest), std::abs(highest)), 0.0));
        return decimals && top + 1 + *decimals <= *written.significant_digits;
    }
    if (decimals) return *decimals <= precision;
    return (lowest > 0 || highest < 0) &&
           digits - 1 - decimal_exponent(std::min(std::abs(lowest), std::abs(highest))) <= precision;
}

namespace {

parameter choose_rounding(const parameter& p, std::span<const number_format> formats) {
    const auto lossy = [&](const parameter& candidate) {
        return std::ranges::find_if(formats, [&](const number_format& format) { return !format.keeps(candidate); });
    };
    const auto first = lossy(p);
    if (first == formats.end()) return p;
    const auto placeholder = [&](const number_format& format) { return "{" + p.name + ":" + format.text + "}"; };
    support::require(!p.whole && !is_rounded(p) && p.lower < p.upper && p.step == 0 && !p.is_choice(),
                     placeholder(*first), " has too few digits for ", p.lower == p.upper ? "the value" : "the values",
                     " of --param ", p.name, "; give it more");
    for (const number_format& format : formats) {
        if (!format.keeps(p) && lossy(format.applied_to(p)) == formats.end()) return format.applied_to(p);
    }
    support::refuse(placeholder(*first), " and ", placeholder(*lossy(first->applied_to(p))),
                    " would give the program different values; use one format, or more digits in one of them");
}

} // namespace

parameter rounded_for(const parameter& p, std::span<const number_format> formats) {
    if (!formats.empty() && p.has_names())
        support::refuse("{", p.name, ":", formats.front().text, "}: its options are names; leave the format out");
    parameter rounded = choose_rounding(p, formats);
    const auto [lowest, highest] = value_range(rounded);
    for (const number_format& format : formats) {
        if (std::ssize(format.write(0)) > format.width) continue; // as in 1.3f, where no field is meant
        for (const double bound : {lowest, highest}) {
            support::require(std::ssize(format.write(bound)) <= format.width, "{", p.name, ":", format.text,
                             "} is too narrow for ", format.write(bound),
                             ", which would shift the rest of its line; widen it, or leave the width out");
        }
    }
    return rounded;
}

} // namespace starling::cli
