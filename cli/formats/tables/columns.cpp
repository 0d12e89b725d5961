#include "formats/tables/columns.hpp"

#include "formats/text.hpp"

#include <starling/detail/require.hpp>
#include <starling/detail/say.hpp>

#include <algorithm>
#include <map>

namespace starling::cli {
namespace {

using detail::concat;

class name_index {
public:
    explicit name_index(const table& t) : table_(&t) {
        for (std::size_t column = 0; column < t.names.size(); ++column) {
            exact_.emplace(t.names[column], column);
            folded_.emplace(lower_case(t.names[column]), column);
        }
    }

    [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const {
        const bool exact = exact_.contains(name);
        const auto [first, last] = exact ? exact_.equal_range(name) : folded_.equal_range(lower_case(name));
        if (first == last) return std::nullopt;
        table_->file.require(std::next(first) == last, "several columns are named ", shown(name), "; rename them");
        return first->second;
    }

    [[nodiscard]] std::size_t require(const std::string& name) const {
        if (const auto named = find(name)) return *named;
        const table& t = *table_;
        const auto number = detail::parse_number<std::size_t>(name);
        if (number && *number < t.columns) return *number;
        std::string known;
        for (std::size_t i = 0; i < std::min<std::size_t>(t.names.size(), 30); ++i)
            known += concat(shown(t.names[i]), ", ");
        throw argument_error(
            concat(t.file.name(), ": there is no column ", shown(name), "; use ", known, known.empty() ? "" : "or ",
                   "a number from 0 to ", t.columns - 1,
                   t.is_text() && t.names.empty() ? "; if the first row holds names, pass --header" : "",
                   std::ranges::count(t.names, "") > 0 ? "; if the first line is a title, delete it" : ""));
    }

private:
    const table* table_;
    std::multimap<std::string, std::size_t> exact_;
    std::multimap<std::string, std::size_t> folded_;
};

/// Spreadsheets leave such columns behind.
bool is_blank(const table& t, std::size_t column) {
    if (!t.is_text() || (!t.names.empty() && !t.names[column].empty())) return false;
    for (std::size_t row = 0; row < t.rows; ++row) {
        if (!t.cell(row, column).empty()) return false;
    }
    return true;
}

} // namespace

std::size_t find_column(const table& t, std::string_view name) {
    return name_index(t).require(std::string(name));
}

std::vector<std::size_t> pick_columns(const table& t, const std::vector<std::string>& wanted,
                                      std::optional<std::size_t> label) {
    std::vector<std::size_t> picked;
    if (!wanted.empty()) {
        const name_index index(t);
        for (const std::string& name : wanted) {
            picked.push_back(index.require(name));
            detail::require(std::ranges::count(picked, picked.back()) == 1, "--columns names ", shown(name), " twice");
        }
        detail::require(std::ranges::count(picked, label) == 0, "--columns holds the column that is to be predicted");
        return picked;
    }
    picked = t.coordinates;
    for (std::size_t column = 0; t.coordinates.empty() && column < t.columns; ++column) {
        if (column == label || is_blank(t, column)) continue;
        t.file.require(t.names.empty() || !t.names[column].empty(), "column ", column,
                       " has no name; if it numbers the ",
                       "rows, pick the others with --columns; if the first line is a title, delete it");
        picked.push_back(column);
    }
    std::erase(picked, label);
    t.file.require(!picked.empty(), "no column is left for the coordinates");
    return picked;
}

std::vector<std::size_t> match_columns(const table& queries, const table& points,
                                       const std::vector<std::size_t>& picked) {
    if (!queries.names.empty() && !points.names.empty()) {
        const name_index index(queries);
        std::vector<std::size_t> matched;
        std::string missing;
        for (const std::size_t column : picked) {
            const auto found = index.find(points.names[column]);
            if (found) matched.push_back(*found);
            if (!found && missing.empty()) missing = shown(points.names[column]);
        }
        if (missing.empty()) return matched;
        queries.file.require(matched.empty(), "there is no column ", missing, ", as there is in ", points.file.name());
        detail::note(queries.file.name(), ": there is no column ", missing,
                     ", so its columns are taken in their order");
    }
    if (queries.coordinates.empty() && queries.columns == points.columns) return picked;
    const std::vector<std::size_t> all = pick_columns(queries, {}, std::nullopt);
    queries.file.require(all.size() == picked.size(), "the queries have ", all.size(), " columns, but the points have ",
                         picked.size(), " coordinates; give just those, or the same columns as in ",
                         points.file.name());
    return all;
}

std::optional<std::size_t> match_column(const table& queries, const table& points, std::size_t column) {
    if (!queries.names.empty() && !points.names.empty()) return name_index(queries).find(points.names[column]);
    if (queries.coordinates.empty() && queries.columns == points.columns) return column;
    return std::nullopt;
}

} // namespace starling::cli
