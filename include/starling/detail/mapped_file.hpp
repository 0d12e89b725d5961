#pragma once

#include <starling/detail/text.hpp>
#include <starling/error.hpp>

#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include <sys/mman.h>

namespace starling::detail {

/// A whole file, read-only, by memory map. Copies share the map.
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
            region_ =
                std::make_shared<ipc::mapped_region>(ipc::file_mapping(path.c_str(), ipc::read_only), ipc::read_only);
        } catch (const ipc::interprocess_exception& failure) {
            fail(failure.what());
        }
    }

    [[nodiscard]] std::string_view bytes() const {
        return {static_cast<const char*>(region_->get_address()), region_->get_size()};
    }

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] std::shared_ptr<const void> owner() const { return region_; }

    /// Gives back the memory of what has been read so far. It is read again when it is needed.
    void release() const { madvise(region_->get_address(), region_->get_size(), MADV_DONTNEED); }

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
    std::shared_ptr<const boost::interprocess::mapped_region> region_;
};

} // namespace starling::detail
