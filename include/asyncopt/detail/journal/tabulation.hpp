#pragma once

#include <asyncopt/detail/journal/point_cells.hpp>
#include <asyncopt/detail/journal/reader.hpp>
#include <asyncopt/detail/journal/row.hpp>
#include <asyncopt/journal_table.hpp>
#include <starling/support/stop.hpp>

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>

namespace starling::asyncopt {

namespace detail {

inline void append_result(const journal_row& row, journal_table& table) {
    const outcome told = row.result();
    table.jobs.push_back(row.job.value_or(0));
    table.workers.push_back(row.worker);
    table.seconds.push_back(row.seconds);
    table.values.push_back(row.value);
    table.violations.push_back(told.failed() ? std::numeric_limits<double>::quiet_NaN() : told.violation());
    table.failures.push_back(told.cause());
    std::string_view cells = row.x;
    if (table.parameters.empty()) table.genomes.push_back(read_text_cell(cells));
    for (std::size_t i = 0; i < table.parameters.size(); ++i) table.coordinates.push_back(take_coordinate(cells));
}

} // namespace detail

template <starling::detail::lazy>
journal_table tabulate_journal(const std::filesystem::path& path, const std::stop_token& stop) {
    detail::journal_reader reader(path);
    journal_table table;
    for (std::string_view columns = reader.point_columns(); !columns.empty();) {
        const std::string name = detail::read_text_cell(detail::take_cell(columns));
        if (name.starts_with("x_")) table.parameters.push_back(name.substr(2));
    }
    while (const auto row = reader.next()) {
        support::throw_if_stopped("asyncopt::tabulate_journal", stop);
        if (row->event == detail::entry::tell) reader.at_line([&] { detail::append_result(*row, table); });
    }
    return table;
}

} // namespace starling::asyncopt
