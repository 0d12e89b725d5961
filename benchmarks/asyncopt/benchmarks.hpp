#pragma once

#include <filesystem>

// Each prints its table. Those with curves to draw write them into `results`.
namespace bench {

void classic(const std::filesystem::path& results);
void dimensions(const std::filesystem::path& results);
void cluster(const std::filesystem::path& results);
void cec2013(const std::filesystem::path& results);
void cec2014(const std::filesystem::path& results);
void short_runs(const std::filesystem::path& results);
void nist(const std::filesystem::path& results);
void least_squares(const std::filesystem::path& results);
void workers(const std::filesystem::path& results);
void simulator(const std::filesystem::path& results);
void liars(const std::filesystem::path& results);
void checking(const std::filesystem::path& results);
void resume(const std::filesystem::path& results);
void paper(const std::filesystem::path& results);
void busy(const std::filesystem::path& results);
void overhead(const std::filesystem::path& results);
void memory(const std::filesystem::path& results);
void stripe(const std::filesystem::path& results);

} // namespace bench
