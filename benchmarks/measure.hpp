#pragma once

#include <starling/support/text.hpp>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

#include <unistd.h>

namespace bench {

using starling::support::concat;

/// Empty if the real data is not at hand.
inline std::filesystem::path data_folder() {
    const char* const folder = std::getenv("STARLING_DATA_DIR"); // NOLINT(concurrency-mt-unsafe): nothing sets it
    return folder != nullptr ? folder : "";
}

inline double median(std::vector<double> values) {
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

inline double geometric_mean(const std::vector<double>& values) {
    double logs = 0;
    for (const double value : values) logs += std::log(value);
    return std::exp(logs / static_cast<double>(values.size()));
}

template <std::invocable Action>
double seconds_of(const Action& action) {
    const auto start = std::chrono::steady_clock::now();
    action();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The best of `repeats` runs, or of fewer once they have taken `patience` seconds together.
template <std::invocable Action>
double best_seconds_of(const Action& action, int repeats = 5, double patience = 3) {
    double best = seconds_of(action);
    for (double spent = best; --repeats > 0 && spent < patience;) {
        const double seconds = seconds_of(action);
        best = std::min(best, seconds);
        spent += seconds;
    }
    return best;
}

inline double resident_megabytes() {
    double total = 0;
    double resident = 0;
    std::ifstream("/proc/self/statm") >> total >> resident;
    return resident * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

inline std::string fixed(double value, int decimals) {
    return starling::support::to_text(value, std::chars_format::fixed, decimals);
}

inline void print_row(const std::vector<std::string>& cells) {
    std::cout << std::left << std::setw(24) << cells.front() << std::right;
    for (std::size_t i = 1; i < cells.size(); ++i) std::cout << std::setw(14) << cells[i];
    std::cout << '\n' << std::flush;
}

} // namespace bench
