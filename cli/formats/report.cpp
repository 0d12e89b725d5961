#include "formats/report.hpp"

#include "formats/parameters.hpp"

#include <starling/detail/text.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace starling::cli {

using detail::concat;
using detail::to_text;

std::string text_report(const asyncopt::result<Eigen::VectorXd>& result, const asyncopt::box& space) {
    std::vector<std::pair<std::string, std::string>> rows;
    rows.emplace_back("value",
                      concat(result.value, result.samples > 1 ? concat(" (mean of ", result.samples, ")") : ""));
    if (result.violation > 0)
        rows.emplace_back("violation", concat(result.violation, " (no point met the constraints)"));
    for (Eigen::Index i = 0; i < space.dimension(); ++i) {
        rows.emplace_back("  " + (space[i].name.empty() ? concat("x", i) : space[i].name),
                          write_value(space[i], result.x[i]));
    }
    rows.emplace_back("evaluations",
                      concat(result.evaluations, result.failures > 0 ? concat(" (", result.failures, " failed)") : ""));
    rows.emplace_back("seconds", to_text(result.seconds, std::chars_format::fixed, 2));
    rows.emplace_back("stopped by", to_string(result.reason));

    std::size_t width = 0;
    for (const auto& [name, value] : rows) width = std::max(width, name.size());
    std::string text;
    for (const auto& [name, value] : rows) text += concat(name, std::string(width + 2 - name.size(), ' '), value, "\n");
    return text;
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
                {"samples", result.samples}};
    for (Eigen::Index i = 0; i < space.dimension(); ++i) {
        const json entry = space[i].whole ? json(static_cast<std::int64_t>(result.x[i])) : json(result.x[i]);
        report["x"].push_back(entry);
        if (!space[i].name.empty()) report["parameters"][space[i].name] = entry;
    }
    return report.dump() + "\n";
}

} // namespace starling::cli
