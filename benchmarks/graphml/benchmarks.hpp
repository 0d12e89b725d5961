#pragma once

#include <filesystem>

// Each prints a table, and may leave a chart in the folder.
namespace bench {

void basis_speed(const std::filesystem::path& results);
void paper_steps(const std::filesystem::path& results);
void roofline(const std::filesystem::path& results);
void eigensolvers(const std::filesystem::path& results);

} // namespace bench
