#include "commands/report.hpp"

#include "formats/convergence.hpp"
#include "formats/outputs.hpp"
#include "formats/report.hpp"
#include "formats/text.hpp"
#include <asyncopt/journal_summary.hpp>

#include <asyncopt/report.hpp>
#include <starling/error.hpp>
#include <starling/support/notes.hpp>
#include <starling/support/require.hpp>

#include <iostream>
#include <tuple>

namespace starling::cli {

exit_status report(const report_request& request) {
    check_outputs({request.svg, request.html, request.table}, {request.journal});
    for (const auto& [flag, path, ending] :
         {std::tuple{"--svg", &request.svg, ".svg"}, std::tuple{"--html", &request.html, ".html"},
          std::tuple{"--table", &request.table, ".csv"}})
        support::require(path->empty() || extension_of(*path) == ending, *path, ": ", flag,
                         " needs a name that ends in ", ending);
    const asyncopt::journal_summary summary = asyncopt::summarize_journal(request.journal);
    if (!summary.note.empty()) support::note(summary.note);
    if (!summary.contradiction.empty())
        support::note("the best cannot be trusted, since the run ended in an error: ", summary.contradiction);
    outputs files(false);
    if (!request.svg.empty()) files.open(request.svg).write(convergence_svg(summary));
    if (!request.html.empty() || !request.table.empty()) {
        const asyncopt::journal_table table = asyncopt::tabulate_journal(request.journal);
        if (!request.html.empty()) files.open(request.html).write(html_report(summary, table));
        if (!request.table.empty()) files.open(request.table).write(csv_table(table));
    }
    files.commit();
    if (request.json) {
        std::cout << json_report(summary);
    } else if (summary.has_objectives) {
        std::cout << front_text(asyncopt::tabulate_journal(request.journal)) << "\nBy the first objective:\n"
                  << text_report(summary);
    } else {
        std::cout << text_report(summary) << '\n' << convergence_text(summary.history, summary.evaluations);
    }
    if (!std::cout.flush()) throw error("cannot write the report to standard output");
    return exit_status::done;
}

} // namespace starling::cli
