#pragma once

#include <asyncopt/detail/journal/row.hpp>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// The longest time from an ask to its success in a journal's rows, to within a second.
class job_durations {
public:
    void add(const journal_row& row) {
        const std::uint64_t job = row.job.value_or(0);
        if (row.event == entry::start) asked_.clear();
        if (row.event == entry::ask &&
            (asked_.empty() || (row.seconds > asked_.back().second + 1 && job > asked_.back().first)))
            asked_.emplace_back(job, row.seconds);
        if (row.event != entry::tell || !row.note.empty()) return;
        const auto after = std::ranges::upper_bound(asked_, job, {}, &mark::first);
        if (after != asked_.begin()) longest_ = std::max(longest_, row.seconds - std::prev(after)->second);
    }

    [[nodiscard]] double longest() const { return longest_; }

private:
    using mark = std::pair<std::uint64_t, double>; ///< a job, and when it went out

    std::vector<mark> asked_;
    double longest_ = 0;
};

} // namespace starling::asyncopt::detail
