#include "formats/tables/csv.hpp"

#include "formats/text.hpp"

#include <starling/detail/progress_count.hpp>
#include <starling/detail/say.hpp>

#include <csv.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace starling::cli {
namespace {

constexpr std::string_view formula_starts = "=+-@\t\r";

bool is_comment(std::string_view line) {
    return line == "#" || line.starts_with("# ");
}

/// The separator that most of the first lines have outside quotes. In a tie the comma loses, as it may be a decimal
/// one.
char separator_of(std::string_view text) {
    constexpr std::string_view choices = "\t;,";
    std::array<int, choices.size()> lines_with{};
    bool quoted = false;
    for (int lines = 0; lines < 100 && !text.empty(); ++lines) {
        std::array<bool, choices.size()> seen{};
        for (const char c : trimmed(take_line(text))) {
            quoted = quoted != (c == '"');
            if (!quoted && choices.find(c) != std::string_view::npos) seen[choices.find(c)] = true;
        }
        for (std::size_t i = 0; i < choices.size(); ++i) lines_with[i] += seen[i] ? 1 : 0;
    }
    const auto* const most = std::ranges::max_element(lines_with);
    return *most == 0 ? ' ' : choices[static_cast<std::size_t>(most - lines_with.data())];
}

/// Takes libcsv's fields and rows into a table.
class row_gatherer {
public:
    row_gatherer(table& t, char separator, bool header) : table_(&t), separator_(separator), header_(header) {}

    std::size_t line = 0;
    std::size_t row_line = 0; ///< where the row that is being read began

    /// Exceptions must not pass through C, so they wait for `rethrow`.
    static void on_field(void* text, std::size_t size, void* self) {
        static_cast<row_gatherer*>(self)->guard([&](row_gatherer& g) { g.field({static_cast<char*>(text), size}); });
    }

    static void on_row(int /*terminator*/, void* self) {
        static_cast<row_gatherer*>(self)->guard([](row_gatherer& g) { g.row(); });
    }

    void rethrow() const {
        if (failure_) std::rethrow_exception(failure_);
    }

private:
    template <std::invocable<row_gatherer&> Step>
    void guard(const Step& step) {
        try {
            if (!failure_) step(*this);
        } catch (...) {
            failure_ = std::current_exception();
        }
    }

    void field(std::string_view text) {
        if (separator_ == ' ' && text.empty()) return;
        text_cells& cells = table_->cells;
        cells.text.append(text);
        cells.starts.push_back(cells.text.size());
        table_->file.require(cells.size() - first() <= max_columns, "line ", line, " has over ", max_columns,
                             " fields");
    }

    void row() {
        table& t = *table_;
        std::vector<std::size_t>& starts = t.cells.starts;
        const std::size_t began = std::exchange(row_line, 0);
        const std::size_t fields = t.cells.size() - first();
        if (starts.back() == starts[first()]) {
            if (fields > 0 && t.rows > 0 && gap_ == 0) gap_ = line;
            return starts.resize(first() + 1);
        }
        if (gap_ > 0 && !std::exchange(noted_gap_, true)) {
            detail::note(t.file.name(), ": line ", gap_,
                         " has only empty cells, and such lines are not counted as rows");
        }
        if (t.columns == 0) {
            t.columns = fields;
            first_line_ = began;
            if (take_header()) return;
        }
        t.file.require(fields == t.columns, "line ", began, " has ", fields, " fields, but line ", first_line_, " has ",
                       t.columns,
                       separator_ == ',' && t.columns == 1 && fields == 2 ? "; write a decimal comma as a point" : "",
                       t.rows == 0 || (t.rows == 1 && t.names.empty()) ? "; if that is a title, delete it" : "");
        t.lines.push_back(began);
        ++t.rows;
    }

    bool take_header() {
        table& t = *table_;
        // pandas numbers the columns that have no names, after an empty field if it also numbers the rows.
        const std::size_t lead = t.cells[0].empty() ? 1 : 0;
        bool numbered = t.columns > 1;
        for (std::size_t i = lead; i < t.columns; ++i) numbered = numbered && t.cells[i] == detail::to_text(i - lead);
        header_ = header_ || (numbered && lead == 1);
        for (std::size_t i = 0; i < t.columns && !header_; ++i) {
            std::string cell(t.cells[i]);
            std::ranges::replace(cell, ',', '.');
            if (detail::parse_number<double>(cell)) return false;
        }
        for (std::size_t i = 0; i < t.columns; ++i) t.names.emplace_back(t.cells[i]);
        t.cells = {};
        return true;
    }

