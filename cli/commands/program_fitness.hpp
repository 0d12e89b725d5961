#pragma once

#include "formats/command_template.hpp"

#include <asyncopt/fitness.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/point.hpp>
#include <asyncopt/spaces/box.hpp>

#include <string>
#include <vector>

namespace starling::cli {

/// A fitness that runs the user's program. The cause of a failure has the command and the end of its error output.
class program_fitness {
public:
    program_fitness(const std::vector<std::string>& program, const asyncopt::box& space, int constraints);

    asyncopt::outcome operator()(const asyncopt::point& x, const asyncopt::context& job) const;

private:
    command_template command_;
    int constraints_;
};

} // namespace starling::cli
