#pragma once

#include <starling/error.hpp>
#include <starling/support/text.hpp>

#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

namespace starling::detail {

/// A file that appears whole at `commit`, or not at all: until then it is a draft beside its path, and whatever was
/// there stays. A device or a pipe is written directly.
class output_file {
public:
    /// A `secret` one can be read by its owner alone, from its first moment.
    explicit output_file(const std::filesystem::path& path, bool secret = false) : name_(path.string()) {
        namespace fs = std::filesystem;
        std::error_code absent;
        const fs::file_status old = fs::status(path, absent);
        if (!fs::exists(old) || fs::is_regular_file(old)) {
            target_ = fs::exists(old) ? fs::canonical(path) : path;
            file_.reset(create_draft(secret ? 0600 : 0666));
        } else {
            file_.reset(std::fopen(path.c_str(), "wb"));
        }
        check(file_ != nullptr);
        if (fs::is_regular_file(old) && !secret) fs::permissions(draft_, old.permissions(), absent);
    }

    output_file(const output_file&) = delete;
    output_file(output_file&&) = delete;
    output_file& operator=(const output_file&) = delete;
    output_file& operator=(output_file&&) = delete;

    ~output_file() {
        std::error_code ignored;
        if (!draft_.empty()) std::filesystem::remove(draft_, ignored);
    }

    /// Where the bytes go until `commit`; empty for a device or a pipe.
    [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }

    void write(std::span<const std::byte> bytes) {
        check(bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
    }

    void write(std::string_view text) { write(std::as_bytes(std::span(text))); }

    /// Makes sure that all is on disk. Several files can be flushed before any is committed.
    void flush() { check(std::fflush(file_.get()) == 0 && (draft_.empty() || fsync(fileno(file_.get())) == 0)); }

    void commit() {
        flush();
        check(draft_.empty() || std::rename(draft_.c_str(), target_.c_str()) == 0);
        draft_.clear();
    }

private:
    struct closer {
        void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
    };

    /// Process ids repeat, as in containers, so a name may be taken by the draft of a killed run or of a live one.
    std::FILE* create_draft(mode_t mode) {
        static std::atomic<unsigned> drafts = 0;
        while (true) {
            draft_ = target_.parent_path() / support::concat(".starling-", getpid(), "-", drafts++, ".part");
            const int number = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode); // NOLINT(*-vararg)
            if (number >= 0) return fdopen(number, "wb");
            if (errno != EEXIST) return nullptr;
        }
    }

    void check(bool worked) const {
        if (!worked)
            throw file_error(support::concat(name_, ": cannot be written: ", std::generic_category().message(errno)));
    }

    std::string name_;
    std::filesystem::path target_;
    std::filesystem::path draft_;
    std::unique_ptr<std::FILE, closer> file_;
};

} // namespace starling::detail
