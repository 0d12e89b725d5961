#pragma once

#include <asyncopt/fitness.hpp>
#include <asyncopt/point.hpp>
#include <asyncopt/spaces/box.hpp>

#include <Eigen/Core>

#include <functional>
#include <string>
#include <vector>

namespace starling::cli {

/// A program's arguments with {NAME} wherever a parameter's value goes. {seed}, {job} and {worker} stand for those of
/// the evaluation, unless a parameter has that name. All other text stays as it is, and no argument is ever split.
class command_template {
public:
    /// Throws argument_error if a parameter that varies is never used.
    command_template(const std::vector<std::string>& arguments, const asyncopt::box& space);

    [[nodiscard]] std::vector<std::string> fill(const asyncopt::point& x, const asyncopt::context& job) const;

    /// The {WORDS} that name nothing. They are passed on as they stand, since awk and the shell use braces too.
    [[nodiscard]] const std::vector<std::string>& unknown() const { return unknown_; }

private:
    using piece = std::function<std::string(const asyncopt::point&, const asyncopt::context&)>;

    std::vector<std::vector<piece>> arguments_;
    std::vector<std::string> unknown_;
};

} // namespace starling::cli
