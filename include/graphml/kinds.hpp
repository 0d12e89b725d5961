#pragma once

#include <starling/kinds.hpp>

#include <array>
#include <cstdint>
#include <string_view>

// The choices of `fit` as values, and their names.
namespace starling::graphml {

/// How two points are compared.
enum class kernel_kind : std::uint8_t {
    cosine,         ///< by direction
    gaussian,       ///< by position
    tempered_cosine ///< by direction, and a little by length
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

using starling::find_kind;
using starling::kind_named;
using starling::kind_names;
using starling::name_of;
using starling::named_kind;

} // namespace starling::graphml

namespace starling {

template <>
struct kind_names<graphml::kernel_kind> {
    static constexpr std::string_view setting = "kernel";
    static constexpr std::array<std::string_view, 3> names{"cosine", "gaussian", "tempered-cosine"};
};

template <>
struct kind_names<graphml::scaling_kind> {
    static constexpr std::string_view setting = "scaling";
    static constexpr std::array<std::string_view, 2> names{"none", "standardize"};
};

template <>
struct kind_names<graphml::basis_kind> {
    static constexpr std::string_view setting = "basis";
    static constexpr std::array<std::string_view, 2> names{"nystrom", "graph"};
};

template <>
struct kind_names<graphml::method_kind> {
    static constexpr std::string_view setting = "method";
    static constexpr std::array<std::string_view, 3> names{"mbo", "poisson", "explicit-mbo"};
};

} // namespace starling
