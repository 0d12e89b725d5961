#pragma once

#include <asyncopt/detail/journal/reader.hpp>
#include <asyncopt/detail/journal/row.hpp>
#include <asyncopt/search_options.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// A search's settings as the notes of a journal's `problem` and `limits` rows.
namespace starling::asyncopt::detail {

/// What a resumed run may not change, each as "key: value".
inline std::array<std::string, 6> problem_notes(std::string_view name, std::string_view space,
                                                const search_options& options, bool validated) {
    using support::concat;
    return {concat("name: ", name),
            concat("space: ", space),
            concat("goal: ", options.maximize ? "maximize" : "minimize"),
            concat("noisy: ", options.noisy ? "yes" : "no"),
            concat("validated: ", validated ? "yes" : "no"),
            concat("seed: ", options.seed)};
}

/// Refuses a journal whose `problem` row is not the one wanted, quoting both around where they part.
inline void require_same_problem(const journal_reader& reader, std::string_view stored, std::string_view wanted) {
    if (stored == wanted) return;
    const std::size_t key = wanted.find(": ");
    const auto parting = static_cast<std::size_t>(std::ranges::mismatch(stored, wanted).in1 - stored.begin());
    const std::size_t from = std::max(key + 62, parting) - 60;
    const auto excerpt = [&](std::string_view note) {
        note.remove_prefix(std::min(from, note.size()));
        return support::concat(from > key + 2 ? "'..." : "'", note.substr(0, 120), note.size() > 120 ? "...'" : "'");
    };
    if (wanted.starts_with("validated: ") && stored.starts_with("validated: "))
        reader.fail("this is the journal of another problem: it was written ",
                    stored.ends_with("yes") ? "with" : "without",
                    " a validator; change that back, or name another file");
    reader.fail("this is the journal of another problem: its ", wanted.substr(0, key), " is ", excerpt(stored),
                ", and this run's is ", excerpt(wanted), "; change that back, or ",
                wanted.starts_with("name: ") ? "give the journal's as the name if the model is the same, or " : "",
                "name another file, which may take up this one's results");
}

inline std::string limits_note(const search_options& options) {
    using support::concat;
    return concat("max_evaluations=", options.max_evaluations, " stall_evaluations=", options.stall_evaluations,
                  " max_initial_failures=", options.max_initial_failures, " max_in_flight=", options.max_in_flight,
                  options.target ? concat(" target=", *options.target) : "");
}

/// `options` with the limits of a note.
inline search_options with_limits(search_options options, std::string_view note) {
    options.target.reset();
    for (const std::string_view word : support::words(note)) {
        const std::string_view key = word.substr(0, word.find('='));
        const std::string_view number = word.substr(word.find('=') + 1);
        if (key == "target") options.target = read_number_cell<double>(number);
        if (key == "max_evaluations") options.max_evaluations = read_number_cell<std::int64_t>(number);
        if (key == "stall_evaluations") options.stall_evaluations = read_number_cell<std::int64_t>(number);
        if (key == "max_initial_failures") options.max_initial_failures = read_number_cell<std::int64_t>(number);
        if (key == "max_in_flight") options.max_in_flight = read_number_cell<std::int64_t>(number);
    }
    return options;
}

} // namespace starling::asyncopt::detail
