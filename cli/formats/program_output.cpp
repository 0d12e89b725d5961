#include "formats/program_output.hpp"

#include "formats/text.hpp"

#include <starling/support/text.hpp>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <span>
#include <sstream>
#include <vector>

namespace starling::cli {
namespace {

std::string printable(std::string_view text) {
    std::string safe(text);
    std::ranges::replace_if(safe, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
    return safe;
}

bool is_decimal_digit(char c) {
    return c >= '0' && c <= '9';
}

/// Any byte of a character beyond ASCII counts as a letter.
bool is_word_character(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || static_cast<unsigned char>(c) > 127;
}

std::optional<double> printed_number(std::string_view text) {
    std::string word(text);
    std::ranges::replace_if(word, [](char c) { return c == 'D' || c == 'd'; }, 'e'); // Fortran's 1.0D+00
    // Fortran leaves the letter out of an exponent of three digits: 0.1-100.
    if (const std::size_t sign = word.find_last_of("+-");
        word.size() > 5 && sign == word.size() - 4 && word.find('.') < sign && is_decimal_digit(word[sign - 1]))
        word.insert(sign, "e");
    char* end = nullptr;
    const double number = std::strtod(word.c_str(), &end); // unlike from_chars, it reads 1e-400 as 0
    if (word.empty() || end != word.data() + word.size() || word.find_first_of("xX") != std::string::npos)
        return std::nullopt;
    return number;
}

/// None unless the line has nothing else.
std::vector<double> all_numbers(std::string_view line) {
    std::vector<double> numbers;
    for (const std::string_view word : support::words(line, " \t\f\v")) {
        const auto number = printed_number(word);
        if (!number) return {};
        numbers.push_back(*number);
    }
    return numbers;
}

/// The numbers that `text` starts with, between blanks. None if a comma stands between digits, as in 0,4 or 1,234.
std::vector<double> leading_numbers(std::string_view text) {
    std::vector<double> numbers;
    for (std::string_view word : support::words(text, " \t")) {
        if (numbers.empty() && (word.starts_with('"') || word.starts_with('\''))) word.remove_prefix(1);
        const std::size_t end = std::min(word.find_first_of(",;|)]}\"'"), word.size());
        std::string_view digits = word.substr(0, end);
        if (digits.ends_with('.')) digits.remove_suffix(1); // it may end a sentence
        const auto number = printed_number(digits);
        if (!number) break;
        if (end + 1 < word.size() && is_decimal_digit(word[end + 1])) return {};
        numbers.push_back(*number);
        if (end < word.size()) break;
    }
    return numbers;
}

struct key_match {
    std::string_view values; ///< the rest of the line
    bool qualified;          ///< it follows another word, as in "best loss"
};

/// Where `key` stands as a whole word before = or :. The words of val-loss, val/loss and val.loss belong together.
std::vector<key_match> find_key(std::string_view line, std::string_view key) {
    std::vector<key_match> matches;
    for (auto at = line.find(key); at != std::string_view::npos; at = line.find(key, at + 1)) {
        const char last = at > 0 ? line[at - 1] : ' ';
        const char second_last = at > 1 ? line[at - 2] : ' ';
        if (is_word_character(last) || ((last == '-' || last == '/' || last == '.') && is_word_character(second_last)))
            continue;
        std::string_view rest = line.substr(at + key.size());
        if (rest.starts_with('"') || rest.starts_with('\'')) rest.remove_prefix(1);
        rest = trimmed(rest);
        if (!rest.starts_with('=') && !rest.starts_with(':')) continue;
        matches.push_back({rest.substr(1), last == ' ' && std::isalpha(static_cast<unsigned char>(second_last)) != 0});
    }
    return matches;
}

} // namespace

void value_reader::add(std::string_view piece) {
    const std::size_t longest_output_line = std::max<std::size_t>(65'536, 32 * layout_.numbers());
    while (!piece.empty()) {
        const std::string_view room = piece.substr(0, 2 * longest_output_line - line_.size());
        const std::string_view part(room.begin(),
                                    std::ranges::find_if(room, [](char c) { return c == '\n' || c == '\r'; }));
        line_ += part;
        piece.remove_prefix(part.size());
        if (part.size() < room.size()) {
            consider_line();
            line_.clear();
            piece.remove_prefix(1);
        } else if (line_.size() == 2 * longest_output_line) {
            consider_line();
            // The word that is cut must not pass for the key or a number.
            line_.replace(0, longest_output_line, line_[longest_output_line - 1] == ' ' ? "_ " : "_");
        }
    }
}

void value_reader::consider_line() {
    const std::string_view line = std::exchange(first_line_, false) ? without_byte_order_mark(line_) : line_;
    bool has_extra = false;
    for (const std::string& name : layout_.extras) {
        std::vector<key_match> matches = find_key(line, name);
        if (matches.size() > 1) std::erase_if(matches, [](const key_match& match) { return match.qualified; });
        if (matches.empty()) continue;
        has_extra = true;
        const std::vector<double> numbers = leading_numbers(matches.back().values);
        extras_[name] = numbers.empty() ? std::nan("") : numbers.front();
    }
    if (key_.empty() ? trimmed(line).empty() || has_extra : find_key(line, key_).empty()) return;
    chosen_ = line;
    if (key_.empty() && layout_.residuals > 0) gather(all_numbers(line));
}

void value_reader::gather(std::vector<double> numbers) {
    if (numbers.empty()) last_lines_.clear();
    last_numbers_ = numbers.empty() ? 0 : last_numbers_ + numbers.size();
    last_lines_.push_back(std::move(numbers));
    // A line more than enough shows that the program prints more residuals than it is said to.
    for (; last_numbers_ - last_lines_.front().size() > layout_.numbers(); last_lines_.pop_front())
        last_numbers_ -= last_lines_.front().size();
}

asyncopt::outcome value_reader::outcome_of(std::span<const double> numbers) const {
    const auto values = numbers.first(layout_.values());
    const auto rest = numbers.subspan(values.size());
    const auto inequalities = static_cast<std::size_t>(layout_.constraints);
    asyncopt::outcome read = layout_.residuals > 0    ? asyncopt::residuals(values)
                             : layout_.objectives > 0 ? asyncopt::objectives(values)
                                                      : values.front();
    for (const auto& [name, number] : extras_) read = read.with(name, number);
    return constrained(std::move(read), rest.first(inequalities), rest.subspan(inequalities), layout_.tolerance);
}

asyncopt::outcome value_reader::finish() {
    consider_line();
    if (!chosen_)
        return asyncopt::failure(key_.empty() ? "the program printed nothing"
                                              : "the program printed no line with the value's key\n  it should have " +
                                                    key_ + " = NUMBER");
    const std::string wanted = layout_.numbers() == 1 ? "one number" : support::concat(layout_.numbers(), " numbers");
    const auto refuse = [&](const std::string& cause) {
        return asyncopt::failure(cause + "\n  the line is '" + printable(trimmed(*chosen_).substr(0, 200)) + "'");
    };
    std::vector<double> numbers;
    if (key_.empty() && layout_.residuals > 0) {
        for (const std::vector<double>& line : last_lines_) numbers.insert(numbers.end(), line.begin(), line.end());
        if (numbers.size() != layout_.numbers())
            return refuse(support::concat(
                "the program's output ends with ",
                numbers.size() > layout_.numbers() ? "more than " : support::concat(numbers.size(), ", not "), wanted));
    } else if (key_.empty()) {
        numbers = all_numbers(*chosen_);
    } else {
        std::vector<key_match> matches = find_key(*chosen_, key_);
        if (matches.size() > 1) std::erase_if(matches, [](const key_match& match) { return match.qualified; });
        if (matches.empty()) return refuse("the value's key ends several names on its line; give the whole name");
        numbers = leading_numbers(matches.back().values);
    }
    if (numbers.size() != layout_.numbers())
        return refuse((key_.empty() ? "the program's last line is not " : "the value's key is not followed by ") +
                      wanted);
    return outcome_of(numbers);
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t most_lines = 20;
    constexpr std::size_t most_columns = 500;
    std::vector<std::string> lines;
    std::istringstream in{std::string(text.substr(0, text.find_last_not_of(" \t\r\n") + 1))};
    for (std::string line; std::getline(in, line);) lines.push_back(printable(line.substr(0, most_columns)));
    std::string shown;
    for (const std::string& line : std::span(lines).last(std::min(lines.size(), most_lines))) shown += "\n  | " + line;
    return shown;
}

} // namespace starling::cli
