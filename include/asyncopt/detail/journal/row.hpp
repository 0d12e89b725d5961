#pragma once

#include <asyncopt/detail/journal/outcome_text.hpp>
#include <asyncopt/detail/journal/text_cell.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/journal_file.hpp>
#include <asyncopt/outcome.hpp>
#include <starling/detail/simd/crc32c.hpp>
#include <starling/support/require.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// The lines of a journal. docs/formats.md defines the format.
namespace starling::asyncopt::detail {

inline constexpr int journal_version = 2;
inline constexpr std::string_view journal_magic = "starling journal ";
inline constexpr std::size_t longest_journal_line = std::size_t{16} << 20U;

enum class entry : std::uint8_t {
    ask,
    tell,
    best,
    abandon,
    ignored,
    again,
    suggest,
    pool,
    start,
    limits,
    problem,
    format,
    uncounted,
    excused,
    noise,
    contradiction,
    old,
    bounds,
    fit
};

inline constexpr std::array<std::string_view, 19> entry_names{
    "ask",     "tell",   "best",      "abandon", "ignored", "again",         "suggest", "pool",   "start", "limits",
    "problem", "format", "uncounted", "excused", "noise",   "contradiction", "old",     "bounds", "fit"};

/// The note of an `ask` row, by `purpose`. A check is known by its own column.
inline constexpr std::array<std::string_view, 6> purpose_notes{"", "", "repeat", "probe", "recovery", "appeal"};

/// One line. The views hold cells as they are written.
struct journal_row {
    entry event = entry::ask;
    std::optional<std::uint64_t> job{};
    std::optional<std::uint64_t> checks{};
    worker_id worker = anonymous;
    double seconds = 0;
    double value = std::numeric_limits<double>::quiet_NaN();
    std::string_view constraints{};
    std::string_view note{};
    std::string_view x{}; ///< all of the point's cells

    /// `cells` is a line without its checksum. Throws argument_error for what is no row.
    static journal_row parse(std::string_view cells) {
        journal_row row;
        const std::string_view name = take_cell(cells);
        const auto* const known = std::ranges::find(entry_names, name);
        support::require(known != entry_names.end(), "'", name.substr(0, 40), "' is no event");
        row.event = static_cast<entry>(known - entry_names.begin());
        if (const auto cell = take_cell(cells); !cell.empty()) row.job = read_number_cell<std::uint64_t>(cell);
        if (const auto cell = take_cell(cells); !cell.empty()) row.checks = read_number_cell<std::uint64_t>(cell);
        if (const auto cell = take_cell(cells); !cell.empty()) row.worker = read_number_cell<worker_id>(cell);
        row.seconds = read_number_cell<double>(take_cell(cells));
        if (const auto cell = take_cell(cells); !cell.empty()) row.value = read_number_cell<double>(cell);
        support::require(std::isfinite(row.seconds) && !std::isinf(row.value), "a number is not finite");
        support::require(row.event != entry::pool || !std::isnan(row.value), "the pool has no size");
        support::require(row.event != entry::excused || (row.value >= 1 && row.value <= 1e15),
                         "the excused failures have no number");
        row.constraints = take_cell(cells);
        row.note = take_cell(cells);
        row.x = cells;
        return row;
    }

    void append_to(std::string& line) const {
        using support::to_text;
        line.append(entry_names.at(static_cast<std::size_t>(event))).append(",");
        line.append(job ? to_text(*job) : "").append(",");
        line.append(checks ? to_text(*checks) : "").append(",");
        line.append(worker != anonymous ? to_text(worker) : "").append(",");
        line.append(to_text(seconds, std::chars_format::fixed, 3)).append(",");
        line.append(std::isfinite(value) ? to_text(value) : "").append(",");
        line.append(constraints).append(",").append(note).append(",").append(x);
    }

    [[nodiscard]] std::string text() const { return read_text_cell(note); }

    /// What a tell told. For a `best` row, the one constraint is the violation.
    [[nodiscard]] outcome result() const {
        if (constraints.empty()) return std::isnan(value) ? failure(text()) : outcome(value);
        return read_parts(value, read_text_cell(constraints));
    }

    /// How many evaluations the value of a `best` row is the mean of.
    [[nodiscard]] std::int64_t samples() const {
        return note.empty() ? 1 : read_number_cell<std::int64_t>(note.substr(note.rfind(' ') + 1));
    }
};

/// A lone number stays one.
inline std::string constraints_cell(const outcome& result) {
    const std::string text = result.failed() ? "" : write_parts(result);
    return text.find(' ') != std::string::npos ? text_cell(text) : text;
}

/// Each checksum depends on the one before, so that a missing or moved line is noticed.
inline std::uint32_t chained_checksum(std::string_view cells, std::uint32_t previous) {
    return starling::detail::simd::crc32c(std::as_bytes(std::span(cells))) ^ std::rotl(previous, 1);
}

} // namespace starling::asyncopt::detail
