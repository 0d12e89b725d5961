#pragma once

#include <asyncopt/job.hpp>
#include <starling/detail/compiled.hpp>

#include <cstdint>
#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

namespace starling::asyncopt {

/// The results in a journal, with an entry for each in every vector, in the order in which they were told.
struct journal_table {
    std::vector<std::uint64_t> jobs;
    std::vector<worker_id> workers;
    std::vector<double> seconds;
    std::vector<double> values;        ///< NaN for a failure
    std::vector<double> violations;    ///< likewise
    std::vector<std::string> failures; ///< the cause, or empty

    std::vector<std::string> parameters; ///< a box's, by name or number; none for any other space
    std::vector<double> coordinates;     ///< a row of them for each result
    std::vector<std::string> genomes;    ///< of any other space, as it writes them
};

/// Reads a journal's `tell` rows. Throws file_error for a damaged one. It may be one that a run is writing.
template <starling::detail::lazy = void>
journal_table tabulate_journal(const std::filesystem::path& path, const std::stop_token& stop = {});

} // namespace starling::asyncopt

#ifndef STARLING_COMPILED
#include <asyncopt/detail/journal/tabulation.hpp>
#endif
