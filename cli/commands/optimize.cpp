#include "commands/optimize.hpp"

#include "commands/program_fitness.hpp"
#include "formats/parameters.hpp"
#include "formats/report.hpp"
#include "process/interruption.hpp"

#include <asyncopt/asyncopt.hpp>
#include <starling/detail/progress_line.hpp>
#include <starling/detail/require.hpp>
#include <starling/error.hpp>

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <functional>
#include <iostream>
#include <string_view>
#include <utility>

namespace starling::cli {
namespace {

using asyncopt::box;
using detail::concat;
using detail::require;
using any_fitness = std::function<asyncopt::outcome(const asyncopt::point&, const asyncopt::context&)>;
using result = asyncopt::result<Eigen::VectorXd>;

struct problem {
    box space;
    any_fitness fitness;
};

template <class Action>
struct choice {
    std::string_view name;
    Action* action;
};

template <class Action, std::size_t Count>
std::string names_of(const std::array<choice<Action>, Count>& choices) {
    std::string names;
    for (const auto& option : choices) names += concat(names.empty() ? "" : ", ", option.name);
    return names;
}

template <class Action, std::size_t Count>
Action& choose(const std::array<choice<Action>, Count>& choices, std::string_view flag, std::string_view name) {
    const auto found = std::ranges::find(choices, name, &choice<Action>::name);
    require(found != choices.end(), flag, ": '", name, "' is not one of ", names_of(choices));
    return *found->action;
}

template <std::default_initializable Function>
problem built_in(const optimize_request& request) {
    require(request.program.empty(), "give either --function or a program after --, not both");
    Function f;
    if (request.shift) f = Function::shifted(request.dimension, request.options.seed);
    if (request.rotate) f = Function::rotated(request.dimension, request.options.seed);
    return {Function::space(request.dimension),
            [f](const asyncopt::point& x, const asyncopt::context&) { return f(x); }};
}

constexpr std::array<choice<problem(const optimize_request&)>, 5> functions{{
    {"sphere", built_in<asyncopt::functions::sphere>},
    {"griewank", built_in<asyncopt::functions::griewank>},
    {"ackley", built_in<asyncopt::functions::ackley>},
    {"rastrigin", built_in<asyncopt::functions::rastrigin>},
    {"rosenbrock", built_in<asyncopt::functions::rosenbrock>},
}};

/// Shows the first few failures as they happen.
struct failure_notes {
    int left = 3;

    void operator()(const asyncopt::evaluation<Eigen::VectorXd>& told) {
        if (!told.result.failed() || left == 0) return;
        std::cerr << concat(detail::stderr_is_terminal() ? "\r\x1b[K" : "", "starling: evaluation ", told.number,
                            " failed: ", told.result.cause(), "\n",
                            --left == 0 ? "starling: further failures are only counted\n" : "");
    }
};

template <asyncopt::updater_for<box> Updater>
result solve_with(const problem& task, const asyncopt::options& options, bool maximize) {
    return maximize ? asyncopt::maximize(task.fitness, task.space, Updater{}, options, failure_notes{})
                    : asyncopt::minimize(task.fitness, task.space, Updater{}, options, failure_notes{});
}

constexpr std::array<choice<result(const problem&, const asyncopt::options&, bool)>, 7> updaters{{
    {"portfolio", solve_with<asyncopt::portfolio>},
    {"cma-es", solve_with<asyncopt::cma_es>},
    {"shade", solve_with<asyncopt::shade>},
    {"l-shade", solve_with<asyncopt::l_shade>},
    {"differential-evolution", solve_with<asyncopt::differential_evolution>},
    {"particle-swarm", solve_with<asyncopt::particle_swarm>},
    {"genetic-search", solve_with<asyncopt::genetic_search<>>},
}};

problem program(const optimize_request& request) {
    require(!request.program.empty(), "nothing to optimise: give --function NAME, or --param and a program after --");
    require(!request.parameters.empty(), "the program has no parameters; give --param NAME=LOW:HIGH for each");
    std::vector<asyncopt::parameter> parameters;
    parameters.reserve(request.parameters.size());
    for (const std::string& spec : request.parameters) parameters.push_back(read_parameter(spec));
    const box space(std::move(parameters));
    return {space, program_fitness(request.program, space, request.constraints)};
}

/// The flags that say what is evaluated, as a shell would take them.
std::string problem_name(const optimize_request& request) {
    std::string name =
        concat(request.function, request.rotate ? " --rotate" : "", request.shift && !request.rotate ? " --shift" : "");
    if (request.constraints > 0) name = concat("--constraints ", request.constraints, " --");
    for (const std::string& word : request.program) {
        const bool plain = !word.empty() && word.find_first_of(" \t\n'\"\\$;&|<>()*?`#") == std::string::npos;
        name += concat(name.empty() ? "" : " ",
                       plain ? word : concat("'", boost::replace_all_copy(word, "'", "'\\''"), "'"));
    }
    return name;
}

} // namespace

std::string function_names() {
    return names_of(functions);
}

std::string updater_names() {
    return names_of(updaters);
}

exit_status optimize(const optimize_request& request) {
    const auto& solve = choose(updaters, "--updater", request.updater);
    const problem task =
        request.function.empty() ? program(request) : choose(functions, "--function", request.function)(request);
    asyncopt::options options = request.options;
    for (const std::string& start : request.starts) options.starts.emplace_back(read_point(start, task.space));
    options.progress = !request.quiet;
    options.journal = {request.journal, problem_name(request)};

    const interruption signals;
    options.stop = signals.token();
    const result found = solve(task, options, request.maximize);
    if (found.samples > 0)
        std::cout << (request.json ? json_report(found, task.space) : text_report(found, task.space)) << std::flush;
    if (options.journal.path.empty()) {
        signals.pass_on();
    } else if (found.reason == asyncopt::stop_reason::requested) {
        std::cerr << "starling: stopped; run the same command to go on\n";
        return exit_status::resumable;
    }
    if (found.samples == 0) throw error("no evaluation finished before the run was stopped");
    if (!std::cout) throw error("cannot write the result to standard output");
    if (found.violation > 0) throw error("no point met the constraints; the result is the one that came nearest");
    return exit_status::done;
}

} // namespace starling::cli
