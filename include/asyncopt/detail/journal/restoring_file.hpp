#pragma once

#include <asyncopt/detail/journal/backup_copy.hpp>
#include <starling/error.hpp>
#include <starling/support/descriptor.hpp>
#include <starling/support/file_lock.hpp>
#include <starling/support/notes.hpp>
#include <starling/support/output_file.hpp>
#include <starling/support/text.hpp>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace starling::asyncopt::detail {

/// A locked file that is only appended to, and is written anew from a backup copy when another program has removed,
/// replaced or changed it. What stood in its place is renamed NAME.displaced-N. If that belongs to another run or
/// cannot be moved, this file goes on as NAME.recovered-N. Calls must not overlap, and throw file_error.
class restoring_file {
public:
    /// Creates the file if need be, and locks it.
    explicit restoring_file(const std::filesystem::path& path)
        : name_(path.string()), file_(open_file(path, O_RDWR | O_CREAT)) {
        if (file_.get() < 0 || fstat(file_.get(), &identity_) != 0) fail("cannot be used as a journal: ", reason());
        if (!S_ISREG(identity_.st_mode)) fail("this is not a regular file");
        if (support::lock_file(file_.get(), name_) == lock_result::busy)
            fail("another run is using this journal; wait for it to end, or name another file");
        path_ = std::filesystem::absolute(path);
        target_ = std::filesystem::weakly_canonical(path_);
    }

    /// Up to `length` bytes from its start.
    [[nodiscard]] std::string start(std::size_t length) const {
        std::string found(length, '\0');
        const ssize_t got = pread(file_.get(), found.data(), length, 0);
        if (got < 0) fail("cannot be used as a journal: ", reason());
        found.resize(static_cast<std::size_t>(got));
        return found;
    }

    /// Cuts the file off after `length` bytes. Call it once, before the calls below.
    void keep_first(std::uint64_t length) {
        while (backup_.size() < length) {
            const std::string block = read_block(file_.get(), backup_.size(), length);
            if (block.empty()) fail("it was cut short while it was being read");
            backup_.append(block);
        }
        guard(ftruncate(file_.get(), static_cast<off_t>(length)) == 0);
    }

    void append(std::string_view bytes) {
        // Rows must never land in what another program has written. Looking up the name would cost as much as the
        // write.
        if (std::cmp_not_equal(lseek(file_.get(), 0, SEEK_END), backup_.size())) restore();
        guard(write_at(file_.get(), backup_.size(), bytes));
        backup_.append(bytes);
    }

    void sync() const { guard(fsync(file_.get()) == 0); }

    /// Restores the file unless its name still leads to it and its length is right.
    void check_place() {
        if (!is_at(path_)) restore();
    }

    /// Also finds a change that has kept the length, and removes displaced files that hold nothing of their own.
    void finish() {
        check_place();
        if (!backup_.starts_with(file_.get(), backup_.size())) restore();
        std::error_code ignored;
        for (const std::filesystem::path& file : displaced_) {
            if (is_earlier_copy(file)) std::filesystem::remove(file, ignored);
        }
    }

private:
    using descriptor = support::descriptor;
    using lock_result = support::lock_result;

