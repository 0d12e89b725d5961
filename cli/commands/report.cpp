#include "commands/report.hpp"

#include "formats/convergence.hpp"
#include "formats/outputs.hpp"
#include "formats/report.hpp"
#include "formats/text.hpp"
#include <asyncopt/journal_summary.hpp>

#include <starling/error.hpp>
#include <starling/support/notes.hpp>
#include <starling/support/require.hpp>

#include <iostream>

namespace starling::cli {

exit_status report(const report_request& request) {
    check_outputs({request.svg}, {request.journal});
    support::require(request.svg.empty() || extension_of(request.svg) == ".svg", request.svg,
                     ": --svg needs a name that ends in .svg");
    const asyncopt::journal_summary summary = asyncopt::summarize_journal(request.journal);
    if (!summary.note.empty()) support::note(summary.note);
    if (!summary.contradiction.empty())
        support::note("the best cannot be trusted, since the run ended in an error: ", summary.contradiction);
    if (!request.svg.empty()) {
        outputs files(false);
        files.open(request.svg).write(convergence_svg(summary.history, summary.evaluations));
        files.commit();
    }
    if (request.json) {
        std::cout << json_report(summary);
    } else {
        std::cout << text_report(summary) << '\n' << convergence_text(summary.history, summary.evaluations);
    }
    if (!std::cout.flush()) throw error("cannot write the report to standard output");
    return exit_status::done;
}

} // namespace starling::cli
