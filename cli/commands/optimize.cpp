#include "commands/optimize.hpp"

#include "commands/choice.hpp"
#include "commands/one_at_a_time.hpp"
#include "formats/parameters.hpp"
#include "formats/report.hpp"
#include "process/interruption.hpp"

#include <asyncopt/detail/backends/remote/coordinator.hpp>
#include <asyncopt/detail/one_of_updaters.hpp>
#include <asyncopt/minimize.hpp>
#include <asyncopt/updaters.hpp>
#include <starling/error.hpp>
#include <starling/support/notes.hpp>
#include <starling/support/require.hpp>

#include <filesystem>
#include <iostream>

template <>
struct starling::asyncopt::detail::backend_traits<starling::cli::remote_engine> : remote_conductor {
    static void coordinate(const cli::remote_engine& engine, text_source& source) { engine(source); }
};

namespace starling::cli {
namespace {

using asyncopt::box;
using result = asyncopt::result<Eigen::VectorXd>;

/// In the order of `updater_names`.
using any_updater = asyncopt::detail::one_of_updaters<asyncopt::portfolio, asyncopt::cma_es, asyncopt::shade,
                                                      asyncopt::l_shade, asyncopt::differential_evolution,
                                                      asyncopt::particle_swarm, asyncopt::genetic_search<>>;

/// Shows the first few failures as they happen.
struct failure_notes {
    int left = 3;

    void operator()(const asyncopt::evaluation<Eigen::VectorXd>& told) {
        if (!told.result.failed() || left == 0) return;
        support::say("evaluation ", told.number, " failed: ", told.result.cause());
        if (--left == 0) support::say("further failures are only counted");
    }
};

template <class Where>
result solve(const Where& where, const box& space, const optimize_request& request, const asyncopt::options& options) {
    const any_updater updater{choose(updater_names(), "--updater", request.updater)};
    failure_notes notes;
    const std::size_t kind =
        choose({"full-quorum", "pessimistic", "optimistic", "none"}, "--validator", request.validator);
    if (request.validator == "none")
        return asyncopt::detail::optimize(request.maximize, where, space, updater, asyncopt::no_validator{}, options,
                                          notes);
    auto rules = asyncopt::detail::rules_of(request.validation);
    rules.kind = static_cast<asyncopt::detail::validator_kind>(kind);
    return asyncopt::detail::optimize(request.maximize, where, space, updater, rules, options, notes);
}

template <class Where>
exit_status run_search(const Where& where, const box& space, const optimize_request& request, const std::string& name) {
    asyncopt::options options = request.options;
    for (const std::string& start : request.starts) options.starts.emplace_back(read_point(start, space));
    options.progress = !request.quiet;
    options.journal = {request.journal, name};

    const interruption signals;
    options.stop = signals.token();
    const result found = solve(where, space, request, options);
    if (found.samples > 0)
        std::cout << (request.json ? json_report(found, space) : text_report(found, space)) << std::flush;
    const bool outage = found.reason == asyncopt::stop_reason::outage;
    if (options.journal.path.empty()) {
        signals.pass_on();
        if (outage) throw error("the run is unfinished; with --journal it could have been resumed");
    } else if (outage || found.reason == asyncopt::stop_reason::requested) {
        std::cerr << "starling: stopped; run the same command to go on\n";
        return exit_status::resumable;
    }
    if (found.samples == 0) throw error("no evaluation finished before the run was stopped");
    if (!std::cout) throw error("cannot write the result to standard output");
    if (found.reason == asyncopt::stop_reason::no_quorum)
        throw error("the run ended early, since too few workers are left or agree; the result is the last that a "
                    "quorum confirmed");
    if (found.violation > 0) throw error("no point met the constraints; the result is the one that came nearest");
    return exit_status::done;
}

} // namespace

std::vector<std::string> updater_names() {
    return {"portfolio", "cma-es", "shade", "l-shade", "differential-evolution", "particle-swarm", "genetic-search"};
}

exit_status optimize(const optimize_request& request) {
    const box space = space_of(request.problem);
    const problem_request& problem = request.problem;
    using std::filesystem::absolute;
    support::require(problem.value_file.empty() || request.journal.empty() ||
                         weakly_canonical(absolute(problem.value_file)) != weakly_canonical(absolute(request.journal)),
                     "--value-file ", problem.value_file, " is the journal too; name another file");
    any_fitness fitness = fitness_of(problem, space, request.options.seed);
    optimize_request local = request;
    local.options.threads = threads_of(problem);
    local.options.timeout = problem.timeout;
    local.options.hang_after = problem.hang_after;
    if (!problem.threads && problem.function.empty() && request.validator != "none") {
        // A quorum needs that many workers, but nobody has said that the program can run beside itself.
        local.options.threads = request.validation.quorum;
        fitness = one_at_a_time(std::move(fitness), problem.timeout);
        if (problem.timeout && problem.timeout->count() > 0)
            local.options.timeout = *problem.timeout * (local.options.threads + 1);
    }
    return run_search(fitness, space, local, request.name.empty() ? name_of(problem) : request.name);
}

exit_status optimize(const optimize_request& request, const remote_engine& engine, const std::string& name) {
    return run_search(engine, space_of(request.problem), request, name);
}

} // namespace starling::cli
