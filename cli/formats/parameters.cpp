#include "formats/parameters.hpp"

#include "formats/number.hpp"
#include "formats/number_format.hpp"
#include "formats/text.hpp"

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

/// A list, or one name. A range with decimal commas is neither.
bool is_choice(std::string_view values) {
    if (values.find(',') == std::string_view::npos) return is_name(values) && !support::parse_number<double>(values);
    return values.find(':') == std::string_view::npos || values.find_first_of("+-.0123456789") > 0;
}

double read_value(const std::string& what, const asyncopt::parameter& p, const std::string& text) {
    if (!p.is_choice()) return read_number<double>(what, text);
    const asyncopt::option* const named = p.option_named(text);
    if (named == nullptr) support::refuse(what, ": '", text, "' is no option of ", p.name);
    return named->value;
}

} // namespace

bool is_name(std::string_view text) {
    const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    return !text.empty() && (text.front() < '0' || text.front() > '9') && std::ranges::all_of(text, allowed);
}

asyncopt::parameter read_parameter(std::string_view spec) {
    const std::string what = concat("--param ", spec);
    const std::size_t equals = spec.find('=');
    require(equals != std::string_view::npos, what,
            ": write NAME=LOW:HIGH[:log][:int][:FORMAT], NAME=A,B,... or NAME=VALUE");
    const std::string name(trimmed(spec.substr(0, equals)));
    const std::string_view values = trimmed(spec.substr(equals + 1));
    require(is_name(name), what, ": a name has letters, digits and _, and does not start with a digit");
    if (is_choice(values)) return asyncopt::parameter::choice(name, split(values, ','));
    const auto fields = split(values, ':');
    const auto lower = read_number<double>(what, fields[0]);
    if (fields.size() == 1) return asyncopt::parameter::fixed(name, lower);
    auto parameter = asyncopt::parameter::real(name, lower, read_number<double>(what, fields[1]));
    for (std::size_t i = 2; i < fields.size(); ++i) {
        if (fields[i].starts_with("step=")) {
            parameter.step = read_number<double>(what, fields[i].substr(5));
            require(parameter.step > 0, what, ": the step must be above 0");
            continue;
        }
        if (const auto format = number_format::read(fields[i])) {
            require(!asyncopt::is_rounded(parameter), what, ": it has two formats; leave one out");
            parameter = format->applied_to(parameter);
            continue;
        }
        require(fields[i] == "log" || fields[i] == "int", what, ": '", fields[i],
                "' is not log, int, step=STEP or a format such as .3f");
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
        require(given.emplace(i, read_value(what, space[i], sides.back())).second, what, ": ", sides.front(),
                " is given twice");
    }
    Eigen::VectorXd x(space.dimension());
    for (Eigen::Index i = 0; i < x.size(); ++i) x[i] = given.contains(i) ? given[i] : space[i].lower;
    space.reset_inactive(x);
    for (Eigen::Index i = 0; i < x.size(); ++i) {
        require(given.contains(i) || space[i].lower == space[i].upper || !space.active(x, i), what, ": ", space[i].name,
                " has no value");
        require(x[i] >= space[i].lower && x[i] <= space[i].upper, what, ": ", x[i], " is outside its bounds, ",
                space[i].lower, " to ", space[i].upper);
        x[i] = asyncopt::round_within(space[i], x[i]);
    }
    return x;
}

void read_condition(std::string_view spec, std::span<asyncopt::parameter> parameters) {
    const std::size_t equals = spec.find('=');
    const auto names = split(spec.substr(0, equals), ':');
    require(equals != std::string_view::npos && names.size() == 2, "--when ", spec, ": write NAME:CHOICE=OPTION,...");
    const auto found = std::ranges::find(parameters, names[0], &asyncopt::parameter::name);
    require(found != parameters.end(), "--when ", spec, ": no parameter is named '", names[0], "'");
    require(!found->condition, "--when ", spec, ": ", names[0],
            " has a condition already; list all its options in one");
    *found = found->when(names[1], split(spec.substr(equals + 1), ','));
}

} // namespace starling::cli
