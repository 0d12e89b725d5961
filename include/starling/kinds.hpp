#pragma once

#include <starling/support/require.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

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

/// The value of this name, if there is one. `_` and `-` stand for each other.
template <named_kind Kind>
[[nodiscard]] constexpr std::optional<Kind> find_kind(std::string_view name) {
    const auto plain = [](char c) { return c == '_' ? '-' : c; };
    for (std::size_t i = 0; const std::string_view known : kind_names<Kind>::names) {
        std::size_t same = 0;
        while (same < name.size() && same < known.size() && plain(name[same]) == plain(known[same])) ++same;
        if (same == name.size() && same == known.size()) return static_cast<Kind>(i);
        ++i;
    }
    return std::nullopt;
}

/// The value of this name. Throws an argument_error that lists the names if there is none.
template <named_kind Kind>
[[nodiscard]] Kind kind_named(std::string_view name) {
    if (const std::optional<Kind> kind = find_kind<Kind>(name)) return *kind;
    std::string known;
    for (const std::string_view one : kind_names<Kind>::names) known.append(known.empty() ? "" : ", ").append(one);
    support::refuse_setting("starling::kind_named", kind_names<Kind>::setting, name, " is unknown; use one of ", known);
}

} // namespace starling
