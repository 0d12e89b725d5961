#pragma once

#include <asyncopt/detail/journal/text_cell.hpp>
#include <asyncopt/journal_table.hpp>
#include <asyncopt/report.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/support/text.hpp>

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

namespace starling::asyncopt {

namespace detail {

inline std::string number_cell(double number) {
    return std::isnan(number) ? "" : support::to_text(number);
}

inline std::string column_cell(const table_column& column, std::size_t row) {
    const double number = column.numbers[row];
    return column.labels.empty() || std::isnan(number) ? number_cell(number)
                                                       : text_cell(column.labels[static_cast<std::size_t>(number)]);
}

} // namespace detail

template <starling::detail::lazy>
std::string csv_table(const journal_table& table) {
    using detail::number_cell;
    using detail::text_cell;
    using support::concat;
    std::string text = concat("job,worker,seconds,value,violation,failure", table.validated ? ",seconded" : "",
                              table.front.empty() ? "" : ",on_front", table.parameters.empty() ? ",x" : "");
    std::vector<const table_column*> columns;
    for (const auto* const group : {&table.parameters, &table.objectives, &table.constraints, &table.extras}) {
        for (const table_column& column : *group) {
            text += "," + text_cell(concat(group == &table.parameters ? "x_" : "", column.name));
            columns.push_back(&column);
        }
    }
    std::vector<bool> on_front(table.jobs.size());
    for (const std::size_t row : table.front) on_front[row] = true;
    for (std::size_t row = 0; row < table.jobs.size(); ++row) {
        text += concat("\n", table.jobs[row], ",", table.workers[row] == anonymous ? "" : concat(table.workers[row]),
                       ",", table.seconds[row], ",", number_cell(table.values[row]), ",",
                       number_cell(table.violations[row]), ",", text_cell(table.failures[row]));
        if (table.validated) text += concat(",", table.seconded[row]);
        if (!table.front.empty()) text += on_front[row] ? ",1" : ",0";
        if (table.parameters.empty()) text += "," + text_cell(table.genomes[row]);
        for (const table_column* column : columns) text += "," + detail::column_cell(*column, row);
    }
    return text + "\n";
}

} // namespace starling::asyncopt
