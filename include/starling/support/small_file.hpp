#pragma once

#include <starling/error.hpp>
#include <starling/support/output_file.hpp>
#include <starling/support/text.hpp>

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>
#include <system_error>

namespace starling::support {

/// Throws file_error, also for a file of more than `limit` bytes.
inline std::string read_file(const std::filesystem::path& path, std::uintmax_t limit) {
    std::error_code problem;
    const std::uintmax_t size = std::filesystem::file_size(path, problem);
    if (problem) throw file_error(concat(path.string(), ": ", problem.message()));
    if (size > limit) throw file_error(concat(path.string(), ": it has ", size, " bytes; the limit is ", limit));
    std::ifstream in(path, std::ios::binary);
    if (!in) throw file_error(concat(path.string(), ": ", std::generic_category().message(errno)));
    return {std::istreambuf_iterator<char>(in), {}};
}

/// Whole or not at all.
inline void write_file(const std::filesystem::path& path, std::string_view text, bool secret = false) {
    output_file file(path, secret);
    file.write(text);
    file.commit();
}

} // namespace starling::support
