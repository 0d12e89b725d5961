#pragma once

#include <tests/support/npy.hpp>
#include <tests/support/shell.hpp>

#include <array>
#include <cstdint>

// A cube of 6 rows, 19 columns and 5 bands, whose class 3 lies left of a slanting line and class 700 right of it.
namespace support::cube {

inline constexpr std::array lengths{6, 19, 5};

inline int class_at(int row, int column) {
    return column < 6 + row ? 3 : 700;
}

inline int value_at(int row, int column, int band) {
    return 300 + 100 * (class_at(row, column) == 3 ? band : 4 - band) + (row * 7 + column * 3 + band * band) % 11;
}

/// `order` lists the axes from the slowest.
template <class T>
std::vector<T> values(std::array<std::size_t, 3> order = {0, 1, 2}) {
    std::vector<T> all;
    std::array<int, 3> at{};
    for (at[order[0]] = 0; at[order[0]] < lengths[order[0]]; ++at[order[0]]) {
        for (at[order[1]] = 0; at[order[1]] < lengths[order[1]]; ++at[order[1]]) {
            for (at[order[2]] = 0; at[order[2]] < lengths[order[2]]; ++at[order[2]])
                all.push_back(static_cast<T>(value_at(at[0], at[1], at[2])));
        }
    }
    return all;
}

inline std::vector<int> truth() {
    std::vector<int> all;
    all.reserve(114);
    for (int i = 0; i < 114; ++i) all.push_back(class_at(i / 19, i % 19));
    return all;
}

inline std::vector<int> few() {
    std::vector<int> all(114);
    all[1] = 3;
    all[112] = 700;
    return all;
}

/// Runs `starling segment` beside cube.npy, few.npy, truth.npy and these files.
inline shell segment(const std::string& flags, files given = {}) {
    given.try_emplace("cube.npy", npy("<f4", "6, 19, 5", bytes_of(values<float>())));
    given.try_emplace("few.npy", npy("<i4", "6, 19", bytes_of(few())));
    given.try_emplace("truth.npy", npy("<i4", "6, 19", bytes_of(truth())));
    return shell("starling segment --quiet " + flags, given);
}

inline std::vector<int> labels_of(const std::string& flags, const files& given = {},
                                  const std::string& shape = "6, 19") {
    const shell run = segment("--out o.npy " + flags, given);
    return run.status == 0 ? npy_values<int>(run.folder.read("o.npy"), "<i4", shape + ", )") : std::vector<int>{};
}

} // namespace support::cube

namespace cube = support::cube;
