#pragma once

#include <asyncopt/outcome.hpp>

#include <cstdint>
#include <string>
#include <string_view>

// An evaluation that was stopped for taking too long is a failure whose cause begins with one of these phrases. As
// text, that passes through journals and messages.
namespace starling::asyncopt::detail {

inline constexpr std::string_view hung_phrase = "it seemed to hang";
inline constexpr std::string_view cut_short_phrase = "it was cut short";

enum class hang : std::uint8_t {
    none,
    presumed,  ///< it took far longer than those that have finished
    cut_short, ///< none had finished on that machine, so all may be this slow
};

inline hang hang_of(const outcome& result) {
    const std::string cause = result.cause();
    if (cause.starts_with(hung_phrase)) return hang::presumed;
    return cause.starts_with(cut_short_phrase) ? hang::cut_short : hang::none;
}

} // namespace starling::asyncopt::detail
