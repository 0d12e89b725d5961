#pragma once

#include <starling/support/require.hpp>
#include <starling/support/text.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace starling {

/// For an enumeration of choices: the `setting` that it is a value of, and the `names` of its values in their order.
template <class Kind>
struct kind_names;

template <class Kind>
concept named_kind = requires { kind_names<Kind>::names; };

/// A value's name.
template <named_kind Kind>
[[nodiscard]] constexpr std::string_view name_of(Kind kind) {
    return kind_names<Kind>::names.at(static_cast<std::size_t>(kind));
}

namespace support {

template <named_kind Kind>
[[nodiscard]] std::vector<std::string> all_names() {
    return {kind_names<Kind>::names.begin(), kind_names<Kind>::names.end()};
}

} // namespace support

/// Whether two names of a choice or setting are the same. `_` and `-` stand for each other.
constexpr bool same_name(std::string_view a, std::string_view b) {
    const auto plain = [](char c) { return c == '_' ? '-' : c; };
    std::size_t same = 0;
    while (same < a.size() && same < b.size() && plain(a[same]) == plain(b[same])) ++same;
    return same == a.size() && same == b.size();
}

/// The value of this name, if there is one.
template <named_kind Kind>
[[nodiscard]] constexpr std::optional<Kind> find_kind(std::string_view name) {
    for (std::size_t i = 0; i < kind_names<Kind>::names.size(); ++i) {
        if (same_name(kind_names<Kind>::names[i], name)) return static_cast<Kind>(i);
    }
    return std::nullopt;
}

/// The value of this name. Throws an argument_error that lists the names if there is none.
template <named_kind Kind>
[[nodiscard]] Kind kind_named(std::string_view name) {
    if (const std::optional<Kind> kind = find_kind<Kind>(name)) return *kind;
    support::refuse_setting("starling::kind_named", kind_names<Kind>::setting, name, " is unknown; use one of ",
                            support::comma_list(kind_names<Kind>::names));
}

} // namespace starling
