#pragma once

#include <filesystem>
#include <string>

namespace starling::asyncopt {

/// Where a run is recorded.
struct journal_file {
    std::filesystem::path path{}; ///< empty: nowhere
    /// Any name for the fitness, its data and its version. A journal with another name is refused.
    std::string name{};
};

} // namespace starling::asyncopt
