#pragma once

#include <string_view>
#include <vector>

namespace starling::cli {

/// A part of an argument that may be the name of a file.
struct command_word {
    std::string_view text; ///< a view into the argument
    bool output = false;   ///< a shell line writes it by >, or reads it after another command with the likes of cat
};

/// The argument itself, what follows its first =, and its words as a shell would split them. Some may overlap.
std::vector<command_word> command_words(std::string_view argument);

} // namespace starling::cli
