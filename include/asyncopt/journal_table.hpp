#pragma once

#include <asyncopt/job.hpp>
#include <starling/detail/compiled.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

namespace starling::asyncopt {

/// A number for each result; NaN where it has none.
struct table_column {
    std::string name;
    std::vector<double> numbers{};
    std::vector<std::string> labels{}; ///< of a choice of names: its numbers are positions in these
    bool log_scale = false;
    bool whole = false;
    std::ptrdiff_t parent = -1; ///< the choice on which a parameter depends, if there is one
};

/// The results in a journal, with an entry for each in every vector, in the order in which they were told.
struct journal_table {
    std::vector<std::uint64_t> jobs;
    std::vector<worker_id> workers;
    std::vector<double> began; ///< the run's seconds when the job went out
    std::vector<double> seconds;
    std::vector<double> values;        ///< NaN for a failure
    std::vector<double> violations;    ///< likewise
    std::vector<std::string> failures; ///< the cause, or empty
    /// Under a validator, how many other workers gave the same for that job; -1 if more gave something else.
    std::vector<int> seconded;

    std::vector<table_column> parameters;  ///< a box's, by name or number; none for any other space
    std::vector<std::string> genomes;      ///< of any other space, as it writes them
    std::vector<table_column> objectives;  ///< objective_1, objective_2 and so on
    std::vector<table_column> constraints; ///< constraint_1 and so on, and equality_1 and so on
    std::vector<table_column> extras;      ///< each as extra_NAME

    std::vector<std::size_t> front; ///< the rows on the Pareto front, in order of the first objective
    bool maximize = false;
    bool validated = false;
};

/// Reads a journal's `tell` rows. Throws file_error for a damaged one. It may be one that a run is writing.
template <starling::detail::lazy = void>
journal_table tabulate_journal(const std::filesystem::path& path, const std::stop_token& stop = {});

} // namespace starling::asyncopt

#ifndef STARLING_COMPILED
#include <asyncopt/detail/journal/tabulation.hpp>
#endif
