#pragma once

#include <asyncopt/detail/journal/row.hpp>
#include <starling/error.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

namespace starling::asyncopt::detail {

/// Where a journal's sound lines end.
struct journal_end {
    std::uint64_t bytes = 0;
    std::uint32_t checksum = 0;
    bool unterminated = false; ///< the last of them lacks its line break
};

/// Reads a journal's rows in order, in constant memory, and checks each. Throws file_error, naming the line.
class journal_reader {
public:
    explicit journal_reader(const std::filesystem::path& path) : name_(path.string()) {
        std::error_code problem;
        if (!std::filesystem::is_regular_file(path, problem))
            fail(problem ? problem.message() : "this is not a regular file");
        file_.reset(std::fopen(path.c_str(), "rbe"));
        if (!file_) fail(std::generic_category().message(errno));
        read_opening();
    }

    /// The header's cells for the point.
    [[nodiscard]] const std::string& point_columns() const { return point_columns_; }

    /// Of the rows so far. A later release that goes on with a journal first adds a `format` row of its own.
    [[nodiscard]] int version() const { return version_; }

    /// The next row, which lasts until the next call; empty at the end, or at a last line that is torn.
    std::optional<journal_row> next() {
        const std::optional<std::string_view> line = next_line();
        if (!line) return std::nullopt;
        const std::optional<std::uint32_t> stated = checksum_of(*line);
        const std::string_view cells = line->substr(0, line->rfind(','));
        if (!stated || *stated != chained_checksum(cells, end_.checksum)) {
            const std::int64_t number = line_number_;
            if (unterminated_ || (!stated && !next_line())) {
                torn_ = number;
                return std::nullopt;
            }
            fail("line ", number,
                 " is damaged, or a line before it is missing: its checksum is wrong. A journal must "
                 "not be edited or saved from a spreadsheet. To go on from the lines before it, copy them to a new "
                 "file");
        }
        end_ = {offset_, *stated, unterminated_};
        const journal_row row = at_line([&] { return journal_row::parse(cells); });
        if (row.event == entry::format) note_version(row.note);
        return row;
    }

    /// Runs `read`, and names this line in any argument_error from it.
    template <std::invocable Read>
    auto at_line(const Read& read) const -> decltype(read()) { // NOLINT(modernize-use-nodiscard)
        try {
            return read();
        } catch (const argument_error& problem) {
            fail("line ", line_number_, ": ", problem.what());
        }
    }

    [[nodiscard]] const journal_end& end() const { return end_; }

    /// Empty unless a torn line was met.
    [[nodiscard]] std::string torn_note() const {
        if (torn_ == 0) return {};
        return support::concat(name_, ": the last line, ", torn_, ", was cut short and is dropped");
    }

    template <support::text_part... Parts>
    [[noreturn]] void fail(const Parts&... message) const {
        throw file_error(support::concat(name_, ": ", message...));
    }

private:
    struct closer {
        void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
    };

    static std::optional<std::uint32_t> checksum_of(std::string_view line) {
        if (line.size() < 10 || line.substr(line.size() - 10, 2) != ",h") return std::nullopt;
        std::uint32_t sum = 0;
        const char* const last = line.data() + line.size();
        return std::from_chars(last - 8, last, sum, 16).ptr == last ? std::optional(sum) : std::nullopt;
    }

    void note_version(std::string_view note) {
        note.remove_prefix(std::min(note.size(), journal_magic.size()));
        version_ = support::parse_number<int>(take_cell(note)).value_or(journal_version);
        if (version_ >= 1 && version_ <= journal_version) return;
        fail("this journal has format version ", version_, ", and this release reads up to ", journal_version,
             "; use a later release");
    }

    /// The version is read before any checksum, which a later format may define otherwise.
    void read_opening() {
        std::string header(next_line().value_or(""));
        if (header.starts_with("\xEF\xBB\xBF")) header.erase(0, 3);
        const std::string_view second = next_line().value_or("");
        const std::size_t magic = second.find(journal_magic);
        if (!second.starts_with("format,") || magic == std::string_view::npos) {
            fail(
                "this is not a Starling journal, or one that was edited or saved from a spreadsheet: it does not start "
                "with a header and a `format` row between commas");
        }
        note_version(second.substr(magic));
        const std::uint32_t sum = chained_checksum(second.substr(0, second.rfind(',')), chained_checksum(header, 0));
        if (checksum_of(second) != sum || !header.starts_with(journal_columns))
            fail("the header or the `format` row is damaged: their checksum is wrong");
        point_columns_ = header.substr(journal_columns.size(), header.rfind(',') - journal_columns.size());
        end_ = {offset_, sum, unterminated_};
    }

    /// Passes over blank lines.
    std::optional<std::string_view> next_line() {
        while (true) {
            std::size_t stop = buffer_.find('\n', begin_);
            while (stop == std::string::npos && refill()) stop = buffer_.find('\n');
            if (begin_ == buffer_.size()) return std::nullopt;
            unterminated_ = stop == std::string::npos;
            std::string_view line = std::string_view(buffer_).substr(begin_, stop - begin_);
            const std::size_t taken = line.size() + (unterminated_ ? 0 : 1);
            begin_ += taken;
            offset_ += taken;
            ++line_number_;
            if (line.ends_with('\r')) line.remove_suffix(1);
            if (!line.empty()) return line;
        }
    }

    bool refill() {
        buffer_.erase(0, begin_);
        begin_ = 0;
        const std::size_t kept = buffer_.size();
        if (kept > longest_journal_line)
            fail("line ", line_number_ + 1, " is longer than 16 MB, which no journal's is");
        buffer_.resize(2 * kept + (std::size_t{1} << 18U));
        const std::size_t got = std::fread(&buffer_[kept], 1, buffer_.size() - kept, file_.get());
        buffer_.resize(kept + got);
        if (std::ferror(file_.get()) != 0) fail("cannot be read: ", std::generic_category().message(errno));
        return got > 0;
    }

    std::string name_;
    std::unique_ptr<std::FILE, closer> file_;
    std::string buffer_;
    std::string point_columns_;
    journal_end end_;
    std::size_t begin_ = 0;
    std::uint64_t offset_ = 0;
    std::int64_t line_number_ = 0;
    std::int64_t torn_ = 0;
    int version_ = journal_version;
    bool unterminated_ = false;
};

} // namespace starling::asyncopt::detail
