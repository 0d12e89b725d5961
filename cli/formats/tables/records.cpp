#include "formats/tables/records.hpp"

#include "formats/text.hpp"

#include <starling/support/progress_count.hpp>

#include <csv.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <utility>

namespace starling::cli {
namespace {

bool is_padding(char c) {
    return c == ' ' || c == '\t';
}

/// A quote within a field, as in 12" pipe, is a character like any other.
bool has_quoted_field(std::string_view line, char separator) {
    for (std::size_t at = line.find('"'); at != std::string_view::npos; at = line.find('"', at + 1)) {
        std::size_t start = at;
        while (start > 0 && line[start - 1] != separator && is_padding(line[start - 1])) --start;
        if (start == 0 || line[start - 1] == separator) return true;
    }
    return false;
}

/// Gives the rows that have quoted fields to libcsv, and cuts the others at their separators, which is quicker.
class record_splitter {
public:
    record_splitter(const support::mapped_file& file, csv_records& to) : file_(&file), to_(&to) {
        csv_init(parser_.get(), CSV_STRICT | CSV_STRICT_FINI);
        csv_set_delim(parser_.get(), static_cast<unsigned char>(to.separator));
        csv_set_blk_size(parser_.get(), std::size_t{1} << 20U);
    }

    /// Takes a row off `text`, and advances `line` past it.
    void take_row(std::string_view& text, std::size_t& line) {
        row_ = {to_->cells.size(), line, 0, blanks_};
        const std::string_view from = text;
        const std::string_view first_line = take_line(text);
        if (has_quoted_field(first_line, to_->separator)) {
            text = from;
            take_quoted(text, line);
        } else {
            cut(first_line);
            ++line;
        }
        // Python's csv module, on Windows, ends lines with CR CR LF.
        if (text.starts_with("\r\n") && from[from.size() - text.size() - 1] == '\r') text.remove_prefix(2);
        finish_row();
    }

private:
    void add(std::string_view field) {
        text_cells& cells = to_->cells;
        cells.text.append(field);
        cells.starts.push_back(cells.text.size());
        if (++row_.width > max_columns) file_->fail("line ", row_.line, " has over ", max_columns, " fields");
    }

    void cut(std::string_view line) {
        const char separator = to_->separator;
        const char also = separator == ' ' ? '\t' : separator;
        const char* const end = line.data() + line.size();
        for (const char* at = line.data();; ++at) {
            const char* first = at;
            while (at != end && *at != separator && *at != also) ++at;
            const char* last = at;
            while (first != last && is_padding(*first)) ++first;
            while (first != last && is_padding(last[-1])) --last;
            if (first != last || separator != ' ') add({first, last});
            if (at == end) return;
        }
    }

    /// libcsv does not say whether a field was quoted, so this follows it through the row's own text.
    void add_parsed(std::string_view field) {
        const auto skip = [&](std::size_t count) { raw_.remove_prefix(std::min(count, raw_.size())); };
        const auto skip_padding = [&] {
            while (!raw_.empty() && raw_[0] != to_->separator && is_padding(raw_[0])) skip(1);
        };
        skip_padding();
        const bool quoted = raw_.starts_with('"');
        skip(field.size() + (quoted ? 2 + static_cast<std::size_t>(std::ranges::count(field, '"')) : 0));
        skip_padding();
        skip(1);
        if (quoted) mark_cell(to_->cells.quoted, to_->cells.size());
        if (quoted || !field.empty() || to_->separator != ' ') add(field);
    }

    /// Exceptions must not pass through C, so they wait until libcsv returns.
    static void on_field(void* text, std::size_t size, void* splitter) {
        auto& self = *static_cast<record_splitter*>(splitter);
        try {
            if (!self.failure_) self.add_parsed({static_cast<char*>(text), size});
        } catch (...) {
            self.failure_ = std::current_exception();
        }
    }

    static void on_row(int /*terminator*/, void* splitter) { static_cast<record_splitter*>(splitter)->raw_ = {}; }

    void take_quoted(std::string_view& text, std::size_t& line) {
        for (raw_ = text; raw_.data() != nullptr; ++line) {
            const std::string_view from = text;
            const bool last = text.empty();
            take_line(text);
            if (last) {
                csv_fini(parser_.get(), on_field, on_row, this);
            } else {
                csv_parse(parser_.get(), from.data(), from.size() - text.size(), on_field, on_row, this);
            }
            if (failure_) std::rethrow_exception(failure_);
            if (csv_error(parser_.get()) == CSV_ENOMEM) throw std::bad_alloc();
            file_->require(csv_error(parser_.get()) == CSV_SUCCESS, "the row at line ", row_.line, " has a stray or ",
                           "unclosed quote; put a field that holds quotes in quotes, and double them");
            if (last) return;
        }
    }

    void finish_row() {
        text_cells& cells = to_->cells;
        if (cells.starts.back() != cells.starts[row_.first] || (row_.width == 1 && cells.is_quoted(row_.first))) {
            to_->rows.push_back(row_);
            blanks_ = 0;
            return;
        }
        if (row_.width > 1) to_->separator_lines.push_back(row_.line);
        for (std::size_t i = row_.first; i < std::min(cells.size(), cells.quoted.size()); ++i) cells.quoted[i] = false;
        cells.starts.resize(row_.first + 1);
        ++blanks_;
    }

    const support::mapped_file* file_;
    csv_records* to_;
    csv_parser state_{};
    std::unique_ptr<csv_parser, void (*)(csv_parser*)> parser_{&state_, csv_free};
    csv_record row_;
    std::uint32_t blanks_ = 0;
    std::string_view raw_; ///< from the field that libcsv is reading; null between rows
    std::exception_ptr failure_;
};

} // namespace

csv_records split_records(const support::mapped_file& file, std::string_view text, std::size_t first_line,
                          char separator, bool show_progress) {
    csv_records records{separator, {}, {}, {}};
    records.cells.text.reserve(text.size());
    record_splitter splitter(file, records);
    support::progress_count progress(show_progress, "reading bytes", text.size());
    for (std::size_t line = first_line, reported = text.size(); !text.empty();) {
        splitter.take_row(text, line);
        if (reported - text.size() > 100'000) progress.add(std::exchange(reported, text.size()) - text.size());
    }
    return records;
}

} // namespace starling::cli
