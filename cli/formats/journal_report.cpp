#include "formats/report.hpp"

#include "formats/report_rows.hpp"

#include <starling/support/text.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::cli {

using support::concat;
using support::to_text;

namespace {

bool is_box(const asyncopt::journal_summary& summary) {
    return summary.problem.contains("space") && summary.problem.at("space").starts_with("box ");
}

/// A journal names a box's parameters that have no name by their numbers.
bool is_unnamed(const std::string& parameter) {
    return support::parse_number<int>(parameter).has_value();
}

} // namespace

std::string text_report(const asyncopt::journal_summary& summary) {
    report_rows rows;
    for (const auto& [key, label] : {std::pair{"name", "problem"}, std::pair{"goal", "goal"}}) {
        const auto found = summary.problem.find(key);
        if (found != summary.problem.end() && !found->second.empty()) rows.push_back({label, one_line(found->second)});
    }
    if (summary.history.empty()) {
        rows.push_back({"value", "none yet"});
    } else {
        add_value(rows, summary.history.back().value, summary.history.back().violation, summary.samples);
    }
    for (std::size_t i = 0; i < summary.best.size(); ++i) {
        const auto& [name, value] = summary.best[i];
        if (!value.empty())
            rows.push_back(
                {concat(is_unnamed(name) ? "  x" : "  ", one_line(name)), one_line(value) + summary.error_text(i)});
    }
    if (!summary.at_bounds.empty()) rows.push_back({"at a bound", one_line(summary.at_bounds)});
    if (!summary.standard_errors.empty()) rows.push_back({"fit", summary.converged ? "converged" : "not converged"});
    rows.push_back(
        {"evaluations", concat(summary.evaluations, summary.budget > 0 ? concat(" of ", summary.budget) : "")});
    if (summary.failures > 0)
        rows.push_back({"failures", concat(summary.failures, "; the first: ", one_line(summary.first_failure))});
    for (const auto& [name, count] : {std::pair{"old results", summary.taken_up}, std::pair{"excused", summary.excused},
                                      std::pair{"checks", summary.checks}, std::pair{"ignored tells", summary.ignored},
                                      std::pair{"lost", summary.lost}, std::pair{"in flight", summary.in_flight},
                                      std::pair{"workers", summary.workers}}) {
        if (count > 0) rows.push_back({name, concat(count)});
    }
    rows.push_back({"seconds", concat(to_text(summary.seconds, std::chars_format::fixed, 2),
                                      summary.sittings > 1 ? concat(" in ", summary.sittings, " sittings") : "")});
    return aligned(rows);
}

std::string front_text(const asyncopt::journal_table& table) {
    report_rows rows(1 + table.front.size());
    for (const auto* const group : {&table.objectives, &table.parameters}) {
        for (const asyncopt::table_column& column : *group) {
            rows[0].push_back(concat(is_unnamed(column.name) ? "x" : "", one_line(column.name)));
            for (std::size_t line = 1; const std::size_t row : table.front) {
                const double number = column.numbers[row];
                const bool named = number >= 0 && number < static_cast<double>(column.labels.size());
                rows[line++].push_back(named                ? one_line(column.labels[static_cast<std::size_t>(number)])
                                       : std::isnan(number) ? "-"
                                                            : to_text(number));
            }
        }
    }
    return aligned(rows);
}

std::string json_report(const asyncopt::journal_summary& summary) {
    using json = nlohmann::ordered_json;
    json report{{"x", nullptr},
                {"value", nullptr},
                {"violation", nullptr},
                {"samples", summary.samples},
                {"evaluations", summary.evaluations},
                {"max_evaluations", summary.budget},
                {"failures", summary.failures},
                {"excused", summary.excused},
                {"taken_up", summary.taken_up},
                {"checks", summary.checks},
                {"ignored", summary.ignored},
                {"lost", summary.lost},
                {"in_flight", summary.in_flight},
                {"workers", summary.workers},
                {"sittings", summary.sittings},
                {"seconds", summary.seconds},
                {"problem", summary.problem},
                {"history", json::array()}};
    for (const asyncopt::improvement& step : summary.history) {
        report["value"] = step.value;
        report["violation"] = step.violation;
        report["history"].push_back({{"evaluations", step.evaluations},
                                     {"seconds", step.seconds},
                                     {"value", step.value},
                                     {"violation", step.violation}});
    }
    for (const auto& [name, value] : summary.best) {
        if (!is_box(summary)) {
            report["x"] = value;
            continue;
        }
        const auto whole = support::parse_number<std::int64_t>(value);
        const double number = support::parse_number<double>(value).value_or(std::nan(""));
        const json entry = whole ? json(*whole) : std::isfinite(number) || value.empty() ? json(number) : json(value);
        report["x"].push_back(entry);
        if (!is_unnamed(name) && !value.empty()) report["parameters"][name] = entry;
    }
    if (!summary.standard_errors.empty())
        report["fit"] = {{"standard_errors", summary.standard_errors}, {"converged", summary.converged}};
    return report.dump(-1, ' ', false, json::error_handler_t::replace) + "\n";
}

} // namespace starling::cli
