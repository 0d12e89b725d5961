#pragma once

#include <asyncopt/detail/report/chart.hpp>
#include <asyncopt/detail/report/importance.hpp>
#include <asyncopt/detail/report/plots.hpp>
#include <asyncopt/journal_summary.hpp>
#include <asyncopt/journal_table.hpp>
#include <asyncopt/report.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::asyncopt {

namespace detail {

inline constexpr std::string_view page_start = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.4 sans-serif; color: #222; background: white; max-width: 1080px; margin: 1em auto; padding: 0 1em }
h1 { font-size: 1.4em; overflow-wrap: anywhere }
h2 { font-size: 1.1em; margin-top: 1.6em; border-bottom: 1px solid #ddd }
td { padding: 1px 1.5em 1px 0; vertical-align: top; white-space: pre-wrap; overflow-wrap: anywhere }
td:first-child { min-width: 6em } svg { max-width: 100% } meter { width: 16em } .warning { color: #b02a00 }
</style>
)";

inline std::string table_row(std::string_view name, std::string_view text) {
    return support::concat("<tr><td>", markup_text(name, 200), "</td><td>", markup_text(text), "</td></tr>\n");
}

inline std::string parameter_title(const table_column& column) {
    return support::parse_number<int>(column.name) ? "x" + column.name : column.name;
}

inline std::string parameter_rows(const journal_summary& summary) {
    std::string rows;
    for (std::size_t i = 0; i < std::min<std::size_t>(summary.best.size(), 200); ++i) {
        const auto& [name, value] = summary.best[i];
        if (!value.empty()) rows += table_row(parameter_title({name}), value + summary.error_text(i));
    }
    if (!summary.at_bounds.empty()) rows += table_row("at a bound", summary.at_bounds);
    if (!summary.standard_errors.empty()) rows += table_row("fit", summary.converged ? "converged" : "not converged");
    return rows;
}

inline std::string overview_section(const journal_summary& summary, const journal_table& table,
                                    std::span<const std::size_t> best) {
    using support::concat;
    std::string rows = table_row("goal", table.maximize ? "maximize" : "minimize") +
                       table_row("evaluations", concat(summary.evaluations,
                                                       summary.budget > 0 ? concat(" of ", summary.budget) : "")) +
                       table_row("seconds", support::to_text(summary.seconds, std::chars_format::fixed, 2));
    for (const auto& [name, count] :
         {std::pair{"failures", summary.failures}, std::pair{"old results", summary.taken_up},
          std::pair{"checks", summary.checks}, std::pair{"in flight", summary.in_flight}}) {
        if (count > 0) rows += table_row(name, concat(count));
    }
    std::string text = concat("<table>", rows, "</table>\n");
    if (!summary.contradiction.empty())
        text +=
            concat("<p class=\"warning\">The best cannot be trusted: ", markup_text(summary.contradiction), "</p>\n");
    if (summary.history.empty() || !table.front.empty()) return text;
    const improvement& last = summary.history.back();
    rows =
        table_row("value", concat(last.value, summary.samples > 1 ? concat(" (mean of ", summary.samples, ")") : ""));
    if (last.violation > 0) rows += table_row("violation", concat(last.violation, " (no point met the constraints)"));
    rows += parameter_rows(summary);
    for (const auto* const group : {&table.constraints, &table.extras}) {
        for (const table_column& column :
             std::span(*group).first(std::min<std::size_t>(group->size(), best.empty() ? 0 : 50))) {
            if (const double number = column.numbers[best.front()]; !std::isnan(number))
                rows += table_row(column.name, concat(number));
        }
    }
    return concat(text, "<h2>The best</h2>\n<table>", rows, "</table>\n");
}

/// Each pair of the first four objectives.
inline std::string front_section(const journal_table& table) {
    std::string text = support::concat("<h2>The front</h2>\n<p>Its ", table.front.size(), " points are orange.</p>\n");
    for (std::size_t up = 1; up < std::min<std::size_t>(table.objectives.size(), 4); ++up) {
        for (std::size_t across = 0; across < up; ++across)
            text += front_plot(table, table.objectives[across], table.objectives[up]);
    }
    return text;
}

/// The 48 most important that vary.
inline std::string parameter_sections(const journal_table& table, const std::vector<double>& shares,
                                      std::span<const std::size_t> best) {
    std::vector<std::pair<double, std::size_t>> order;
    for (std::size_t i = 0; i < table.parameters.size(); ++i) {
        const std::vector<double>& numbers = table.parameters[i].numbers;
        if (std::ranges::count(numbers, numbers.front()) < std::ssize(numbers))
            order.emplace_back(shares.empty() ? 0 : -shares[i], i);
    }
    std::ranges::sort(order);
    order.resize(std::min<std::size_t>(order.size(), 48));
    std::string bars;
    std::string plots;
    for (const auto& [share, i] : order) {
        const std::string title = parameter_title(table.parameters[i]);
        bars += support::concat("<tr><td>", markup_text(title, 200), "</td><td><meter value=\"", -share,
                                "\"></meter></td><td>", std::lround(-100 * share), "%</td></tr>\n");
        plots += parameter_plot(table, table.parameters[i], title, best);
    }
    return support::concat(shares.empty() ? ""
                                          : "<h2>Importance</h2>\n<p>Each parameter's share of how the result varies "
                                            "over the ranges that were tried, by a model of the results.</p>\n<table>" +
                                                bars + "</table>\n",
                           "<h2>Parameters</h2>\n<p>The best is orange, and infeasible points are grey.</p>\n", plots);
}

/// The 20 commonest first lines, each with the whole of its first cause.
inline std::string failure_section(const journal_table& table) {
    std::map<std::string_view, std::pair<std::int64_t, std::string_view>> kinds; // minus the count, and the cause
    for (const std::string_view cause : table.failures) {
        if (!cause.empty()) --kinds.try_emplace(cause.substr(0, cause.find('\n')), 0, cause).first->second.first;
    }
    std::vector<std::pair<std::int64_t, std::string_view>> order;
    order.reserve(kinds.size());
    for (const auto& [line, kind] : kinds) order.push_back(kind);
    std::ranges::sort(order);
    order.resize(std::min<std::size_t>(order.size(), 20));
    std::string rows;
    for (const auto& [count, cause] : order)
        rows += table_row(support::concat(-count, count == -1 ? " time" : " times"), cause);
    return support::concat("<h2>Failures</h2>\n", rows.empty() ? "<p>None.</p>\n" : "<table>" + rows + "</table>\n");
}

} // namespace detail

template <starling::detail::lazy Lazy>
std::string html_report(const journal_summary& summary, const journal_table& table) {
    const auto name = summary.problem.find("name");
    const std::string title = detail::markup_text(
        name == summary.problem.end() || name->second.empty() ? "A run of Starling" : name->second, 300);
    const std::vector<std::size_t> best = detail::best_rows(table, summary);
    std::string page = support::concat(detail::page_start, "<title>", title, "</title>\n<h1>", title, "</h1>\n",
                                       detail::overview_section(summary, table, best));
    page += table.front.empty() ? "<h2>Convergence</h2>\n"
                                : detail::front_section(table) + "<h2>Convergence of the first objective</h2>\n";
    page += convergence_svg<Lazy>(summary);
    if (table.jobs.empty()) return page + "</html>\n";
    if (!table.parameters.empty()) page += detail::parameter_sections(table, parameter_importance<Lazy>(table), best);
    return support::concat(page, detail::failure_section(table),
                           "<h2>Workers</h2>\n<p>Jobs that failed are orange.</p>\n",
                           detail::timeline_plot(table, summary.seconds), "</html>\n");
}

} // namespace starling::asyncopt
