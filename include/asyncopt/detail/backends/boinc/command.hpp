#pragma once

#include <starling/error.hpp>
#include <starling/support/text.hpp>

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>

namespace starling::asyncopt::detail::boinc {

using support::concat;

/// Quotes a word for the shell, whatever is in it.
inline std::string shell_quoted(const std::string& word) {
    return concat("'", boost::replace_all_copy(word, "'", "'\\''"), "'");
}

/// Runs a command in a folder. If it fails, gives the command and the end of its output.
inline std::optional<std::string> run_command(const std::filesystem::path& folder, const std::string& command) {
    const std::string script = concat("exec 2>&1; cd ", shell_quoted(folder.string()), " && ", command);
    std::FILE* const pipe = popen(script.c_str(), "r"); // NOLINT(cert-env33-c): every word is quoted
    if (pipe == nullptr) throw error(concat("asyncopt::boinc_project: cannot run ", command));
    std::string output;
    for (std::array<char, 4096> line{}; std::fgets(line.data(), line.size(), pipe) != nullptr;) output += line.data();
    if (pclose(pipe) == 0) return std::nullopt;
    return concat(command, "\n", output.substr(output.size() - std::min<std::size_t>(output.size(), 2000)));
}

} // namespace starling::asyncopt::detail::boinc
