#pragma once

#include <charconv>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

namespace examples {

/// The lines of a text file that are not blank, with errors that say where they are.
class text_file {
public:
    struct line {
        std::size_t number = 0; ///< from 1, as an editor counts
        std::string text;
    };

    explicit text_file(const std::filesystem::path& path) : name_(path.string()) {
        std::ifstream in(path);
        if (!in || std::filesystem::is_directory(path)) fail("cannot be read");
        for (line next; std::getline(in, next.text);) {
            ++next.number;
            next.text.erase(next.text.find_last_not_of(" \t\r") + 1);
            next.text.erase(0, next.text.find_first_not_of(" \t"));
            if (!next.text.empty()) lines_.push_back(next);
        }
    }

    [[nodiscard]] const std::vector<line>& lines() const { return lines_; }

    [[noreturn]] void fail(const std::string& why) const { throw std::runtime_error(name_ + ": " + why); }

    [[noreturn]] void fail(const line& at, const std::string& why) const {
        fail("line " + std::to_string(at.number) + ": " + why);
    }

    static std::vector<std::string> words(const std::string& text) {
        std::istringstream in(text);
        return {std::istream_iterator<std::string>(in), {}};
    }

    /// The `count` numbers that stand in a line from character `from` on, between blanks.
    [[nodiscard]] std::vector<double> numbers(const line& at, std::size_t count, std::size_t from = 0) const {
        std::vector<double> values;
        for (const std::string& word : words(at.text.substr(from))) {
            const char* const last = word.data() + word.size();
            const auto [end, status] = std::from_chars(word.data(), last, values.emplace_back());
            if (status != std::errc{} || end != last || !std::isfinite(values.back())) {
                fail(at, "'" + word.substr(0, 60) + "' is not a number");
            }
        }
        if (values.size() != count) {
            fail(at, "expected " + std::to_string(count) + " numbers, found " + std::to_string(values.size()));
        }
        return values;
    }

private:
    std::string name_;
    std::vector<line> lines_;
};

} // namespace examples
