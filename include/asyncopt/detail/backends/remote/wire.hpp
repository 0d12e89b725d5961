#pragma once

#include <asyncopt/detail/journal/row.hpp>
#include <asyncopt/detail/journal/text_cell.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/spaces/space.hpp>
#include <starling/support/require.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Takes the first word and its blank off `text`.
inline std::string_view take_word(std::string_view& text) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(text.size(), word.size() + 1));
    return word;
}

/// Throws argument_error unless the first word is a number.
template <support::number T>
T take_number(std::string_view& text) {
    return read_number_cell<T>(take_word(text));
}

/// "ID SEED CELL GENERATION POINT", on one line. A job that has hung before begins with "patience N".
template <search_space Space>
std::string write_job(const Space& space, const job<typename Space::genome_type>& sent) {
    return support::concat(sent.patience > 0 ? support::concat("patience ", sent.patience, " ") : "", sent.id, " ",
                           sent.seed, " ", sent.site.cell, " ", sent.site.generation, " ",
                           text_cell(std::string(space.write(sent.x))));
}

template <search_space Space>
job<typename Space::genome_type> read_job(const Space& space, std::string_view text) {
    job<typename Space::genome_type> got;
    if (text.starts_with("patience ")) {
        take_word(text);
        got.patience = std::clamp(take_number<int>(text), 0, 20);
    }
    got.id = take_number<std::uint64_t>(text);
    got.seed = take_number<std::uint64_t>(text);
    got.site.cell = take_number<int>(text);
    got.site.generation = take_number<std::int64_t>(text);
    got.x = space.read(read_text_cell(text));
    return got;
}

/// "value NUMBER PARTS" or "failed CAUSE", on one line.
inline std::string write_outcome(const outcome& result) {
    using support::concat;
    if (result.failed()) return concat("failed ", text_cell(result.cause().substr(0, 10'000)));
    const std::string parts = write_parts(result);
    return concat("value ", result.value(), parts.empty() ? "" : " ", parts);
}

/// Throws argument_error for other text.
inline outcome read_outcome(std::string_view text) {
    const std::string_view kind = take_word(text);
    if (kind == "failed") return failure(support::printable(read_text_cell(text.substr(0, 40'000))));
    support::require(kind == "value", "a result must begin with 'value' or 'failed'");
    const auto value = take_number<double>(text);
    return read_parts(value, text);
}

} // namespace starling::asyncopt::detail
