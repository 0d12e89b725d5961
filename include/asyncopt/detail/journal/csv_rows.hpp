#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace starling::asyncopt::detail {

/// The rows of CSV text, whose cells may be quoted as in RFC 4180. Blanks around a cell are dropped.
class csv_rows {
public:
    csv_rows(std::string_view text, char separator) : rest_(text), separator_(separator) {
        if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
    }

    [[nodiscard]] char separator() const { return separator_; }

    /// Where the latest row began, from 1.
    [[nodiscard]] std::int64_t line() const { return line_; }

    /// Whether the latest row ended with the text, and without a line break.
    [[nodiscard]] bool unterminated() const { return unterminated_; }

    /// Whether the text has ended within quotes.
    [[nodiscard]] bool open_quote() const { return quoted_; }

    /// False at the end.
    bool next(std::vector<std::string>& cells) {
        if (rest_.empty()) return false;
        cells.assign(1, {});
        line_ = lines_read_ + 1;
        for (unterminated_ = true; !rest_.empty() && unterminated_; rest_.remove_prefix(1)) {
            if (rest_.starts_with("\r\n") || (quoted_ && rest_.starts_with("\"\""))) {
                rest_.remove_prefix(1);
            } else if (rest_.front() == '"' && (quoted_ || cells.back().empty())) {
                quoted_ = !quoted_;
                continue;
            }
            const char c = rest_.front();
            const bool breaks = c == '\n' || c == '\r';
            lines_read_ += breaks ? 1 : 0;
            unterminated_ = quoted_ || !breaks;
            if (!quoted_ && c == separator_) {
                cells.emplace_back();
            } else if (quoted_ || (!breaks && (c != ' ' || !cells.back().empty()))) {
                cells.back() += c;
            }
        }
        for (std::string& cell : cells) cell.erase(cell.find_last_not_of(' ') + 1);
        return true;
    }

private:
    std::string_view rest_;
    char separator_;
    std::int64_t line_ = 0;
    std::int64_t lines_read_ = 0;
    bool unterminated_ = false;
    bool quoted_ = false;
};

} // namespace starling::asyncopt::detail
