#pragma once

#include <starling/error.hpp>
#include <starling/support/text.hpp>

#include <cmath>
#include <concepts>
#include <string_view>
#include <utility>

namespace starling::cli {

/// A number from the command line; `what` names it in the error. A whole number may be written as 1e6.
template <support::number Number>
Number read_number(std::string_view what, std::string_view text) {
    if (const auto exact = support::parse_number<Number>(text)) return *exact;
    if constexpr (std::integral<Number>) {
        const auto real = support::parse_number<double>(text);
        if (real && *real == std::trunc(*real) && std::abs(*real) < 0x1p53 &&
            std::in_range<Number>(static_cast<long long>(*real))) {
            return static_cast<Number>(*real);
        }
    }
    const char* const kind = std::integral<Number> ? "a whole number in range" : "a number";
    throw argument_error(support::concat(what, ": '", text, "' is not ", kind));
}

} // namespace starling::cli
