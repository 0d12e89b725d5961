#pragma once

#include <charconv>
#include <concepts>
#include <cstddef>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace examples {

/// The positional arguments of an example, counted from 0.
class arguments {
public:
    arguments(int argc, char** argv) : words_(argv + 1, argv + argc) {}

    [[nodiscard]] std::size_t size() const { return words_.size(); }
    [[nodiscard]] const std::string& text(std::size_t i) const { return words_.at(i); }

    template <std::integral Number>
    [[nodiscard]] Number number(std::size_t i, Number otherwise) const {
        if (i >= size()) return otherwise;
        const char* const last = text(i).data() + text(i).size();
        const auto [end, status] = std::from_chars(text(i).data(), last, otherwise);
        if (status != std::errc{} || end != last) throw std::runtime_error("'" + text(i) + "' is not a whole number");
        return otherwise;
    }

    /// The exit status: 0 if `job` returns true, 1 if it returns false or throws, 2 for a wrong number of arguments.
    [[nodiscard]] int run(std::string_view usage, std::size_t least, std::size_t most,
                          bool (&job)(const arguments&)) const {
        if (size() < least || size() > most || (size() > 0 && text(0) == "--help")) {
            std::cerr << "usage: " << usage << '\n';
            return 2;
        }
        try {
            return job(*this) ? 0 : 1;
        } catch (const std::exception& problem) {
            std::cerr << problem.what() << '\n';
            return 1;
        }
    }

private:
    std::vector<std::string> words_;
};

} // namespace examples
