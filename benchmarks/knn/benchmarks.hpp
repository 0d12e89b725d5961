#pragma once

#include <filesystem>

// Each prints a table, and may leave a chart in the folder.
namespace bench {

void race_float(const std::filesystem::path& results);
void race_double(const std::filesystem::path& results);
void scans_float(const std::filesystem::path& results);
void scans_double(const std::filesystem::path& results);
void sliding_window(const std::filesystem::path& results);

void split_policies(const std::filesystem::path& results);
void bucket_sizes(const std::filesystem::path& results);
void thread_counts(const std::filesystem::path& results);
void phases(const std::filesystem::path& results);
void sizes(const std::filesystem::path& results);
void dimensions(const std::filesystem::path& results);

} // namespace bench
