#pragma once

#include "../text_file.hpp"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace gibbs {

inline constexpr std::string_view letters = "ACGT";

struct sequence {
    std::string name;
    std::vector<std::uint8_t> bases; ///< places in `letters`
};

/// Reads DNA in either case, on any number of lines a record.
inline std::vector<sequence> read_fasta(const std::filesystem::path& path) {
    const examples::text_file file(path);
    std::vector<sequence> sequences;
    for (const auto& line : file.lines()) {
        if (line.text.starts_with('>')) {
            const auto title = examples::text_file::words(line.text.substr(1));
            sequences.push_back({title.empty() ? "unnamed" : title.front(), {}});
            continue;
        }
        if (sequences.empty()) file.fail(line, "expected a record's first line, which starts with '>'");
        for (const char letter : line.text) {
            const std::size_t base = std::string_view("ACGTacgt").find(letter);
            if (base == std::string_view::npos) file.fail(line, std::string("'") + letter + "' is not A, C, G or T");
            sequences.back().bases.push_back(static_cast<std::uint8_t>(base % 4));
        }
    }
    if (sequences.size() < 2) file.fail("a motif needs at least two sequences");
    return sequences;
}

} // namespace gibbs
