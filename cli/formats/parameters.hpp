#pragma once

#include <asyncopt/spaces/box.hpp>
#include <asyncopt/spaces/parameter.hpp>

#include <Eigen/Core>

#include <span>
#include <string>
#include <string_view>

namespace starling::cli {

/// Letters, digits and underscores, not starting with a digit.
bool is_name(std::string_view text);

/// Reads NAME=LOW:HIGH[:log][:int][:step=STEP][:FORMAT], NAME=OPTION,... or NAME=VALUE. Throws argument_error.
asyncopt::parameter read_parameter(std::string_view spec);

/// Reads NAME=VALUE,... in any order, where fixed and inactive parameters may be left out, or one VALUE per parameter.
/// Rounds them as the parameters ask. Throws argument_error.
Eigen::VectorXd read_point(std::string_view text, const asyncopt::box& space);

/// Gives one of the `parameters` the condition NAME:CHOICE=OPTION,... Throws argument_error.
void read_condition(std::string_view spec, std::span<asyncopt::parameter> parameters);

} // namespace starling::cli
