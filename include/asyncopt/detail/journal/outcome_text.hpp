#pragma once

#include <asyncopt/detail/journal/text_cell.hpp>
#include <asyncopt/outcome.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/support/require.hpp>
#include <starling/support/text.hpp>

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// What an outcome has beside its value, as a journal and a worker write it:
//   G... [equalities TOLERANCE H...] [residuals R...] [objectives F...] [extra NAME NUMBER]...
namespace starling::asyncopt::detail {

template <support::number T>
T read_number_cell(std::string_view cell) {
    const std::optional<T> number = support::parse_number<T>(cell);
    support::require(number.has_value(), "'", cell.substr(0, 40), "' is not a number");
    return number.value_or(0);
}

/// Each with a blank before it, after `title` if there are any.
inline void append_numbers(std::string& text, std::string_view title, std::span<const double> numbers) {
    if (!numbers.empty()) text += title;
    for (const double number : numbers) text.append(" ").append(support::to_text(number));
}

inline std::string write_parts(const outcome& result) {
    std::string text;
    append_numbers(text, "", result.constraints());
    if (result.parts) {
        append_numbers(text, support::concat(" equalities ", result.parts->tolerance), result.equalities());
        append_numbers(text, " residuals", result.residuals());
        append_numbers(text, " objectives", result.objectives());
        for (const auto& [name, number] : result.parts->extras) {
            text += " extra ";
            for (const char c : text_cell(name)) text += c == ' ' ? std::string("\\x20") : std::string(1, c);
            text += support::concat(" ", number);
        }
    }
    return text.empty() ? text : text.substr(1);
}

/// Throws argument_error for other text. The value of residuals or objectives follows from them.
template <starling::detail::lazy = void>
outcome read_parts(double value, std::string_view text) {
    const std::vector<std::string_view> words = support::words(text, " ");
    auto next = words.begin();
    const auto numbers = [&] {
        std::vector<double> list;
        for (; next != words.end(); ++next) {
            const std::optional<double> number = support::parse_number<double>(*next);
            if (!number) break;
            list.push_back(*number);
        }
        return list;
    };
    const auto take = [&](std::string_view title) {
        const bool there = next != words.end() && *next == title;
        next += there ? 1 : 0;
        return there;
    };
    std::vector<double> inequalities = numbers();
    const std::vector<double> band = take("equalities") ? numbers() : std::vector{equality_tolerance};
    support::require(!band.empty(), "the equalities have no tolerance");
    outcome read = value;
    if (take("residuals")) read = residuals(numbers());
    if (take("objectives")) read = objectives(numbers());
    std::map<std::string, double> extras;
    for (; words.end() - next >= 3 && extras.size() < max_extras && take("extra"); next += 2)
        extras[read_text_cell(*next)] = read_number_cell<double>(next[1]);
    if (next != words.end()) support::refuse("'", next->substr(0, 40), "' is not a number");
    if (!extras.empty()) read.edit_parts().extras = std::move(extras);
    return constrained(std::move(read), std::move(inequalities), std::span(band).subspan(1), band.front());
}

} // namespace starling::asyncopt::detail
