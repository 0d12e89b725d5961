#pragma once

#include <asyncopt/detail/journal/reader.hpp>
#include <asyncopt/detail/journal/row.hpp>
#include <starling/detail/text.hpp>
#include <starling/error.hpp>

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace starling::asyncopt::detail {

/// The one process that may append to a journal. Rows gather until `flush`, and the file is not changed before the
/// first.
class journal_writer {
public:
    /// Creates the file if need be, and locks it.
    explicit journal_writer(const std::filesystem::path& path)
        // NOLINTNEXTLINE(*-vararg)
        : name_(path.string()), file_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666)) {
        check(file_.number >= 0);
        struct stat status{};
        check(fstat(file_.number, &status) == 0);
        if (!S_ISREG(status.st_mode)) throw file_error(starling::detail::concat(name_, ": this is not a regular file"));
        if (flock(file_.number, LOCK_EX | LOCK_NB) == 0) return;
        check(errno == EWOULDBLOCK);
        throw file_error(starling::detail::concat(
            name_, ": another run is using this journal; wait for it to end, or name another file"));
    }

    void add_header(std::string_view point_columns) {
        pending_ = starling::detail::concat(journal_columns, point_columns, ",checksum");
        end_.checksum = chained_checksum(pending_, 0);
        pending_ += '\n';
    }

    /// Whether the file is empty, or was cut off within the rows that have gathered.
    [[nodiscard]] bool holds_only_a_start() const {
        std::string found(pending_.size(), '\0');
        const ssize_t got = pread(file_.number, found.data(), found.size(), 0);
        check(got >= 0);
        found.resize(static_cast<std::size_t>(got));
        return found.size() < pending_.size() && pending_.starts_with(found);
    }

    /// Drops the rows that have gathered, and goes on after those that a reader found sound.
    void continue_at(const journal_end& end) {
        end_ = end;
        pending_ = end.unterminated ? "\n" : "";
    }

    void add(const journal_row& row) {
        const std::size_t begin = pending_.size();
        row.append_to(pending_);
        if (pending_.size() - begin + 16 > longest_journal_line) give_up("a row would be longer than 16 MB");
        end_.checksum = chained_checksum(std::string_view(pending_).substr(begin), end_.checksum);
        const std::string digits = starling::detail::to_text(end_.checksum, 16);
        pending_.append(",h").append(8 - digits.size(), '0').append(digits).append("\n");
    }

    /// Once this returns, the rows outlive the process. They are forced to the disk about once a second.
    void flush() {
        if (!failure_.empty()) throw file_error(failure_);
        if (!wrote_) guard(ftruncate(file_.number, static_cast<off_t>(end_.bytes)) == 0);
        wrote_ = true;
        for (std::string_view rest = pending_; !rest.empty();) {
            const ssize_t put = pwrite(file_.number, rest.data(), rest.size(), static_cast<off_t>(end_.bytes));
            if (put < 0 && errno == EINTR) continue;
            guard(put > 0);
            rest.remove_prefix(static_cast<std::size_t>(put));
            end_.bytes += static_cast<std::uint64_t>(put);
        }
        pending_.clear();
        if (std::chrono::steady_clock::now() - synced_ < std::chrono::seconds(1)) return;
        guard(fsync(file_.number) == 0);
        synced_ = std::chrono::steady_clock::now();
    }

private:
    struct descriptor {
        int number;

        explicit descriptor(int opened) : number(opened) {}
        descriptor(const descriptor&) = delete;
        descriptor(descriptor&&) = delete;
        descriptor& operator=(const descriptor&) = delete;
        descriptor& operator=(descriptor&&) = delete;

        ~descriptor() {
            if (number < 0) return;
            fsync(number);
            close(number);
        }
    };

    void check(bool worked) const {
        if (worked) return;
        throw file_error(
            starling::detail::concat(name_, ": cannot be used as a journal: ", std::generic_category().message(errno)));
    }

    void guard(bool worked) {
        if (!worked) give_up(std::generic_category().message(errno));
    }

    /// The search is now ahead of the file, so nothing more may be added. What was half written is a torn line.
    [[noreturn]] void give_up(std::string_view why) {
        failure_ = starling::detail::concat(name_, ": cannot be written: ", why,
                                            "; the earlier results are intact, and the run can be resumed from them");
        throw file_error(failure_);
    }

    std::string name_;
    descriptor file_;
    std::string pending_;
    std::string failure_;
    journal_end end_;
    std::chrono::steady_clock::time_point synced_ = std::chrono::steady_clock::now();
    bool wrote_ = false;
};

} // namespace starling::asyncopt::detail
