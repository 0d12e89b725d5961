#pragma once

#include <starling/detail/text.hpp>
#include <starling/error.hpp>

#include <string_view>
#include <type_traits>

namespace starling::detail {

template <text_part... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(const Parts&... message) {
    throw argument_error(concat(message...));
}

/// Throws an argument_error made of `message` unless `holds`.
template <text_part... Parts>
[[gnu::always_inline]] inline void require(bool holds, const Parts&... message) {
    if (!holds) [[unlikely]]
        refuse(message...);
}

/// Refuses a setting outside [low, high], and NaN.
template <number T>
void require_between(std::string_view call, std::string_view name, T value, std::type_identity_t<T> low,
                     std::type_identity_t<T> high) {
    require(value >= low && value <= high, call, ": ", name, " = ", value, " is out of range; use ", low, " to ", high);
}

/// Refuses a setting below `low`, and NaN.
template <number T>
void require_at_least(std::string_view call, std::string_view name, T value, std::type_identity_t<T> low) {
    require(value >= low, call, ": ", name, " = ", value, " is out of range; use ", low, " or more");
}

} // namespace starling::detail
