// The program with all its commands. CLI11 is slow to compile, so only a main file includes it and `flags/`.

#include "command_line.hpp"
#include "exit_status.hpp"
#include "flags/knn.hpp"
#include "flags/optimize.hpp"
#include "flags/pool.hpp"
#include "flags/segment.hpp"
#include "formats/status.hpp"

#include <algorithm>
#include <iostream>
#include <span>
#include <string_view>

namespace starling::cli {
namespace {

exit_status run(std::span<char*> arguments) {
    command_line app;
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
    const command_table commands{{add_optimize(app, search), [&] { return optimize(search); }},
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
    return app.run({arguments.begin(), split}, commands, runs_program ? "put -- before your program, or " : "");
}

} // namespace
} // namespace starling::cli

int main(int argc, char** argv) {
    return starling::cli::run_reporting_errors(starling::cli::run, argc, argv);
}
