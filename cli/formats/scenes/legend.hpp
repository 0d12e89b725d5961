#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

namespace starling::cli {

using color = std::array<std::uint8_t, 3>;

/// What is known about the classes of a label map, by their numbers in it.
struct legend {
    std::map<int, std::string> names = {};
    std::map<int, color> colors = {};
    bool is_renumbered = false; ///< the user's classes are the names; the numbers are ours

    /// Whether any name is no number.
    [[nodiscard]] bool has_text() const;

    /// The class as its user knows it.
    [[nodiscard]] std::string label_of(int number) const;

    /// The same with its name, if that says more: "3 (water)".
    [[nodiscard]] std::string title_of(int number) const;

    /// Black for 0. A class without a colour of its own has the same one in every picture.
    [[nodiscard]] color color_of(int number) const;
};

} // namespace starling::cli
