#pragma once

#include <starling/support/require.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// The choices of `fit` as values, and their names.
namespace starling::graphml {

/// How two points are compared.
enum class kernel_kind : std::uint8_t {
    cosine,  ///< by direction
    gaussian ///< by position
};

/// What is done to the columns first.
enum class scaling_kind : std::uint8_t {
    none,       ///< they stay as they are
    standardize ///< each gets the mean 0 and the deviation 1
};

/// Which graph joins the points.
enum class basis_kind : std::uint8_t {
    nystrom, ///< every two points, by way of landmarks
    graph    ///< each point to its nearest neighbours
};

/// How classes spread over the graph. Without labels, the MBO schemes are those of `mumford_shah`.
enum class method_kind : std::uint8_t {
    mbo,         ///< with implicit steps
    poisson,     ///< for one or two labels a class, on the neighbour graph
    explicit_mbo ///< with explicit steps from a random start
};

/// The names of a kind's values in their order, and that of the setting which takes them.
template <class Kind>
struct kind_names;

template <>
struct kind_names<kernel_kind> {
    static constexpr std::string_view setting = "kernel";
    static constexpr std::array<std::string_view, 2> names{"cosine", "gaussian"};
};

template <>
struct kind_names<scaling_kind> {
    static constexpr std::string_view setting = "scaling";
    static constexpr std::array<std::string_view, 2> names{"none", "standardize"};
};

template <>
struct kind_names<basis_kind> {
    static constexpr std::string_view setting = "basis";
    static constexpr std::array<std::string_view, 2> names{"nystrom", "graph"};
};

template <>
struct kind_names<method_kind> {
    static constexpr std::string_view setting = "method";
    static constexpr std::array<std::string_view, 3> names{"mbo", "poisson", "explicit-mbo"};
};

/// One of the four enumerations above.
template <class Kind>
concept named_kind = requires { kind_names<Kind>::names; };

/// Such as "explicit-mbo".
template <named_kind Kind>
[[nodiscard]] constexpr std::string_view name_of(Kind kind) {
    return kind_names<Kind>::names.at(static_cast<std::size_t>(kind));
}

/// The value with this name. Any other name is an argument_error, which lists those that there are.
template <named_kind Kind>
[[nodiscard]] Kind kind_named(std::string_view name) {
    std::string known;
    for (std::size_t i = 0; i < kind_names<Kind>::names.size(); ++i) {
        if (kind_names<Kind>::names[i] == name) return static_cast<Kind>(i);
        known.append(i == 0 ? "" : ", ").append(kind_names<Kind>::names[i]);
    }
    support::refuse_setting("graphml::kind_named", kind_names<Kind>::setting, name, " is unknown; use one of ", known);
}

} // namespace starling::graphml
