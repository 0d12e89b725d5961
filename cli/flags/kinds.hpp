#pragma once

#include "commands/choice.hpp"
#include "formats/number.hpp"

#include <CLI/CLI.hpp>

#include <concepts>
#include <string>
#include <vector>

namespace starling::cli {

/// Adds an option for a whole or real number. CLI11's own conversion would read 010 as 8, and -1 as 2^64 - 1.
template <class Number, class Field>
CLI::Option* add_number(CLI::App& app, const std::string& name, Field& field, const std::string& help) {
    const auto store = [&field, name](const std::string& text) { field = Field(read_number<Number>(name, text)); };
    return app.add_option_function<std::string>(name, store, help)->type_name(std::integral<Number> ? "N" : "X");
}

inline CLI::Option* add_file(CLI::App& app, const std::string& name, std::string& path, const std::string& help) {
    const auto named = [](const std::string& text) { return text.empty() ? "the file's name is empty" : ""; };
    return app.add_option(name, path, help)->type_name("FILE")->check(named);
}

/// An option that takes one word each time that it is given.
inline CLI::Option* add_repeated(CLI::App& app, const std::string& name, std::vector<std::string>& items,
                                 const std::string& help) {
    return app.add_option(name, items, help)->allow_extra_args(false);
}

inline CLI::Option* add_list(CLI::App& app, const std::string& name, std::vector<std::string>& items,
                             const std::string& help) {
    return add_repeated(app, name, items, help)->delimiter(',');
}

inline void add_header_flags(CLI::App& app, bool& header, bool& no_header) {
    auto* const names = app.add_flag("--header", header, "A table's first row holds names, even if some are numbers");
    app.add_flag("--no-header", no_header, "It is a point, even if it looks like names")->excludes(names);
}

inline CLI::Option* add_choice(CLI::App& app, const std::string& name, std::string& choice,
                               const std::vector<std::string>& choices, const std::string& help) {
    const auto store = [&choice, name, choices](const std::string& text) {
        choice = choices[choose(choices, name, text)];
    };
    return app.add_option_function<std::string>(name, store, help)->type_name(boost::join(choices, "|"));
}

} // namespace starling::cli
