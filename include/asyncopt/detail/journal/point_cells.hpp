#pragma once

#include <asyncopt/detail/journal/row.hpp>
#include <asyncopt/detail/journal/text_cell.hpp>
#include <asyncopt/spaces/box.hpp>
#include <asyncopt/spaces/space.hpp>
#include <starling/support/text.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>
#include <system_error>

// How a journal writes spaces and points: a box has a column for each parameter, and any other space has one of text.
namespace starling::asyncopt::detail {

template <search_space Space>
std::string describe(const Space& space) {
    if constexpr (requires { space.describe(); }) return std::string(space.describe());
    return "custom";
}

template <search_space Space>
std::string point_columns(const Space& /*space*/) {
    return "x";
}

template <search_space Space>
std::string no_point(const Space& /*space*/) {
    return {};
}

template <search_space Space>
void write_point(const Space& space, const typename Space::genome_type& x, std::string& cells) {
    cells.clear();
    append_text_cell(cells, std::string(space.write(x)));
}

template <search_space Space>
typename Space::genome_type read_point(const Space& space, std::string_view cells) {
    return space.read(read_text_cell(cells));
}

template <search_space Space>
bool is_point(const Space& space, const typename Space::genome_type& x, std::string_view cells) {
    return std::string(space.write(x)) == read_text_cell(cells);
}

inline std::string describe(const box& space) {
    std::string text = "box";
    for (Eigen::Index i = 0; i < space.dimension(); ++i) {
        const parameter& p = space[i];
        text += concat(" ", p.name, p.name.empty() ? "" : "=", p.lower, ":", p.upper, p.log_scale ? ":log" : "",
                       p.whole ? ":int" : "");
        if (p.decimals) text += concat(":.", *p.decimals, "f");
        if (p.significant_digits) text += concat(":.", *p.significant_digits, "g");
    }
    return text;
}

inline std::string point_columns(const box& space) {
    std::string cells;
    for (Eigen::Index i = 0; i < space.dimension(); ++i) {
        if (i > 0) cells += ',';
        append_text_cell(cells, space[i].name.empty() ? concat("x_", i) : concat("x_", space[i].name));
    }
    return cells;
}

inline std::string no_point(const box& space) {
    std::string commas(static_cast<std::size_t>(space.dimension() - 1), ',');
    return commas;
}

inline void write_point(const box& /*space*/, const Eigen::VectorXd& x, std::string& cells) {
    cells.clear();
    std::array<char, 32> digits{};
    for (const double entry : x)
        cells.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), entry).ptr) += ',';
    cells.pop_back();
}

/// Takes the first cell, a number, and its comma off `cells`.
inline double take_number(std::string_view& cells) {
    double number = 0;
    const auto [end, status] = std::from_chars(cells.data(), cells.data() + cells.size(), number);
    const auto length = static_cast<std::size_t>(end - cells.data());
    require(status == std::errc{} && (length == cells.size() || *end == ','), "a coordinate is not a number");
    cells.remove_prefix(std::min(length + 1, cells.size()));
    return number;
}

inline Eigen::VectorXd read_point(const box& space, std::string_view cells) {
    Eigen::VectorXd x(space.dimension());
    for (double& entry : x) entry = take_number(cells);
    return x;
}

inline bool is_point(const box& /*space*/, const Eigen::VectorXd& x, std::string_view cells) {
    return std::all_of(x.begin(), x.end(), [&](double entry) { return entry == take_number(cells); });
}

} // namespace starling::asyncopt::detail