    /// The first cell of the row that is being read.
    [[nodiscard]] std::size_t first() const { return table_->rows * table_->columns; }

    table* table_;
    char separator_;
    bool header_;
    std::size_t first_line_ = 0;
    std::size_t gap_ = 0; ///< the first line of empty cells after a row of data
    bool noted_gap_ = false;
    std::exception_ptr failure_;
};

/// Whether the first row looks like names, though it has numbers: it has text above a number, or its numbers rise as
/// wavelengths and years do, and are unlike those below.
bool starts_with_names(const table& t) {
    if (t.rows < 2) return false;
    const auto number = [&](std::size_t row, std::size_t column) {
        return detail::parse_number<double>(t.cell(row, column));
    };
    std::vector<double> first;
    std::vector<double> second;
    bool counts = true;
    bool above_all = true;
    for (std::size_t column = 0; column < t.columns; ++column) {
        const auto top = number(0, column);
        if (!top && !t.cell(0, column).empty() && number(1, column)) return true;
        if (!top) continue;
        counts = counts && *top == static_cast<double>(column);
        for (std::size_t row = 1; row < std::min<std::size_t>(t.rows, 100); ++row)
            above_all = above_all && number(row, column) < top;
        first.push_back(*top);
        second.push_back(number(1, column).value_or(0));
    }
    const auto rises = [](const auto& x) { return std::ranges::adjacent_find(x, std::greater_equal{}) == x.end(); };
    return rises(first) &&
           ((above_all && first.size() > 1) || (counts && first.size() > 2) || (first.size() > 7 && !rises(second)));
}

} // namespace

table read_csv(const detail::mapped_file& file, const table_options& options) {
    std::string_view text = without_byte_order_mark(file.bytes());
    file.require(
        text.find('\0') == std::string_view::npos,
        "this is neither .npy, PLY nor a CSV in UTF-8; unpack it if it is compressed, and save UTF-16 as UTF-8");
    std::size_t comments = 0;
    std::string_view last_comment;
    for (std::string_view rest = text; is_comment(take_line(rest)); text = rest, ++comments)
        last_comment = take_line(text);

    table t{file};
    t.holds_labels = options.holds_labels;
    const char separator = separator_of(text);
    row_gatherer rows(t, separator, options.header);
    csv_parser parser{};
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    const std::unique_ptr<csv_parser, void (*)(csv_parser*)> cleanup(&parser, csv_free);
    csv_set_delim(&parser, static_cast<unsigned char>(separator));
    csv_set_blk_size(&parser, std::size_t{1} << 20U);

    const auto check = [&] {
        rows.rethrow();
        file.require(csv_error(&parser) == CSV_SUCCESS, "the row at line ", rows.row_line, " has a stray or unclosed ",
                     "quote; put a field that holds quotes in quotes, and double them");
    };
    detail::progress_count progress(options.progress, "reading bytes", text.size());
    for (rows.line = comments + 1; !text.empty(); ++rows.line) {
        const std::string_view from = text;
        if (!trimmed(take_line(text)).empty() && rows.row_line == 0) rows.row_line = rows.line;
        csv_parse(&parser, from.data(), from.size() - text.size(), row_gatherer::on_field, row_gatherer::on_row, &rows);
        check();
        progress.add(from.size() - text.size());
    }
    csv_fini(&parser, row_gatherer::on_field, row_gatherer::on_row, &rows);
    check();
    file.require(t.columns > 0, "the file has no rows");

    // That is where numpy.savetxt puts a header.
    const auto names = detail::words(last_comment, std::string{'#', separator, separator == ' ' ? '\t' : separator});
    if (t.names.empty() && names.size() == t.columns && t.columns > 1) {
        for (const std::string_view name : names) t.names.emplace_back(trimmed(name));
    }
    if (t.names.empty() && !t.holds_labels && starts_with_names(t))
        detail::note(file.name(), ": the first row is taken as a point; if it holds names, pass --header");
    return t;
}

std::string_view without_guard(std::string_view field) {
    return field.substr(field.starts_with('\'') && field.find_first_of(formula_starts) == 1 ? 1 : 0);
}

std::string csv_field(std::string_view text) {
    const bool formula = text.find_first_of(formula_starts) == 0;
    if (!formula && text.find_first_of("\",;\t\r\n") == std::string_view::npos) return std::string(text);
    const std::string inert = detail::concat(formula ? "'" : "", text);
    std::string field(csv_write(nullptr, 0, inert.data(), inert.size()), ' ');
    csv_write(field.data(), field.size(), inert.data(), inert.size());
    return field;
}

} // namespace starling::cli
