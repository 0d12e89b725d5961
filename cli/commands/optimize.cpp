#include "commands/optimize.hpp"

#include "commands/one_at_a_time.hpp"
#include "formats/inequality.hpp"
#include "formats/input.hpp"
#include "formats/parameters.hpp"
#include "formats/report.hpp"
#include "formats/tables/encoding.hpp"
#include "process/interruption.hpp"

#include <asyncopt/read_results.hpp>
#include <starling/error.hpp>
#include <starling/support/notes.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <iterator>

namespace starling::cli {
namespace {

using asyncopt::box;

/// Shows the first few failures as they happen.
struct failure_notes {
    int left = 3;

    void operator()(const asyncopt::evaluation<Eigen::VectorXd>& told) {
        if (!told.result.failed() || left == 0) return;
        support::say("evaluation ", told.number, " failed: ", told.result.cause());
        if (--left == 0) support::say("further failures are only counted");
    }
};

std::vector<asyncopt::old_result> old_results_of(const optimize_request& request, const box& space) {
    asyncopt::given_values given;
    for (const std::string& pair : request.given) {
        const std::size_t equals = pair.find('=');
        support::require(equals != std::string::npos, "--given ", pair, ": write NAME=VALUE");
        given[pair.substr(0, equals)] = pair.substr(equals + 1);
    }
    std::vector<asyncopt::old_result> all;
    for (const std::string& name : request.from) {
        const support::mapped_file text = decoded_text(open_input(name));
        std::ranges::move(asyncopt::parse_results(text.bytes(), text.name(), space, given), std::back_inserter(all));
    }
    return all;
}

} // namespace

exit_status run_search(const search_call& search, const box& space, const optimize_request& request,
                       const std::string& name) {

    asyncopt::options options = request.options;
    for (const std::string& start : request.starts) options.starts.emplace_back(read_point(start, space));
    options.from = old_results_of(request, space);
    options.progress = !request.quiet;
    options.journal = {request.journal, name};

    box allowed = space;
    for (const std::string& text : request.inequalities) allowed = with_inequality(std::move(allowed), text);
    const interruption signals;
    options.stop = signals.token();
    const search_result found = search(allowed, options, failure_notes{});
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

exit_status optimize(const optimize_request& request) {
    const box space = space_of(request.problem);
    const problem_request& problem = request.problem;
    using std::filesystem::absolute;
    support::require(problem.output.objectives < 2 || (request.updater.kind == "portfolio" && !request.options.target),
                     "--objectives: a front is searched by the default updater, and has no --target; leave those out");
    support::require(problem.output.residuals == 0 || !request.maximize,
                     "--residuals are minimised; leave --maximize out");
    support::require(problem.value_file.empty() || request.journal.empty() ||
                         weakly_canonical(absolute(problem.value_file)) != weakly_canonical(absolute(request.journal)),
                     "--value-file ", problem.value_file, " is the journal too; name another file");
    any_fitness fitness = fitness_of(problem, space, request.options.seed);
    optimize_request local = request;
    local.options.threads = threads_of(problem);
    local.options.timeout = problem.timeout;
    local.options.hang_after = problem.hang_after;
    if (!problem.threads && problem.function.empty() && request.validator.kind != "none") {
        // A quorum needs that many workers, but nobody has said that the program can run beside itself.
        local.options.threads = request.validator.quorum;
        fitness = one_at_a_time(std::move(fitness), problem.timeout);
        if (problem.timeout && problem.timeout->count() > 0)
            local.options.timeout = *problem.timeout * (local.options.threads + 1);
    }
    return run_search(search_with(fitness, local), space, local,
                      request.name.empty() ? name_of(problem) : request.name);
}

} // namespace starling::cli
