#pragma once

#include <asyncopt/spaces/parameter.hpp>

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace starling::cli {

/// A conversion of printf without its %: [+][0][WIDTH][.PRECISION] and one of f, e, E, g, G and d.
struct number_format {
    std::string text;
    int width = 0;
    int precision = 6;
    char type = 'f';

    /// Empty if `text` is no such format. Throws argument_error for a width or precision beyond any use.
    static std::optional<number_format> read(std::string_view text);

    [[nodiscard]] std::string write(double value) const;

    /// `p` with the values that this format can write.
    [[nodiscard]] asyncopt::parameter applied_to(asyncopt::parameter p) const;

    /// Whether every value of `p` reads back from its text.
    [[nodiscard]] bool keeps(const asyncopt::parameter& p) const;
};

/// `p`, rounded if need be so that all its formats write the same value, which is the one that is recorded. Throws
/// argument_error if that cannot be, or if a value is wider than its field.
asyncopt::parameter rounded_for(const asyncopt::parameter& p, std::span<const number_format> formats);

} // namespace starling::cli
