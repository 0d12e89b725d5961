#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace starling::asyncopt {

/// Where a run is recorded.
struct journal_file {
    std::filesystem::path path{}; ///< empty: nowhere
    /// Any name for the fitness, its data and its version. A journal with another name is refused.
    std::string name{};
};

namespace detail {

inline constexpr std::string_view journal_columns = "event,job,checks,worker,seconds,value,constraints,note,";

} // namespace detail

/// Whether a file starts as a journal does.
inline bool is_journal(const std::filesystem::path& path) {
    std::string start(detail::journal_columns.size() + 3, ' '); // with room for a byte-order mark
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    return start.find(detail::journal_columns) != std::string::npos;
}

} // namespace starling::asyncopt
