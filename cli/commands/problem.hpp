#pragma once

#include "formats/program_output.hpp"

#include <asyncopt/fitness.hpp>
#include <asyncopt/options.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/point.hpp>
#include <asyncopt/spaces/box.hpp>

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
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
    std::vector<std::string> conditions;
    std::vector<std::string> program;
    std::vector<std::string> templates;
    std::string value_file;
    std::string value_key;
    output_layout output;

    std::optional<int> threads;
    std::optional<std::chrono::duration<double>> timeout;
    std::chrono::duration<double> hang_after = asyncopt::options{}.hang_after;
};

using any_fitness = std::function<asyncopt::outcome(const asyncopt::point&, const asyncopt::context&)>;

/// The choices of --function, for the help.
std::string function_names();

/// With the rounding that the program's number formats call for.
asyncopt::box space_of(const problem_request& request);

/// Throws argument_error unless --param itself has that rounding, as a pool's coordinator needs it.
void require_stated_rounding(const problem_request& request, const asyncopt::box& space);

/// Unless told, a program runs one copy at a time, since many write files of fixed names. 0 is one per core.
int threads_of(const problem_request& request);

/// `seed` places a shifted function.
any_fitness fitness_of(const problem_request& request, const asyncopt::box& space, std::uint64_t seed);

/// The flags, as a shell would take them.
std::string name_of(const problem_request& request);

} // namespace starling::cli
