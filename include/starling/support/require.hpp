#pragma once

#include <starling/error.hpp>
#include <starling/support/text.hpp>

#include <string_view>
#include <type_traits>

namespace starling::support {

/// Throws an argument_error made of `message`.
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

/// Throws an argument_error about `setting`, which reads "call: setting = value" and then `remedy`.
template <text_part Value, text_part... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuse_setting(std::string_view call, std::string_view setting,
                                                           const Value& value, const Parts&... remedy) {
    throw argument_error(call, setting, concat(" = ", value, remedy...));
}

/// The same unless `holds`.
template <text_part Value, text_part... Parts>
[[gnu::always_inline]] inline void require_setting(bool holds, std::string_view call, std::string_view setting,
                                                   const Value& value, const Parts&... remedy) {
    if (!holds) [[unlikely]]
        refuse_setting(call, setting, value, remedy...);
}

/// Refuses a setting outside [low, high], and NaN.
template <number T>
void require_between(std::string_view call, std::string_view setting, T value, std::type_identity_t<T> low,
                     std::type_identity_t<T> high) {
    require_setting(value >= low && value <= high, call, setting, value, " is out of range; use ", low, " to ", high);
}

/// Refuses a setting below `low`, and NaN.
template <number T>
void require_at_least(std::string_view call, std::string_view setting, T value, std::type_identity_t<T> low) {
    require_setting(value >= low, call, setting, value, " is out of range; use ", low, " or more");
}

} // namespace starling::support
