#include "commands/report.hpp"

#include "formats/convergence.hpp"
#include "formats/journal_summary.hpp"
#include "formats/outputs.hpp"
#include "formats/report.hpp"

#include <starling/error.hpp>

#include <iostream>

namespace starling::cli {

exit_status report(const report_request& request) {
    check_outputs({request.svg}, {request.journal});
    const journal_summary summary = summarise_journal(request.journal);
    if (!summary.note.empty()) std::cerr << "starling: note: " << summary.note << '\n';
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
