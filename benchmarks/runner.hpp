#pragma once

#include "measure.hpp"

#include <algorithm>
#include <cstddef>
#include <exception>
#include <filesystem>
#include <iostream>
#include <span>
#include <string_view>
#include <vector>

namespace bench {

struct benchmark {
    std::string_view name;
    void (*run)(const std::filesystem::path& results);
    bool needs_data = false;
};

/// The main function of a program of benchmarks.
inline int run_named(const std::vector<benchmark>& benchmarks, int argc, char** argv) try {
    const std::span arguments(argv, static_cast<std::size_t>(argc));
    const auto names = arguments.subspan(std::min<std::size_t>(2, arguments.size()));
    const auto known = [&](std::string_view name) {
        return std::ranges::count(benchmarks, name, &benchmark::name) > 0;
    };
    if (argc < 2 || !std::ranges::all_of(names, known)) {
        std::cerr << "usage: " << arguments[0] << " FOLDER [NAME...], where a name is one of:";
        for (const benchmark& b : benchmarks) std::cerr << ' ' << b.name;
        std::cerr << '\n';
        return 2;
    }
    std::filesystem::create_directories(arguments[1]);
    for (const benchmark& b : benchmarks) {
        if (!names.empty() && std::ranges::count(names, b.name) == 0) continue;
        std::cout << "\n== " << b.name << '\n' << std::flush;
        if (b.needs_data && data_folder().empty()) {
            std::cout << "not run: STARLING_DATA_DIR is not set\n";
        } else {
            b.run(arguments[1]);
        }
    }
    return 0;
} catch (const std::exception& problem) {
    std::cerr << problem.what() << '\n';
    return 1;
}

} // namespace bench
