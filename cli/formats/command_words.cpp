#include "formats/command_words.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

namespace starling::cli {

std::vector<command_word> command_words(std::string_view argument) {
    constexpr std::array<std::string_view, 7> filters{"cat", "tail", "head", "grep", "sed", "awk", "cut"};
    constexpr std::string_view separators = " \t\n;&|<>()=,'\"`";
    std::vector<command_word> words{{argument}};
    if (const std::size_t equals = argument.find('='); equals != std::string_view::npos)
        words.push_back({argument.substr(equals + 1)});
    bool later_command = false;
    bool filtering = false;
    bool redirected = false;
    for (std::string_view rest = argument; !rest.empty();) {
        const char first = rest.front();
        const std::string_view word = rest.substr(0, rest.find_first_of(separators));
        if (!word.empty()) {
            if (word.size() < argument.size()) words.push_back({word, redirected || filtering});
            filtering = filtering || (later_command && std::ranges::count(filters, word) > 0);
            redirected = false;
        } else if (first == ';' || first == '\n' || rest.starts_with("&&")) {
            later_command = true;
            filtering = false;
        } else if (first == '>') {
            redirected = true;
        } else if (first == '"' || first == '\'') { // a quoted name may have blanks
            words.push_back({rest.substr(1, rest.find(first, 1) - 1), redirected || filtering});
        }
        rest.remove_prefix(std::max<std::size_t>(word.size(), 1));
    }
    std::erase_if(words, [](const command_word& word) { return word.text.empty(); });
    return words;
}

} // namespace starling::cli
