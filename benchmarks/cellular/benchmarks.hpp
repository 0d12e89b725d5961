#pragma once

#include <filesystem>

namespace bench {

void grid_size(const std::filesystem::path& results);
void sweep_speed(const std::filesystem::path& results);
void partition(const std::filesystem::path& results);
void figures(const std::filesystem::path& results);

} // namespace bench
