#pragma once

#include <asyncopt/detail/journal/reader.hpp>
#include <asyncopt/detail/journal/row.hpp>
#include <asyncopt/detail/search/pareto_archive.hpp>
#include <asyncopt/detail/search/scoring.hpp>
#include <asyncopt/journal_table.hpp>
#include <starling/support/require.hpp>
#include <starling/support/stop.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace starling::asyncopt {

namespace detail {

/// Gathers a journal's rows into a table.
template <starling::detail::lazy = void>
class journal_tabulator {
public:
    explicit journal_tabulator(std::string_view columns) {
        while (!columns.empty()) {
            const std::string name = read_text_cell(take_cell(columns));
            if (name.starts_with("x_")) table_.parameters.push_back({name.substr(2)});
        }
    }

    void add(const journal_row& row) {
        if (row.event == entry::ask || row.event == entry::again) began_[row.job.value_or(0)] = row.seconds;
        if (row.event == entry::abandon || row.event == entry::uncounted) began_.erase(row.job.value_or(0));
        if (row.event == entry::problem) note_problem(row.text());
        if (row.event == entry::tell) add_result(row);
    }

    journal_table finish() {
        const std::size_t rows = table_.jobs.size();
        for (auto* const group : {&table_.objectives, &table_.constraints, &table_.extras}) {
            for (table_column& column : *group) column.numbers.resize(rows, NAN);
        }
        table_.seconded.assign(rows, 0);
        for (const auto& [job, votes] : claims_) count_votes(votes);
        pareto_archive<std::size_t> archive;
        for (std::size_t row = 0; row < rows && table_.objectives.size() > 1; ++row) {
            if (table_.violations[row] == 0 && table_.seconded[row] >= (table_.validated ? 1 : 0))
                archive.offer(row, judge(objectives(objectives_of(row)), table_.maximize ? -1 : 1), {});
        }
        for (const auto& member : archive.members()) table_.front.push_back(member.x);
        return std::move(table_);
    }

private:
    void note_problem(std::string_view note) {
        table_.maximize = table_.maximize || note == "goal: maximize";
        table_.validated = table_.validated || note == "validated: yes";
        if (!note.starts_with("space: ")) return;
        std::vector<table_column>& all = table_.parameters;
        std::vector<std::string_view> rests; // of the note, from each parameter's values on, as box::describe has them
        for (table_column& column : all) {
            const std::size_t name = note.find(" " + column.name + "=");
            note.remove_prefix(
                std::min(note.size(), name != std::string_view::npos ? name + column.name.size() + 2 : note.size()));
            const std::string_view values = note.substr(0, note.find(' '));
            column.log_scale = values.find(":log") != std::string_view::npos;
            column.whole = values.find(":int") != std::string_view::npos;
            rests.push_back(note);
        }
        rests.emplace_back();
        for (std::size_t i = 0; i < all.size(); ++i) {
            const std::string_view own = rests[i].substr(0, rests[i].size() - rests[i + 1].size());
            const std::size_t when = own.find(" when ");
            if (when == std::string_view::npos) continue;
            const auto parent = std::ranges::find_if(
                all, [&](const table_column& other) { return own.substr(when + 6).starts_with(other.name + " is "); });
            if (parent != all.end()) all[i].parent = parent - all.begin();
        }
    }

    void add_result(const journal_row& row) {
        const outcome told = row.result();
        const std::uint64_t job = row.job.value_or(0);
        if (table_.validated) claims_[row.checks.value_or(job)].push_back(table_.jobs.size());
        const auto asked = began_.extract(job);
        table_.began.push_back(asked ? asked.mapped() : row.seconds);
        table_.workers.push_back(row.worker);
        table_.seconds.push_back(row.seconds);
        table_.values.push_back(row.value);
        table_.violations.push_back(told.failed() ? NAN : told.violation());
        table_.failures.push_back(told.cause());
        std::string_view cells = row.x;
        if (table_.parameters.empty()) table_.genomes.push_back(read_text_cell(cells));
        for (table_column& column : table_.parameters) add_cell(column, take_cell(cells));
        add_numbers(table_.objectives, "objective_", told.objectives());
        add_numbers(table_.constraints, "constraint_", told.constraints());
        add_numbers(table_.constraints, "equality_", told.equalities());
        for (const auto& [name, number] : told.extras()) put(table_.extras, "extra_" + name, number);
        table_.jobs.push_back(job);
    }

