#include "formats/report.hpp"
#include "formats/report_rows.hpp"

#include <starling/support/text.hpp>

#include <nlohmann/json.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace starling::cli {

using support::concat;
using support::to_text;

namespace {

using box_solution = asyncopt::solution<Eigen::VectorXd>;

std::string parameter_name(const asyncopt::box& space, Eigen::Index i) {
    return space[i].name.empty() ? concat("x", i) : space[i].name;
}

std::string number_words(std::span<const double> numbers) {
    std::string text;
    for (const double number : numbers)
        text += concat(text.empty() ? "" : " ", to_text(number, std::chars_format::general, 6));
    return text;
}

void add_best(report_rows& rows, const asyncopt::result<Eigen::VectorXd>& result, const asyncopt::box& space) {
    add_value(rows, result.value, result.violation, result.samples);
    if (!result.confirmed) rows.front().back() += " (unconfirmed)";
    for (Eigen::Index i = 0; i < space.dimension(); ++i) {
        if (!space.active(result.x, i)) continue;
        const std::string error = result.fit ? asyncopt::standard_error_text(result.fit->standard_errors[i]) : "";
        rows.push_back({"  " + parameter_name(space, i), space[i].text_of(result.x[i]) + error});
    }
    if (!result.at_bounds.empty()) rows.push_back({"at a bound", support::comma_list(result.at_bounds)});
    if (!result.constraints.empty()) rows.push_back({"constraints", number_words(result.constraints)});
    if (!result.equalities.empty()) rows.push_back({"equalities", number_words(result.equalities)});
    for (const auto& [name, number] : result.extras) rows.push_back({one_line(name), to_text(number)});
    if (result.fit && !result.fit->undetermined.empty())
        rows.push_back({"undetermined", support::comma_list(result.fit->undetermined)});
    if (result.residuals.empty()) return;
    rows.push_back({"fit", !result.fit ? "no standard errors: the run ended before they were measured"
                           : result.fit->converged
                               ? concat("converged, with ", result.fit->degrees_of_freedom, " degrees of freedom")
                               : "not converged; raise --max-evaluations"});
}

std::string front_table(const std::vector<box_solution>& front, const asyncopt::box& space) {
    report_rows rows(1);
    for (std::size_t k = 1; k <= front.front().objectives.size(); ++k) rows.back().push_back(concat("objective_", k));
    for (Eigen::Index i = 0; i < space.dimension(); ++i) rows.back().push_back(parameter_name(space, i));
    for (const box_solution& point : front) {
        rows.emplace_back();
        for (const double f : point.objectives) rows.back().push_back(to_text(f));
        for (Eigen::Index i = 0; i < space.dimension(); ++i)
            rows.back().push_back(space.active(point.x, i) ? space[i].text_of(point.x[i]) : "-");
    }
    return aligned(rows);
}

void add_point(nlohmann::ordered_json& object, const box_solution& point, const asyncopt::box& space) {
    using json = nlohmann::ordered_json;
    for (Eigen::Index i = 0; i < space.dimension(); ++i) {
        const asyncopt::parameter& p = space[i];
        const auto whole =
            p.whole || p.is_choice() ? support::parse_number<std::int64_t>(p.text_of(point.x[i])) : std::nullopt;
        const json entry = p.has_names() ? json(p.text_of(point.x[i])) : whole ? json(*whole) : json(point.x[i]);
        object["x"].push_back(space.active(point.x, i) ? entry : json());
        if (!p.name.empty() && space.active(point.x, i)) object["parameters"][p.name] = entry;
    }
    for (const auto& [name, numbers] :
         {std::pair{"objectives", &point.objectives}, std::pair{"constraints", &point.constraints},
          std::pair{"equalities", &point.equalities}, std::pair{"residuals", &point.residuals}}) {
        if (!numbers->empty()) object[name] = *numbers;
    }
    if (!point.extras.empty()) object["extras"] = point.extras;
}

nlohmann::ordered_json fit_object(const asyncopt::fit_statistics& fit) {
    const auto list = [](const Eigen::VectorXd& numbers) { return std::vector(numbers.begin(), numbers.end()); };
    std::vector<std::vector<double>> correlations;
    correlations.reserve(static_cast<std::size_t>(fit.correlations.cols()));
    for (Eigen::Index i = 0; i < fit.correlations.cols(); ++i) correlations.push_back(list(fit.correlations.col(i)));
    return {{"standard_errors", list(fit.standard_errors)},
            {"correlations", correlations},
            {"undetermined", fit.undetermined},
            {"degrees_of_freedom", fit.degrees_of_freedom},
            {"converged", fit.converged}};
}

} // namespace

std::string text_report(const asyncopt::result<Eigen::VectorXd>& result, const asyncopt::box& space) {
    report_rows rows;
    if (result.front.empty()) {
        add_best(rows, result, space);
    } else {
        rows.push_back({"front", concat(result.front.size(), result.front.size() > 1 ? " points" : " point")});
    }
    rows.push_back({"evaluations",
                    concat(result.evaluations, result.failures > 0 ? concat(" (", result.failures, " failed)") : "")});
    if (result.taken_up + result.left_out > 0)
        rows.push_back({"old results", concat(result.taken_up, " taken up, ", result.left_out, " left out")});
    if (result.excused > 0) rows.push_back({"excused", concat(result.excused, " more failed, at no cost in budget")});
    if (result.jitter > 0) rows.push_back({"jitter", to_text(result.jitter, std::chars_format::general, 2)});
    if (const asyncopt::audit& audit = result.audit; audit.checks > 0) {
        rows.push_back(
            {"audit", concat(audit.checks, " checks; points: ", audit.confirmed, " confirmed, ", audit.undecided,
                             " undecided; wrong results: ", audit.wrong, "; workers shut out: ", audit.shut_out)});
    }
    rows.push_back({"seconds", to_text(result.seconds, std::chars_format::fixed, 2)});
    rows.push_back({"stopped by", std::string(to_string(result.reason))});
    return (result.front.empty() ? "" : front_table(result.front, space) + "\n") + aligned(rows);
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
                {"excused", result.excused},
                {"at_bounds", result.at_bounds},
                {"taken_up", result.taken_up},
                {"left_out", result.left_out}};
    if (const asyncopt::audit& audit = result.audit; audit.checks > 0) {
        report["audit"] = {{"checks", audit.checks},   {"confirmed", audit.confirmed},
                           {"wrong", audit.wrong},     {"undecided", audit.undecided},
                           {"pending", audit.pending}, {"shut_out", audit.shut_out}};
    }
    add_point(report, result, space);
    if (result.fit) report["fit"] = fit_object(*result.fit);
    for (const box_solution& point : result.front) add_point(report["front"].emplace_back(), point, space);
    return report.dump(-1, ' ', false, json::error_handler_t::replace) + "\n";
}

} // namespace starling::cli
