#pragma once

#include <starling/support/require.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::asyncopt {

/// One of the things that a choice can be.
struct option {
    std::string text;
    double value = 0; ///< in a point: the number itself if all the choice's options are numbers, or else its position
};

/// Names or numbers as an argument: a list in braces, or any range.
struct option_list {
    std::vector<std::string> texts;

    // NOLINTBEGIN(*-explicit-*): converting is its job
    option_list(std::initializer_list<std::string_view> names) : texts(names.begin(), names.end()) {}
    option_list(std::initializer_list<double> numbers) : option_list(std::vector(numbers)) {}

    template <std::ranges::input_range Options>
        requires support::text_part<std::ranges::range_value_t<Options>>
    option_list(const Options& options) {
        for (const auto& one : options) texts.push_back(support::to_text(one));
    }
    // NOLINTEND(*-explicit-*)
};

/// A parameter counts only while the choice of this name is one of these options.
struct condition {
    std::string choice;
    std::vector<std::string> options;
};

/// One named axis of a box. Both bounds are included; equal bounds fix the parameter. A search with an infinite bound
/// needs a start.
struct parameter {
    std::string name{};
    double lower = 0;
    double upper = 0;
    bool log_scale = false; ///< search the logarithm, so that every decade gets the same attention
    bool whole = false;     ///< take whole numbers only
    /// Take only values with this many digits after the point, for a model that is given no more.
    std::optional<int> decimals{};
    std::optional<int> significant_digits{}; ///< likewise. A parameter has at most one of these and `whole`
    double step = 0;                         ///< above 0: take only `lower` and its sums with multiples of this
    std::vector<option> options{};           ///< of a choice
    std::optional<asyncopt::condition> condition{};

    static parameter real(std::string name, double lower, double upper) { return {std::move(name), lower, upper}; }

    static parameter logarithmic(std::string name, double lower, double upper) {
        return {.name = std::move(name), .lower = lower, .upper = upper, .log_scale = true};
    }

    static parameter integer(std::string name, double lower, double upper) {
        return {.name = std::move(name), .lower = lower, .upper = upper, .whole = true};
    }

    static parameter stepped(std::string name, double lower, double upper, double step) {
        support::require(step > 0, "asyncopt::box: step[", name, "] = ", step, " must be above 0");
        return {.name = std::move(name), .lower = lower, .upper = upper, .step = step};
    }

    static parameter fixed(std::string name, double value) { return {std::move(name), value, value}; }

    /// One of some names or numbers, which have no order. Throws argument_error if there are none.
    static parameter choice(std::string name, const option_list& options) {
        support::require(!options.texts.empty(), "asyncopt::box: the choice [", name, "] has no options; give some");
        parameter made{std::move(name)};
        const bool numbers = std::ranges::all_of(options.texts, [](std::string_view text) {
            return std::abs(support::parse_number<double>(text).value_or(NAN)) <= 1e300;
        });
        for (const std::string& text : options.texts) {
            const auto position = static_cast<double>(made.options.size());
            const double value = numbers ? support::parse_number<double>(text).value_or(0) + 0.0 : position;
            made.lower = position == 0 ? value : std::min(made.lower, value);
            made.upper = position == 0 ? value : std::max(made.upper, value);
            made.options.push_back({text, value});
        }
        return made;
    }

    /// The same parameter, which counts only while that choice is one of these options.
    [[nodiscard]] parameter when(std::string choice, option_list among) const {
        parameter conditional = *this;
        conditional.condition = {std::move(choice), std::move(among.texts)};
        return conditional;
    }

    [[nodiscard]] bool is_choice() const { return !options.empty(); }

    /// Whether it is a choice whose values are only positions.
    [[nodiscard]] bool has_names() const {
        return std::ranges::any_of(
            options, [](const option& one) { return support::parse_number<double>(one.text) != one.value; });
    }

    /// The option that has this value; null if none has.
    [[nodiscard]] const option* option_at(double value) const {
        const auto found = std::ranges::find(options, value, &option::value);
        return found != options.end() ? &*found : nullptr;
    }

    /// The option that is written so, or is the same number; null if none is.
    [[nodiscard]] const option* option_named(std::string_view text) const {
        auto found = std::ranges::find(options, text, &option::text);
        if (const auto number = support::parse_number<double>(text); number && found == options.end()) {
            found = std::ranges::find_if(
                options, [&](const option& one) { return support::parse_number<double>(one.text) == number; });
        }
        return found != options.end() ? &*found : nullptr;
    }

    /// A value as people write it: an option's text, an integer in plain digits, or the shortest that reads back.
    [[nodiscard]] std::string text_of(double value) const {
        if (const option* const chosen = option_at(value)) return chosen->text;
        // The shortest form of 100000 is 1e+05, which a program that expects an integer would not read.
        const bool integer = (whole || decimals == 0 || step > 0 || lower == upper) && value == std::round(value) &&
                             std::abs(value) <= 1e15;
        return integer ? support::to_text(value, std::chars_format::fixed) : support::to_text(value);
    }
};

} // namespace starling::asyncopt
