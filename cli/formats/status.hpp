#pragma once

#include <asyncopt/pool_status.hpp>

#include <filesystem>
#include <string>

namespace starling::cli {

/// Leaves a pool's status in its folder.
void save_status(const std::filesystem::path& folder, const asyncopt::pool_status& status);

/// What was last left there, with its age.
std::string status_report(const std::filesystem::path& folder, bool json);

} // namespace starling::cli
