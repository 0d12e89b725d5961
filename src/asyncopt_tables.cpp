// What reads a journal or a table without a search: summaries, reports and old results.

#include <asyncopt/detail/journal/old_result_table.hpp>
#include <asyncopt/detail/journal/summarizer.hpp>
#include <asyncopt/detail/journal/tabulation.hpp>
#include <asyncopt/detail/report/csv_table.hpp>
#include <asyncopt/detail/report/page.hpp>

namespace starling::asyncopt {

template journal_summary summarize_journal(const std::filesystem::path&, const std::stop_token&);
template journal_table tabulate_journal(const std::filesystem::path&, const std::stop_token&);
template std::vector<old_result> parse_results(std::string_view, std::string_view, const box&, const given_values&);
template std::vector<old_result> read_results(const std::filesystem::path&, const box&, const given_values&);
template std::string csv_table(const journal_table&);
template std::vector<double> parameter_importance(const journal_table&);
template std::string convergence_svg(const journal_summary&);
template std::string html_report(const journal_summary&, const journal_table&);

} // namespace starling::asyncopt
