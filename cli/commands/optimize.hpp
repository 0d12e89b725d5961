#pragma once

#include "commands/problem.hpp"
#include "exit_status.hpp"

#include <asyncopt/options.hpp>
#include <asyncopt/validators/optimistic.hpp>

#include <functional>
#include <string>
#include <vector>

namespace starling::asyncopt::detail {
class text_source;
} // namespace starling::asyncopt::detail

namespace starling::cli {

/// The flags of `starling optimize`, which `starling serve` has too.
struct optimize_request {
    problem_request problem;
    std::string name;
    std::string updater = "portfolio";
    std::string validator = "none";
    asyncopt::optimistic validation;
    std::vector<std::string> starts;
    std::string journal;
    asyncopt::options options;
    bool maximize = false;
    bool json = false;
    bool quiet = false;
};

/// Has other machines evaluate a search's jobs.
using remote_engine = std::function<void(asyncopt::detail::text_source&)>;

std::vector<std::string> updater_names();

/// Runs on this machine's threads.
exit_status optimize(const optimize_request& request);

/// `name` stands for the fitness in the journal.
exit_status optimize(const optimize_request& request, const remote_engine& engine, const std::string& name);

} // namespace starling::cli