    static descriptor open_file(const std::filesystem::path& path, int flags) {
        return descriptor(open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666)); // NOLINT(*-vararg)
    }

    static std::string reason() { return std::generic_category().message(errno); }

    template <support::text_part... Parts>
    [[noreturn]] void fail(const Parts&... message) const {
        throw file_error(support::concat(name_, ": ", message...));
    }

    void guard(bool worked) const {
        if (worked) return;
        fail("cannot be written: ", reason(), "; the earlier results are intact, and the run can be resumed from them");
    }

    static std::filesystem::path unused_name(const std::filesystem::path& path, std::string_view suffix) {
        for (int number = 1;; ++number) {
            std::filesystem::path name = support::concat(path.string(), suffix, number);
            if (!exists(symlink_status(name))) return name;
        }
    }

    [[nodiscard]] bool is_earlier_copy(const std::filesystem::path& path) const {
        const descriptor file = open_file(path, O_RDONLY);
        struct stat status{};
        return fstat(file.get(), &status) == 0 &&
               backup_.starts_with(file.get(), static_cast<std::uint64_t>(status.st_size));
    }

    /// Whether the file at `path_` may be renamed: it is none that another run is writing.
    [[nodiscard]] bool may_displace() const {
        if (!is_regular_file(path_)) return false;
        const descriptor other = open_file(path_, O_RDWR);
        struct stat status{};
        if (fstat(other.get(), &status) != 0) return is_earlier_copy(path_);
        const lock_result lock = support::lock_file(other.get(), name_);
        if (lock == lock_result::unsupported) return is_earlier_copy(path_);
        return lock == lock_result::taken || is_this(status);
    }

    /// Makes `place` this file. Gives the new name of a file of other content that stood there.
    std::string write_anew(const std::filesystem::path& place) {
        create_directories(place.parent_path());
        support::output_file draft(place, /*secret=*/true);
        descriptor file = open_file(draft.draft(), O_RDWR);
        if (file.get() < 0 || !backup_.copy_to(file.get())) throw file_error(reason());
        fchmod(file.get(), identity_.st_mode & 0777U);
        support::lock_file(file.get(), name_);
        draft.flush();
        // Even an empty file is kept until the end, since the program that has emptied it may be about to fill it.
        const bool occupied = exists(place);
        if (occupied) rename(place, displaced_.emplace_back(unused_name(place, ".displaced-")));
        draft.commit();
        file_ = std::move(file);
        fstat(file_.get(), &identity_);
        path_ = target_ = place;
        return occupied && !is_earlier_copy(displaced_.back()) ? displaced_.back().string() : "";
    }

    void restore() {
        namespace fs = std::filesystem;
        if (std::error_code absent; fs::is_symlink(path_, absent) && path_ != target_) {
            path_ = target_; // a link is left alone, wherever it leads now
            if (is_at(path_) && is_earlier_copy(path_)) return;
        }
        constexpr std::string_view event = ": it was removed, replaced or changed during the run";
        std::string obstacle = "another run's file, or one that cannot be moved, is in its place";
        for (int attempt = 0; attempt < 3; ++attempt) { // its folder may still be in the middle of being removed
            try {
                if (exists(symlink_status(path_)) && (is_symlink(path_) || !may_displace())) break;
                const std::string other = write_anew(path_);
                return support::note(name_, event, ", and has been written again with every result",
                                     other.empty() ? "" : "; what stood in its place is now ", other);
            } catch (const std::exception& problem) {
                obstacle = problem.what();
            }
        }
        for (const bool beside : {true, false}) {
            try {
                write_anew(unused_name(beside ? path_ : fs::temp_directory_path() / path_.filename(), ".recovered-"));
                support::note(name_, event, " (", obstacle, "); every result is now in ", path_.string());
                name_ = path_.string();
                return;
            } catch (const std::exception& problem) {
                obstacle = problem.what();
            }
        }
        throw file_error(support::concat(name_, event, ", and cannot be written again: ", obstacle));
    }

    [[nodiscard]] bool is_this(const struct stat& status) const {
        return status.st_dev == identity_.st_dev && status.st_ino == identity_.st_ino;
    }

    /// Whether this file is at `place` with the right length, as far as can be told.
    [[nodiscard]] bool is_at(const std::filesystem::path& place) const {
        struct stat found{};
        if (stat(place.c_str(), &found) != 0) return errno != ENOENT && errno != ENOTDIR;
        return is_this(found) && std::cmp_equal(found.st_size, backup_.size());
    }

    std::string name_;
    descriptor file_;
    struct stat identity_{};
    std::filesystem::path path_;
    std::filesystem::path target_; ///< `path_` without links
    backup_copy backup_;
    std::vector<std::filesystem::path> displaced_;
};

} // namespace starling::asyncopt::detail
