#pragma once

#include <starling/support/descriptor.hpp>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

namespace starling::asyncopt::detail {

inline constexpr std::size_t file_block = std::size_t{1} << 18U;

/// Up to `file_block` bytes of an open file; none at its end or after an error.
inline std::string read_block(int file, std::uint64_t offset, std::uint64_t end) {
    std::string block(static_cast<std::size_t>(std::min<std::uint64_t>(file_block, end - offset)), '\0');
    const ssize_t got = pread(file, block.data(), block.size(), static_cast<off_t>(offset));
    block.resize(static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
    return block;
}

/// False, with errno set, unless all of `bytes` were written.
inline bool write_at(int file, std::uint64_t offset, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t put = pwrite(file, bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (put < 0 && errno == EINTR) continue;
        if (put <= 0) return false;
        bytes.remove_prefix(static_cast<std::size_t>(put));
        offset += static_cast<std::uint64_t>(put);
    }
    return true;
}

/// A copy of a growing file that no other program can reach: a temporary file without a name, and in memory what has
/// not been written to that yet, or cannot be.
class backup_copy {
public:
    [[nodiscard]] std::uint64_t size() const { return stored_ + recent_.size(); }

    void append(std::string_view bytes) {
        recent_ += bytes;
        if (recent_.size() < file_block || !storing_) return;
        if (stored_ == 0) create();
        storing_ = write_at(file_.get(), stored_, recent_);
        if (!storing_) return;
        stored_ += recent_.size();
        recent_.clear();
    }

    /// False, with errno set, if the copy is incomplete.
    [[nodiscard]] bool copy_to(int file) const {
        for (std::uint64_t done = 0; done < size();) {
            const std::string block = block_at(done, size());
            if (block.empty() || !write_at(file, done, block)) return false;
            done += block.size();
        }
        return true;
    }

    /// Whether the `length` bytes of an open file are the first of this copy.
    [[nodiscard]] bool starts_with(int file, std::uint64_t length) const {
        if (length > size()) return false;
        for (std::uint64_t done = 0; done < length;) {
            const std::string block = block_at(done, length);
            if (block.empty() || block != read_block(file, done, done + block.size())) return false;
            done += block.size();
        }
        return true;
    }

private:
    void create() {
        std::error_code absent;
        const std::filesystem::path folder = std::filesystem::temp_directory_path(absent);
        std::string name = folder / "starling-XXXXXX";
        if (!absent) file_ = support::descriptor(mkostemp(name.data(), O_CLOEXEC));
        if (file_.get() >= 0) unlink(name.c_str());
    }

    [[nodiscard]] std::string block_at(std::uint64_t offset, std::uint64_t end) const {
        if (offset < stored_) return read_block(file_.get(), offset, std::min(end, stored_));
        return recent_.substr(offset - stored_, std::min<std::uint64_t>(file_block, end - offset));
    }

    support::descriptor file_;
    std::uint64_t stored_ = 0;
    std::string recent_;
    bool storing_ = true;
};

} // namespace starling::asyncopt::detail
