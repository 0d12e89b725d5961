// The command line. With `flags/`, this is the only file that includes CLI11, which is slow to compile.

#include "exit_status.hpp"
#include "flags/knn.hpp"
#include "flags/optimize.hpp"
#include "flags/pool.hpp"
#include "flags/segment.hpp"
#include "formats/status.hpp"

#include <starling/error.hpp>
#include <starling/version.hpp>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <functional>
#include <iostream>
#include <map>
#include <new>
#include <span>
#include <string>
#include <string_view>

namespace starling::cli {
namespace {

/// The library's "asyncopt::minimize: max_evaluations = 0; ..." becomes "--max-evaluations = 0; ...".
std::string in_flags(const argument_error& problem, const CLI::App& command) {
    std::string flag = support::concat(problem.setting().size() == 1 ? "-" : "--", problem.setting());
    std::ranges::replace(flag, '_', '-');
    const bool is_flag = !problem.setting().empty() && command.get_option_no_throw(flag) != nullptr;
    return is_flag ? support::concat(flag, problem.complaint()) : problem.what();
}

exit_status run(std::span<char*> arguments) {
    CLI::App app("Starling: black-box optimisation, nearest neighbours and classification from few labels", "starling");
    app.set_version_flag("--version", "starling " + std::string(version));
    app.require_subcommand(0, 1);
    app.allow_extras(); // CLI11 would list them backwards
    optimize_request search;
    report_request summary;
    knn_request neighbors;
    segment_request segments;
    pool_request pool;
    serve_request served;
    work_request worked;
    const auto show_status = [&] {
        std::cout << status_report(pool.folder, pool.json);
        return exit_status::done;
    };
    const std::map<const CLI::App*, std::function<exit_status()>> commands{
        {add_optimize(app, search), [&] { return optimize(search); }},
        {add_report(app, summary), [&] { return report(summary); }},
        {add_knn(app, neighbors), [&] { return find_neighbors(neighbors); }},
        {add_segment(app, segments), [&] { return segment(segments); }},
        {add_broker(app, pool), [&] { return start_broker(pool); }},
        {add_enroll(app, pool), [&] { return enroll(pool); }},
        {add_revoke(app, pool), [&] { return revoke(pool); }},
        {add_serve(app, served), [&] { return serve(served); }},
        {add_work(app, worked), [&] { return work(worked); }},
        {add_status(app, pool), show_status}};

    // What follows "--" is the user's program, and none of the parser's business.
    const std::string_view command = arguments.size() > 1 ? arguments[1] : "";
    const bool runs_program = command == "optimize" || command == "work";
    const auto split = runs_program ? std::ranges::find(arguments, std::string_view("--")) : arguments.end();
    if (split != arguments.end())
        (command == "work" ? worked.problem : search.problem).program.assign(split + 1, arguments.end());
    try {
        app.parse(static_cast<int>(split - arguments.begin()), arguments.data());
    } catch (const CLI::Success& asked) {
        return static_cast<exit_status>(app.exit(asked));
    } catch (const CLI::ParseError& problem) {
        throw argument_error(support::concat(problem.what(), "; see --help"));
    }
    if (const auto rest = app.remaining(/*recurse=*/true); !rest.empty()) {
        throw argument_error(support::concat("'", rest.front(), "' is not expected; ",
                                             runs_program ? "put -- before your program, or " : "", "see --help"));
    }
    for (const CLI::App* const chosen : app.get_subcommands()) {
        try {
            return commands.at(chosen)();
        } catch (const argument_error& problem) {
            throw argument_error(in_flags(problem, *chosen));
        }
    }
    std::cerr << app.help();
    return exit_status::wrong_usage;
}

} // namespace
} // namespace starling::cli

int main(int argc, char** argv) {
    using starling::cli::exit_status;
    try {
        return static_cast<int>(starling::cli::run({argv, static_cast<std::size_t>(argc)}));
    } catch (const starling::argument_error& problem) {
        std::cerr << "starling: " << problem.what() << '\n';
        return static_cast<int>(exit_status::wrong_usage);
    } catch (const std::bad_alloc&) {
        std::cerr << "starling: out of memory; work in smaller batches, or allow the process more\n";
        return static_cast<int>(exit_status::failed);
    } catch (const std::exception& problem) {
        std::cerr << "starling: " << problem.what() << '\n';
        return static_cast<int>(exit_status::failed);
    }
}
