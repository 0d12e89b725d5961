#pragma once

#include "commands/problem.hpp"
#include "exit_status.hpp"

#include <asyncopt/options.hpp>
#include <asyncopt/runtime.hpp>

#include <functional>
#include <string>
#include <vector>

namespace starling::cli {

/// The flags of `starling optimize`, which `starling serve` has too.
struct optimize_request {
    problem_request problem;
    std::string name;
    asyncopt::any_updater updater;
    asyncopt::any_validator validator;
    std::vector<std::string> starts;
    std::vector<std::string> inequalities;
    std::vector<std::string> from;
    std::vector<std::string> given;
    std::string journal;
    asyncopt::options options;
    bool maximize = false;
    bool json = false;
    bool quiet = false;
};

using search_result = asyncopt::result<Eigen::VectorXd>;
using search_observer = std::function<void(const asyncopt::evaluation<Eigen::VectorXd>&)>;

/// Calls `minimize` or `maximize` with a fitness, or with what stands for one.
using search_call =
    std::function<search_result(const asyncopt::box&, const asyncopt::options&, const search_observer&)>;

/// Both must outlive the call.
template <class Fitness>
search_call search_with(const Fitness& fitness, const optimize_request& request) {
    return [&](const asyncopt::box& space, const asyncopt::options& options, const search_observer& observer) {
        return request.maximize ? maximize(fitness, space, request.updater, request.validator, options, observer)
                                : minimize(fitness, space, request.updater, request.validator, options, observer);
    };
}

/// Makes the call, and prints its result. `name` stands for the fitness in the journal.
exit_status run_search(const search_call& search, const asyncopt::box& space, const optimize_request& request,
                       const std::string& name);

/// Runs on this machine's threads.
exit_status optimize(const optimize_request& request);

} // namespace starling::cli
