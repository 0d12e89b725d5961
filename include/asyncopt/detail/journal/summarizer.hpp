#pragma once

#include <asyncopt/detail/journal/reader.hpp>
#include <asyncopt/detail/journal/row.hpp>
#include <asyncopt/detail/journal/settings.hpp>
#include <asyncopt/journal_summary.hpp>
#include <starling/support/stop.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

namespace starling::asyncopt {

namespace detail {

/// Adds up a journal's rows.
class journal_summarizer {
public:
    void add(const journal_row& row) {
        sum_.seconds = row.seconds;
        const std::uint64_t job = row.job.value_or(0);
        switch (row.event) {
        case entry::ask:
        case entry::again: open_.insert(job); break;
        case entry::tell: return count_result(row);
        case entry::uncounted:
            open_.erase(job);
            sum_.excused += row.result().failed() ? 1 : 0;
            break;
        case entry::excused: return refund(std::min(sum_.failures, static_cast<std::int64_t>(row.value)));
        case entry::old: ++sum_.taken_up; break;
        case entry::ignored: ++sum_.ignored; break;
        case entry::abandon: sum_.lost += static_cast<std::int64_t>(open_.erase(job)); break;
        case entry::best:
            sum_.history.push_back({sum_.evaluations, row.seconds, row.value, row.result().violation()});
            sum_.samples = row.samples();
            best_cells_ = row.x;
            sum_.at_bounds.clear();
            fit_cells_.reset();
            break;
        case entry::bounds: sum_.at_bounds = support::printable(row.text()); break;
        case entry::fit:
            fit_cells_ = row.x;
            sum_.converged = row.note == "converged";
            break;
        case entry::contradiction: sum_.contradiction = support::printable(row.text()); break;
        case entry::start:
            ++sum_.sittings;
            sum_.contradiction.clear();
            break;
        case entry::limits: sum_.budget = with_limits({}, row.text()).max_evaluations; break;
        case entry::problem: return note_problem(row.text());
        default: break;
        }
    }

    journal_summary finish(std::string_view columns) {
        for (std::string_view cells = best_cells_; !sum_.history.empty() && !columns.empty();) {
            const std::string name = read_text_cell(take_cell(columns));
            sum_.best.emplace_back(name.substr(name.starts_with("x_") ? 2 : 0), read_text_cell(take_cell(cells)));
        }
        if (fit_cells_) {
            for (std::string_view cells = *fit_cells_; sum_.standard_errors.size() < sum_.best.size();)
                sum_.standard_errors.push_back(support::parse_number<double>(take_cell(cells)).value_or(NAN));
        }
        sum_.in_flight = std::ssize(open_);
        sum_.workers = std::ssize(workers_);
        return std::move(sum_);
    }

private:
    void count_result(const journal_row& row) {
        open_.erase(row.job.value_or(0));
        ++sum_.evaluations;
        sum_.checks += row.checks ? 1 : 0;
        if (row.worker != anonymous) workers_.insert(row.worker);
        const outcome told = row.result();
        if (told.failed() && sum_.failures++ == 0) sum_.first_failure = row.text();
        sum_.has_objectives = sum_.has_objectives || told.objectives().size() > 1;
    }

    void refund(std::int64_t failures) {
        sum_.evaluations -= failures;
        sum_.failures -= failures;
        sum_.excused += failures;
        for (auto step = sum_.history.rbegin(); step != sum_.history.rend() && step->evaluations > sum_.evaluations;
             ++step)
            step->evaluations = sum_.evaluations;
    }

    void note_problem(const std::string& note) {
        const std::size_t colon = note.find(": ");
        if (colon != std::string::npos) sum_.problem[note.substr(0, colon)] = note.substr(colon + 2);
    }

    journal_summary sum_;
    std::unordered_set<std::uint64_t> open_;
    std::unordered_set<worker_id> workers_;
    std::string best_cells_;
    std::optional<std::string> fit_cells_;
};

} // namespace detail

template <starling::detail::lazy>
journal_summary summarize_journal(const std::filesystem::path& path, const std::stop_token& stop) {
    detail::journal_reader reader(path);
    detail::journal_summarizer rows;
    while (const auto row = reader.next()) {
        support::throw_if_stopped("asyncopt::summarize_journal", stop);
        reader.at_line([&] { rows.add(*row); });
    }
    journal_summary summary = rows.finish(reader.point_columns());
    summary.note = reader.torn_note();
    return summary;
}

} // namespace starling::asyncopt
