#pragma once

#include <asyncopt/fitness.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/point.hpp>
#include <asyncopt/spaces/box.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace starling::cli {

/// The flags that say what is evaluated.
struct problem_request {
    std::string function;
    std::int64_t dimension = 10;
    bool shift = false;
    bool rotate = false;

    std::vector<std::string> parameters;
    std::vector<std::string> program;
    int constraints = 0;
};

using any_fitness = std::function<asyncopt::outcome(const asyncopt::point&, const asyncopt::context&)>;

/// The choices of --function, for the help.
std::string function_names();

asyncopt::box space_of(const problem_request& request);

/// `seed` places a shifted function.
any_fitness fitness_of(const problem_request& request, const asyncopt::box& space, std::uint64_t seed);

/// The flags, as a shell would take them.
std::string name_of(const problem_request& request);

} // namespace starling::cli
