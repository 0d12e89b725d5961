#pragma once

#include <starling/error.hpp>
#include <starling/support/text.hpp>

#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <sys/mman.h>

namespace starling::support {

/// A whole file, read-only, by memory map or held in memory. Copies share the bytes.
class mapped_file {
public:
    explicit mapped_file(const std::filesystem::path& path) : name_(path.string()) {
        namespace ipc = boost::interprocess;
        std::error_code problem;
        const auto status = std::filesystem::status(path, problem);
        require(!problem, problem.message());
        require(std::filesystem::is_regular_file(status), "this is not a regular file");
        require(std::filesystem::file_size(path) > 0, "the file is empty");
        try {
            const auto region =
                std::make_shared<ipc::mapped_region>(ipc::file_mapping(path.c_str(), ipc::read_only), ipc::read_only);
            map_ = region->get_address();
            bytes_ = {static_cast<const char*>(map_), region->get_size()};
            owner_ = region;
        } catch (const ipc::interprocess_exception& failure) {
            fail(failure.what());
        }
    }

    /// Bytes that `owner` keeps in memory, such as those of a pipe.
    mapped_file(std::string name, std::string_view bytes, std::shared_ptr<const void> owner)
        : name_(std::move(name)), bytes_(bytes), owner_(std::move(owner)) {
        require(!bytes.empty(), "the file is empty");
    }

    [[nodiscard]] std::string_view bytes() const { return bytes_; }
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] std::shared_ptr<const void> owner() const { return owner_; }

    /// Whether opening `name()` again would give these bytes.
    [[nodiscard]] bool is_on_disk() const { return map_ != nullptr; }

    /// Gives back the memory of what has been read from the disk so far. It is read again when it is needed.
    void release() const {
        if (is_on_disk()) madvise(map_, bytes_.size(), MADV_DONTNEED);
    }

    /// Throws a file_error that names the file.
    template <text_part... Parts>
    [[noreturn]] void fail(const Parts&... message) const {
        throw file_error(concat(name_, ": ", message...));
    }

    template <text_part... Parts>
    void require(bool holds, const Parts&... message) const {
        if (!holds) fail(message...);
    }

private:
    std::string name_;
    std::string_view bytes_;
    std::shared_ptr<const void> owner_;
    void* map_ = nullptr;
};

} // namespace starling::support
