#pragma once

#include <asyncopt/detail/report/chart.hpp>
#include <asyncopt/detail/report/importance.hpp>
#include <asyncopt/journal_summary.hpp>
#include <asyncopt/journal_table.hpp>
#include <asyncopt/report.hpp>
#include <starling/detail/compiled.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

// The pictures of a report. Each shows a limited number of results, evenly picked, and all of the best.
namespace starling::asyncopt {

namespace detail {

inline constexpr const char* plain_color = "#1f6fb280";
inline constexpr const char* infeasible_color = "#99999980";
inline constexpr const char* best_color = "#d9480f";

/// The front, or else the best result.
inline std::vector<std::size_t> best_rows(const journal_table& table, const journal_summary& summary) {
    if (!table.front.empty() || summary.history.empty()) return table.front;
    const auto found = std::ranges::find(table.values, summary.history.back().value);
    if (found == table.values.end()) return {};
    return {static_cast<std::size_t>(found - table.values.begin())};
}

inline std::vector<double> numbers_in(const std::vector<double>& column, std::span<const std::size_t> rows) {
    std::vector<double> numbers(rows.size());
    std::ranges::transform(rows, numbers.begin(), [&](std::size_t row) { return column[row]; });
    return numbers;
}

inline std::string scatter(chart picture, const journal_table& table, const std::vector<double>& across,
                           const std::vector<double>& up, std::span<const std::size_t> rows,
                           std::span<const std::size_t> best) {
    for (const std::size_t row : rows)
        picture.dot(across[row], up[row], table.violations[row] > 0 ? infeasible_color : plain_color, 2);
    for (std::size_t i = 0; i < best.size(); i += 1 + best.size() / 1000)
        picture.dot(across[best[i]], up[best[i]], best_color, best.size() > 1 ? 2.2 : 4);
    return picture.svg();
}

inline std::string parameter_plot(const journal_table& table, const table_column& parameter, const std::string& title,
                                  std::span<const std::size_t> best) {
    std::vector<std::size_t> rows = usable_rows(table, 1000);
    std::vector<std::size_t> all = rows;
    all.insert(all.end(), best.begin(), best.end());
    return scatter(
        {{title, numbers_in(parameter.numbers, all), parameter.log_scale, parameter.labels},
         chart_axis::for_values(table.objectives.empty() ? "value" : "objective_1", numbers_in(table.values, all)),
         350,
         240},
        table, parameter.numbers, table.values, rows, best);
}

/// It has the results within half of the front's extent from it.
inline std::string front_plot(const journal_table& table, const table_column& across, const table_column& up) {
    std::vector<std::size_t> rows = usable_rows(table, 3000);
    for (const table_column* const objective : {&across, &up}) {
        const auto [low, high] = std::ranges::minmax(numbers_in(objective->numbers, table.front));
        std::erase_if(rows, [&, middle = low / 2 + high / 2, reach = high - low](std::size_t row) {
            return reach > 0 && std::abs(objective->numbers[row] - middle) > reach;
        });
    }
    std::vector<std::size_t> all = rows;
    all.insert(all.end(), table.front.begin(), table.front.end());
    return scatter({{across.name, numbers_in(across.numbers, all), false},
                    {up.name, numbers_in(up.numbers, all), false},
                    520,
                    380},
                   table, across.numbers, up.numbers, rows, table.front);
}

/// A lane for each of the first 64 workers, and a bar for each job. Jobs too short to be told apart make one bar.
inline std::string timeline_plot(const journal_table& table, double seconds) {
    struct bar {
        double from;
        double to;
        bool failed;
    };
    std::map<worker_id, std::vector<bar>> lanes;
    for (std::size_t row = 0; row < table.jobs.size(); ++row) {
        if (lanes.size() == 64 && !lanes.contains(table.workers[row])) continue;
        std::vector<bar>& bars = lanes[table.workers[row]];
        const bar job{table.began[row], table.seconds[row], !table.failures[row].empty()};
        if (bars.empty() || job.to - bars.back().from > seconds / 500) {
            bars.push_back(job);
        } else {
            bars.back() = {bars.back().from, job.to, bars.back().failed || job.failed};
        }
    }
    std::vector<std::string> names;
    names.reserve(lanes.size());
    for (const auto& [worker, bars] : lanes) names.push_back(worker == anonymous ? "any" : support::to_text(worker));
    const int count = static_cast<int>(lanes.size());
    chart picture({"seconds", std::array{0.0, seconds}, false}, {"worker", std::array{0.0, count - 1.0}, false, names},
                  1060, 60 + std::max(30, 10 * count));
    for (double lane = 0; const auto& [worker, bars] : lanes) {
        for (std::size_t i = 0; const bar& one : bars)
            picture.line(one.from, lane, one.to, lane,
                         one.failed     ? best_color
                         : i++ % 2 == 0 ? "#1f6fb2"
                                        : "#7fb0d9",
                         8);
        ++lane;
    }
    return picture.svg();
}

} // namespace detail

template <starling::detail::lazy>
std::string convergence_svg(const journal_summary& summary) {
    std::vector<double> counts;
    std::vector<double> values;
    const auto total = static_cast<double>(summary.evaluations);
    for (const improvement& step : summary.history) {
        if (step.violation > 0) continue;
        const auto count = static_cast<double>(step.evaluations);
        const bool apart = counts.size() < 2 || count - counts[counts.size() - 2] > total / 1000;
        (apart ? counts.emplace_back() : counts.back()) = count;
        (apart ? values.emplace_back() : values.back()) = step.value;
    }
    detail::chart picture(
        {"evaluations", std::array{0.0, total}, false},
        detail::chart_axis::for_values(values.empty() ? "no feasible point yet" : "best value", values), 720, 340);
    for (std::size_t i = 0; i < values.size(); ++i) {
        const bool last = i + 1 == values.size();
        picture.line(counts[i], values[i], last ? total : counts[i + 1], values[last ? i : i + 1], "#1f6fb2", 2);
    }
    return picture.svg();
}

} // namespace starling::asyncopt