    /// A name that looks like a number has an apostrophe before it, but for the likes of "inf".
    static void add_cell(table_column& column, std::string_view cell) {
        const double number = support::parse_number<double>(cell).value_or(NAN);
        if (cell.empty()) return column.numbers.push_back(number);
        const auto is_number = [](double earlier) { return !std::isnan(earlier); };
        support::require(std::isfinite(number)
                             ? column.labels.empty()
                             : !column.labels.empty() || std::ranges::none_of(column.numbers, is_number),
                         "a parameter has both names and numbers");
        if (std::isfinite(number)) return column.numbers.push_back(number);
        const std::string label = read_text_cell(cell);
        const auto position = std::ranges::find(column.labels, label) - column.labels.begin();
        support::require(position < 1000, "a parameter has more than 1000 names");
        if (position == std::ssize(column.labels)) column.labels.push_back(label);
        column.numbers.push_back(static_cast<double>(position));
    }

    void add_numbers(std::vector<table_column>& group, std::string_view prefix, std::span<const double> numbers) {
        for (std::size_t k = 0; k < numbers.size(); ++k) put(group, support::concat(prefix, k + 1), numbers[k]);
    }

    void put(std::vector<table_column>& group, const std::string& name, double number) {
        const auto [place, added] = places_.try_emplace(name, group.size());
        if (added) group.push_back({name});
        support::require(group.size() <= max_extras || &group != &table_.extras, "the results have more than ",
                         max_extras, " different extras; give them the same names in each evaluation");
        std::vector<double>& numbers = group[place->second].numbers;
        numbers.resize(table_.jobs.size(), NAN);
        numbers.push_back(number);
    }

    [[nodiscard]] std::vector<double> objectives_of(std::size_t row) const {
        std::vector<double> all;
        all.reserve(table_.objectives.size());
        for (const table_column& column : table_.objectives) all.push_back(column.numbers[row]);
        return all;
    }

    [[nodiscard]] bool agree(std::size_t a, std::size_t b) const {
        const auto close = [&](const std::vector<double>& numbers) {
            return std::abs(numbers[a] - numbers[b]) <= 1e-6 * std::abs(numbers[a]) + 1e-12;
        };
        return table_.workers[a] != table_.workers[b] && close(table_.values) &&
               std::ranges::all_of(table_.objectives, close, &table_column::numbers);
    }

    /// `votes` are the rows of one job and its checks.
    void count_votes(std::span<const std::size_t> votes) {
        votes = votes.first(std::min<std::size_t>(votes.size(), 500));
        int most = 0;
        for (const std::size_t row : votes) {
            table_.seconded[row] =
                static_cast<int>(std::ranges::count_if(votes, [&](std::size_t other) { return agree(row, other); }));
            most = std::max(most, table_.seconded[row]);
        }
        for (const std::size_t row : votes) table_.seconded[row] = table_.seconded[row] < most ? -1 : most;
    }

    journal_table table_;
    std::unordered_map<std::uint64_t, double> began_;                    ///< of the jobs in flight
    std::unordered_map<std::uint64_t, std::vector<std::size_t>> claims_; ///< rows, by the job that they check
    std::map<std::string, std::size_t> places_;                          ///< of columns in their groups
};

} // namespace detail

template <starling::detail::lazy Lazy>
journal_table tabulate_journal(const std::filesystem::path& path, const std::stop_token& stop) {
    detail::journal_reader reader(path);
    detail::journal_tabulator<Lazy> rows(reader.point_columns());
    while (const auto row = reader.next()) {
        support::throw_if_stopped("asyncopt::tabulate_journal", stop);
        reader.at_line([&] { rows.add(*row); });
    }
    return rows.finish();
}

} // namespace starling::asyncopt
