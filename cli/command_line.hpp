#pragma once

#include "exit_status.hpp"

#include <starling/error.hpp>
#include <starling/support/text.hpp>
#include <starling/version.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <functional>
#include <iostream>
#include <map>
#include <new>
#include <span>
#include <string>
#include <string_view>

namespace starling::cli {

/// What to do for each subcommand, once its flags are parsed.
using command_table = std::map<const CLI::App*, std::function<exit_status()>>;

/// The parser to which a program adds its subcommands.
class command_line : public CLI::App {
public:
    command_line()
        : App("Starling: black-box optimisation, nearest neighbours and classification from few labels", "starling") {
        set_version_flag("--version", "starling " + std::string(starling::version));
        require_subcommand(0, 1);
        allow_extras(); // CLI11 would list them backwards
    }

    /// Parses `arguments` and runs the command that they name. `advice` is for a word that is not expected.
    exit_status run(std::span<char*> arguments, const command_table& commands, std::string_view advice = "") {
        try {
            parse(static_cast<int>(arguments.size()), arguments.data());
        } catch (const CLI::Success& asked) {
            return static_cast<exit_status>(exit(asked));
        } catch (const CLI::ParseError& problem) {
            throw argument_error(support::concat(problem.what(), "; see --help"));
        }
        if (const auto rest = remaining(/*recurse=*/true); !rest.empty())
            throw argument_error(support::concat("'", rest.front(), "' is not expected; ", advice, "see --help"));
        for (const CLI::App* const chosen : get_subcommands()) {
            try {
                return commands.at(chosen)();
            } catch (const argument_error& problem) {
                throw argument_error(in_flags(problem, *chosen));
            }
        }
        std::cerr << help();
        return exit_status::wrong_usage;
    }

private:
    /// The library's "asyncopt::minimize: max_evaluations = 0; ..." becomes "--max-evaluations = 0; ...".
    static std::string in_flags(const argument_error& problem, const CLI::App& command) {
        std::string flag = support::concat(problem.setting().size() == 1 ? "-" : "--", problem.setting());
        std::ranges::replace(flag, '_', '-');
        const bool is_flag = !problem.setting().empty() && command.get_option_no_throw(flag) != nullptr;
        return is_flag ? support::concat(flag, problem.complaint()) : problem.what();
    }
};

/// A message of the library's without its opening, such as "asyncopt::minimize: ".
inline std::string_view without_call(std::string_view message) {
    const std::size_t blank = message.find(' ');
    const bool names_call =
        message.starts_with("asyncopt::") || message.starts_with("knn::") || message.starts_with("graphml::");
    return names_call && blank != std::string_view::npos && message[blank - 1] == ':' ? message.substr(blank + 1)
                                                                                      : message;
}

/// The body of `main`: calls `run`, and turns what it throws into a message and an exit status.
inline int run_reporting_errors(exit_status (&run)(std::span<char*>), int argc, char** argv) {
    try {
        return static_cast<int>(run({argv, static_cast<std::size_t>(argc)}));
    } catch (const argument_error& problem) {
        std::cerr << "starling: " << without_call(problem.what()) << '\n';
        return static_cast<int>(exit_status::wrong_usage);
    } catch (const std::bad_alloc&) {
        std::cerr << "starling: out of memory; work in smaller batches, or allow the process more\n";
        return static_cast<int>(exit_status::failed);
    } catch (const std::exception& problem) {
        std::cerr << "starling: " << without_call(problem.what()) << '\n';
        return static_cast<int>(exit_status::failed);
    }
}

} // namespace starling::cli
