#pragma once

#include "exit_status.hpp"

#include <asyncopt/options.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace starling::cli {

/// The flags of `starling optimize`.
struct optimize_request {
    std::string function;
    std::int64_t dimension = 10;
    bool shift = false;
    bool rotate = false;

    std::vector<std::string> parameters;
    std::vector<std::string> program;
    int constraints = 0;

    std::string updater = "portfolio";
    std::vector<std::string> starts;
    std::string journal;
    asyncopt::options options;
    bool maximize = false;
    bool json = false;
    bool quiet = false;
};

/// The choices of --function and --updater, for the help.
std::string function_names();
std::string updater_names();

exit_status optimize(const optimize_request& request);

} // namespace starling::cli
