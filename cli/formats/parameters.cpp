#include "formats/parameters.hpp"

#include "formats/number.hpp"
#include "formats/number_format.hpp"

#include <asyncopt/spaces/rounding.hpp>
#include <starling/support/require.hpp>
#include <starling/support/text.hpp>

#include <boost/algorithm/string/trim.hpp>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <map>
#include <vector>

namespace starling::cli {

using support::concat;
using support::require;

namespace {

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> fields(1);
    for (const char c : text) {
        if (c == separator) {
            fields.emplace_back();
        } else {
            fields.back() += c;
        }
    }
    for (std::string& field : fields) boost::trim(field);
    return fields;
}

} // namespace

bool is_name(std::string_view text) {
    const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    return !text.empty() && (text.front() < '0' || text.front() > '9') && std::ranges::all_of(text, allowed);
}

asyncopt::parameter read_parameter(std::string_view spec) {
    const std::string what = concat("--param ", spec);
    const auto sides = split(spec, '=');
    require(sides.size() == 2, what, ": write NAME=LOW:HIGH[:log][:int][:FORMAT] or NAME=VALUE");
    require(is_name(sides[0]), what, ": a name has letters, digits and _, and does not start with a digit");
    const auto fields = split(sides[1], ':');
    const auto lower = read_number<double>(what, fields[0]);
    if (fields.size() == 1) return asyncopt::parameter::fixed(sides[0], lower);
    auto parameter = asyncopt::parameter::real(sides[0], lower, read_number<double>(what, fields[1]));
    for (std::size_t i = 2; i < fields.size(); ++i) {
        if (const auto format = number_format::read(fields[i])) {
            require(!asyncopt::is_rounded(parameter), what, ": it has two formats; leave one out");
            parameter = format->applied_to(parameter);
            continue;
        }
        require(fields[i] == "log" || fields[i] == "int", what, ": '", fields[i],
                "' is not log, int or a format such as .3f");
        (fields[i] == "log" ? parameter.log_scale : parameter.whole) = true;
    }
    require(!parameter.whole || !asyncopt::is_rounded(parameter), what, ": give int or a format, not both");
    return parameter;
}

Eigen::VectorXd read_point(std::string_view text, const asyncopt::box& space) {
    const std::string what = concat("--start ", text);
    const auto fields = split(text, ',');
    const bool named = text.find('=') != std::string_view::npos;
    require(named || std::ssize(fields) == space.dimension(), what, ": it has ", fields.size(), " values for ",
            space.dimension(), " parameters");
    std::map<Eigen::Index, double> given;
    for (const std::string& field : fields) {
        const auto sides = split(field, '=');
        require(sides.size() == (named ? 2 : 1), what, ": write NAME=VALUE for '", field, "'");
        const Eigen::Index i = named ? space.index(sides.front()) : std::ssize(given);
        require(given.emplace(i, read_number<double>(what, sides.back())).second, what, ": ", sides.front(),
                " is given twice");
    }
    Eigen::VectorXd x(space.dimension());
    for (Eigen::Index i = 0; i < x.size(); ++i) {
        require(given.contains(i) || space[i].lower == space[i].upper, what, ": ", space[i].name, " has no value");
        x[i] = given.contains(i) ? given[i] : space[i].lower;
        require(x[i] >= space[i].lower && x[i] <= space[i].upper, what, ": ", x[i], " is outside its bounds, ",
                space[i].lower, " to ", space[i].upper);
        x[i] = asyncopt::round_within(space[i], x[i]);
    }
    return x;
}

std::string write_value(const asyncopt::parameter& parameter, double value) {
    // The shortest form of 100000 is 1e+05, which a program that expects an integer would not read.
    const bool integer = (parameter.whole || parameter.decimals == 0 || parameter.lower == parameter.upper) &&
                         value == std::round(value) && std::abs(value) <= 1e15;
    return integer ? support::to_text(value, std::chars_format::fixed) : support::to_text(value);
}

} // namespace starling::cli
