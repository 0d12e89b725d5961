#include "formats/report.hpp"

#include "formats/parameters.hpp"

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

using report_rows = std::vector<std::pair<std::string, std::string>>;

std::string aligned(const report_rows& rows) {
    std::size_t width = 0;
    for (const auto& [name, value] : rows) width = std::max(width, name.size());
    std::string text;
    for (const auto& [name, value] : rows) text += concat(name, std::string(width + 2 - name.size(), ' '), value, "\n");
    return text;
}

void add_value(report_rows& rows, double value, double violation, std::int64_t samples) {
    rows.emplace_back("value", concat(value, samples > 1 ? concat(" (mean of ", samples, ")") : ""));
    if (violation > 0) rows.emplace_back("violation", concat(violation, " (no point met the constraints)"));
}

/// The start of a journal's text, with nothing in it that a terminal would obey.
std::string one_line(std::string_view text) {
    std::string line(text.substr(0, std::min<std::size_t>(200, text.find('\n'))));
    std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
    return text.size() > 200 && line.size() == 200 ? concat(line, "...") : line;
}

bool is_box(const asyncopt::journal_summary& summary) {
    return summary.problem.contains("space") && summary.problem.at("space").starts_with("box ");
}

/// A journal names a box's parameters that have no name by their numbers.
bool is_unnamed(const std::string& parameter) {
    return support::parse_number<int>(parameter).has_value();
}

} // namespace

std::string text_report(const asyncopt::result<Eigen::VectorXd>& result, const asyncopt::box& space) {
    report_rows rows;
    add_value(rows, result.value, result.violation, result.samples);
    if (!result.confirmed) rows.front().second += " (unconfirmed)";
    for (Eigen::Index i = 0; i < space.dimension(); ++i) {
        rows.emplace_back("  " + (space[i].name.empty() ? concat("x", i) : space[i].name),
                          write_value(space[i], result.x[i]));
    }
    rows.emplace_back("evaluations",
                      concat(result.evaluations, result.failures > 0 ? concat(" (", result.failures, " failed)") : ""));
    if (result.excused > 0) rows.emplace_back("excused", concat(result.excused, " more failed, at no cost in budget"));
    if (result.jitter > 0) rows.emplace_back("jitter", to_text(result.jitter, std::chars_format::general, 2));
    if (const asyncopt::audit& audit = result.audit; audit.checks > 0) {
        rows.emplace_back("audit",
                          concat(audit.checks, " checks; points: ", audit.confirmed, " confirmed, ", audit.undecided,
                                 " undecided; wrong results: ", audit.wrong, "; workers shut out: ", audit.shut_out));
    }
    rows.emplace_back("seconds", to_text(result.seconds, std::chars_format::fixed, 2));
    rows.emplace_back("stopped by", to_string(result.reason));

    return aligned(rows);
}

std::string json_report(const asyncopt::result<Eigen::VectorXd>& result, const asyncopt::box& space) {
    using json = nlohmann::ordered_json;
    json report{{"x", json::array()},
                {"value", result.value},
                {"evaluations", result.evaluations},
                {"failures", result.failures},
                {"reason", to_string(result.reason)},
                {"seconds", result.seconds},
                {"violation", result.violation},
                {"samples", result.samples},
                {"resumed", result.resumed},
                {"confirmed", result.confirmed},
                {"noisy", result.noisy},
                {"jitter", result.jitter},
                {"excused", result.excused}};
    if (const asyncopt::audit& audit = result.audit; audit.checks > 0) {
        report["audit"] = {{"checks", audit.checks},   {"confirmed", audit.confirmed},
                           {"wrong", audit.wrong},     {"undecided", audit.undecided},
                           {"pending", audit.pending}, {"shut_out", audit.shut_out}};
    }
    for (Eigen::Index i = 0; i < space.dimension(); ++i) {
        const json entry = space[i].whole ? json(static_cast<std::int64_t>(result.x[i])) : json(result.x[i]);
        report["x"].push_back(entry);
        if (!space[i].name.empty()) report["parameters"][space[i].name] = entry;
    }
    return report.dump() + "\n";
}

std::string text_report(const asyncopt::journal_summary& summary) {
    report_rows rows;
    for (const auto& [key, label] : {std::pair{"name", "problem"}, std::pair{"goal", "goal"}}) {
        const auto found = summary.problem.find(key);
        if (found != summary.problem.end() && !found->second.empty()) rows.emplace_back(label, one_line(found->second));
    }
    if (summary.history.empty()) {
        rows.emplace_back("value", "none yet");
    } else {
        add_value(rows, summary.history.back().value, summary.history.back().violation, summary.samples);
    }
    for (const auto& [name, value] : summary.best)
        rows.emplace_back(concat(is_unnamed(name) ? "  x" : "  ", one_line(name)), one_line(value));
    rows.emplace_back("evaluations",
                      concat(summary.evaluations, summary.budget > 0 ? concat(" of ", summary.budget) : ""));
    if (summary.failures > 0)
        rows.emplace_back("failures", concat(summary.failures, "; the first: ", one_line(summary.first_failure)));
    for (const auto& [name, count] :
         {std::pair{"excused", summary.excused}, std::pair{"checks", summary.checks},
          std::pair{"ignored tells", summary.ignored}, std::pair{"lost", summary.lost},
          std::pair{"in flight", summary.in_flight}, std::pair{"workers", summary.workers}}) {
        if (count > 0) rows.emplace_back(name, concat(count));
    }
    rows.emplace_back("seconds", concat(to_text(summary.seconds, std::chars_format::fixed, 2),
                                        summary.sittings > 1 ? concat(" in ", summary.sittings, " sittings") : ""));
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
        const json entry = whole ? json(*whole) : json(support::parse_number<double>(value).value_or(std::nan("")));
        report["x"].push_back(entry);
        if (!is_unnamed(name)) report["parameters"][name] = entry;
    }
    return report.dump(-1, ' ', false, json::error_handler_t::replace) + "\n";
}

} // namespace starling::cli
