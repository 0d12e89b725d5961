#pragma once

#include <asyncopt/detail/journal/reader.hpp>
#include <asyncopt/detail/journal/restoring_file.hpp>
#include <asyncopt/detail/journal/row.hpp>
#include <starling/detail/os/pause.hpp>
#include <starling/error.hpp>
#include <starling/support/notes.hpp>
#include <starling/support/text.hpp>

#include <chrono>
#include <concepts>
#include <cstddef>
#include <exception>
#include <filesystem>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>

namespace starling::asyncopt::detail {

/// The one process that may append to a journal. Rows gather until `flush`, and the file is not changed before the
/// first. From then on, a file that another program removes or changes is restored: at the end, and before
/// that by a thread that looks five times a second, since a job may take hours.
class journal_writer {
public:
    /// Creates the file if need be, and locks it.
    explicit journal_writer(const std::filesystem::path& path) : name_(path.string()), file_(path) {}

    journal_writer(const journal_writer&) = delete;
    journal_writer(journal_writer&&) = delete;
    journal_writer& operator=(const journal_writer&) = delete;
    journal_writer& operator=(journal_writer&&) = delete;

    ~journal_writer() {
        if (!watcher_.joinable()) return;
        watcher_ = {};
        try {
            if (failure_.empty()) file_.finish();
            file_.sync();
        } catch (const std::exception& problem) {
            support::say(problem.what());
        }
    }

    void add_header(std::string_view point_columns) {
        pending_ = support::concat(journal_columns, point_columns, ",checksum");
        end_.checksum = chained_checksum(pending_, 0);
        pending_ += '\n';
    }

    /// Whether the file is empty, or was cut off within the rows that have gathered.
    [[nodiscard]] bool holds_only_a_start() const {
        const std::string found = file_.start(pending_.size());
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
        if (pending_.size() - begin + 16 > longest_journal_line) {
            use_file([&] {
                throw file_error(name_ + ": cannot be written: a row would be longer than 16 MB; the earlier results "
                                         "are intact, and the run can be resumed from them");
            });
        }
        end_.checksum = chained_checksum(std::string_view(pending_).substr(begin), end_.checksum);
        const std::string digits = support::to_text(end_.checksum, 16);
        pending_.append(",h").append(8 - digits.size(), '0').append(digits).append("\n");
    }

    /// Once this returns, the rows outlive the process. They are forced to the disk about once a second.
    void flush() {
        use_file([&] {
            if (!watcher_.joinable()) {
                file_.keep_first(end_.bytes);
                watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
            }
            file_.append(pending_);
            pending_.clear();
            if (std::chrono::steady_clock::now() - synced_ < std::chrono::seconds(1)) return;
            file_.sync();
            synced_ = std::chrono::steady_clock::now();
        });
    }

private:
    /// After an error the search is ahead of the file, so nothing more may be added. What was half written is a torn
    /// line.
    template <std::invocable Action>
    void use_file(const Action& action) {
        const std::scoped_lock lock(mutex_);
        if (!failure_.empty()) throw file_error(failure_);
        try {
            action();
        } catch (const std::exception& problem) {
            failure_ = problem.what();
            throw;
        }
    }

    void watch(const std::stop_token& stop) {
        try {
            while (starling::detail::pause(std::chrono::milliseconds(200), stop))
                use_file([&] { file_.check_place(); });
        } catch (const std::exception&) {
            return; // the next flush throws it
        }
    }

    std::string name_;
    std::mutex mutex_; ///< guards `file_` and `failure_`
    restoring_file file_;
    std::string failure_;
    std::string pending_;
    journal_end end_;
    std::chrono::steady_clock::time_point synced_ = std::chrono::steady_clock::now();
    std::jthread watcher_; ///< started by the first flush
};

} // namespace starling::asyncopt::detail
