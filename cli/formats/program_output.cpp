#include "formats/program_output.hpp"

#include <starling/detail/text.hpp>

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <cstdlib>
#include <span>
#include <sstream>
#include <vector>

namespace starling::cli {
namespace {

std::string_view without_blank_end(std::string_view text) {
    return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

std::string printable(std::string_view text) {
    std::string safe(text);
    std::ranges::replace_if(safe, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
    return safe;
}

} // namespace

asyncopt::outcome read_output(std::string_view output, int constraints) {
    output = without_blank_end(output);
    if (output.empty()) return asyncopt::failure("the program printed nothing");
    const std::string_view line = output.substr(output.find_last_of("\r\n") + 1);
    const auto refuse = [&] {
        const std::string wanted = constraints == 0 ? "one number" : detail::concat(constraints + 1, " numbers");
        return asyncopt::failure(
            detail::concat("the program's last line is not ", wanted, ": '", printable(line.substr(0, 200)), "'"));
    };

    std::vector<double> numbers;
    std::istringstream words{std::string(line)};
    for (std::string word; words >> word;) {
        std::ranges::replace_if(word, [](char c) { return c == 'D' || c == 'd'; }, 'e'); // Fortran's 1.0D+00
        char* end = nullptr;
        numbers.push_back(std::strtod(word.c_str(), &end)); // unlike from_chars, it reads 1e-400 as 0
        if (end != word.data() + word.size() || word.find_first_of("xX") != std::string::npos) return refuse();
    }
    if (std::ssize(numbers) != constraints + 1) return refuse();
    return asyncopt::constrained(numbers.front(), std::span(numbers).subspan(1));
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t most_lines = 20;
    constexpr std::size_t most_columns = 500;
    std::vector<std::string> lines;
    std::istringstream in{std::string(without_blank_end(text))};
    for (std::string line; std::getline(in, line);) lines.push_back(printable(line.substr(0, most_columns)));
    std::string shown;
    for (const std::string& line : std::span(lines).last(std::min(lines.size(), most_lines))) shown += "\n  | " + line;
    return shown;
}

} // namespace starling::cli
