#pragma once

#include <starling/detail/small_file.hpp>
#include <starling/detail/text.hpp>
#include <starling/error.hpp>

#include <boost/algorithm/string/replace.hpp>

#include <array>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
namespace starling::asyncopt::detail::boinc {

using starling::detail::concat;

/// A word as the shell reads it back, whatever is in it.
inline std::string shell_word(const std::string& word) {
    return concat("'", boost::replace_all_copy(word, "'", "'\\''"), "'");
}

/// Runs a command in a folder. Throws starling::error with its output if it fails.
inline void run_command(const std::filesystem::path& folder, const std::string& command) {
    // NOLINTNEXTLINE(cert-env33-c): every word is quoted
    std::FILE* const pipe = popen(concat("exec 2>&1; cd ", shell_word(folder.string()), " && ", command).c_str(), "r");
    if (pipe == nullptr) throw error(concat("asyncopt::boinc_project: cannot run ", command));
    std::string output;
    for (std::array<char, 4096> line{}; std::fgets(line.data(), line.size(), pipe) != nullptr;) output += line.data();
    if (pclose(pipe) != 0)
        throw error(concat("asyncopt::boinc_project: this failed: ", command, "\n", output.substr(0, 2000)));
}

/// What `script_assimilator` runs, from a folder beside `bin`, with the tokens "wu_name result_id files". It files the
/// output under the host that the database names: the output itself could claim to be anyone's.
inline constexpr std::string_view assimilator_script = R"script(#!/bin/sh
# Passes finished work units to Starling's work generator.
set -eu
inbox=../starling/@APP@/inbox
if [ "$1" = --error ]; then
    : >"$inbox/$3.lost"
    exit
fi
setting() { sed -n "s|.*<$1>\(.*\)</$1>.*|\1|p" ../config.xml; }
server=$(setting db_host)
port=${server#"${server%%:*}"}
user=$(setting db_user)
host=$(MYSQL_PWD=$(setting db_passwd) mysql -N -B ${server:+-h "${server%%:*}"} ${port:+-P "${port#:}"} \
    ${user:+-u "$user"} -e "select hostid from result where id = $(($2))" "$(setting db_name)")
cp "$3" "$inbox/.$1"
mv "$inbox/.$1" "$inbox/$1.$((host))"
)script";

inline constexpr std::string_view input_template = R"(<input_template>
    <file_info>
        <number>0</number>
    </file_info>
    <workunit>
        <file_ref>
            <file_number>0</file_number>
            <open_name>in</open_name>
        </file_ref>
    </workunit>
</input_template>
)";

inline constexpr std::string_view output_template = R"(<output_template>
    <file_info>
        <name><OUTFILE_0/></name>
        <generated_locally/>
        <upload_when_present/>
        <max_nbytes>16777216</max_nbytes>
        <url><UPLOAD_URL/></url>
    </file_info>
    <result>
        <file_ref>
            <file_name><OUTFILE_0/></file_name>
            <open_name>out</open_name>
        </file_ref>
    </result>
</output_template>
)";

/// Writes an application's templates and assimilator, but leaves those that are there.
inline void install(const std::filesystem::path& project, const std::string& app) {
    namespace fs = std::filesystem;
    const auto add = [](const fs::path& path, std::string_view text, fs::perms more) {
        if (fs::exists(path)) return;
        starling::detail::write_file(path, text);
        fs::permissions(path, more, fs::perm_options::add);
    };
    add(project / "templates" / (app + "_in"), input_template, fs::perms::none);
    add(project / "templates" / (app + "_out"), output_template, fs::perms::none);
    add(project / "bin" / (app + "_assimilate"), boost::replace_all_copy(std::string(assimilator_script), "@APP@", app),
        fs::perms::owner_exec | fs::perms::group_exec);
}

} // namespace starling::asyncopt::detail::boinc
