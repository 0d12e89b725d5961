#pragma once

#include <asyncopt/spaces/box.hpp>
#include <asyncopt/spaces/parameter.hpp>

#include <Eigen/Core>

#include <string>
#include <string_view>

namespace starling::cli {

/// Letters, digits and underscores, not starting with a digit.
bool is_name(std::string_view text);

/// Reads NAME=LOW:HIGH[:log][:int][:FORMAT] or NAME=VALUE. Throws argument_error.
asyncopt::parameter read_parameter(std::string_view spec);

/// Reads NAME=VALUE,... in any order, where fixed parameters may be left out, or one VALUE per parameter.
/// Rounds them as the parameters ask. Throws argument_error.
Eigen::VectorXd read_point(std::string_view text, const asyncopt::box& space);

/// An integer parameter's value in plain digits, any other in the shortest form that reads back exactly.
std::string write_value(const asyncopt::parameter& parameter, double value);

} // namespace starling::cli
