#pragma once

#include <asyncopt/fit_statistics.hpp>
#include <asyncopt/result.hpp>
#include <starling/detail/compiled.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

namespace starling::asyncopt {

/// What a journal's rows say, without replaying them.
struct journal_summary {
    std::map<std::string, std::string> problem; ///< by the keys of its `problem` rows
    std::int64_t budget = 0;
    std::int64_t evaluations = 0;
    std::int64_t failures = 0;
    std::string first_failure;
    std::int64_t excused = 0;
    std::int64_t checks = 0;
    std::int64_t taken_up = 0; ///< old results
    std::int64_t ignored = 0;
    std::int64_t lost = 0;
    std::int64_t in_flight = 0;
    std::int64_t workers = 0;
    std::int64_t sittings = 0;
    double seconds = 0;
    bool has_objectives = false;                           ///< several, so that it has a front
    std::vector<improvement> history;                      ///< the last is the best
    std::int64_t samples = 0;                              ///< that its value is the mean of
    std::vector<std::pair<std::string, std::string>> best; ///< its point: names and values, empty if inactive
    std::string at_bounds;               ///< once the run has ended: its parameters on a bound, between commas
    std::vector<double> standard_errors; ///< likewise, of a fit: one for each of `best`, or NaN
    bool converged = false;              ///< that fit
    std::string contradiction;           ///< with which the last sitting ended; safe to print
    std::string note;                    ///< of a torn line

    /// The `standard_error_text` of parameter `i` of the best.
    [[nodiscard]] std::string error_text(std::size_t i) const {
        return i < standard_errors.size() ? standard_error_text(standard_errors[i]) : "";
    }
};

/// Throws file_error for a damaged journal. It may be one that a run is writing.
template <starling::detail::lazy = void>
journal_summary summarize_journal(const std::filesystem::path& path, const std::stop_token& stop = {});

} // namespace starling::asyncopt

#ifndef STARLING_COMPILED
#include <asyncopt/detail/journal/summarizer.hpp>
#endif
