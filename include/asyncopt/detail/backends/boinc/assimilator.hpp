#pragma once

#include <asyncopt/detail/backends/boinc/project_config.hpp>
#include <starling/error.hpp>
#include <starling/support/notes.hpp>
#include <starling/support/small_file.hpp>
#include <starling/support/text.hpp>

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <string>
#include <string_view>

namespace starling::asyncopt::detail::boinc {

/// What `script_assimilator` runs, from a folder beside `bin`. It files the output under the host that the database
/// names: the output itself could claim to be anyone's.
///
/// The daemon ends if the script fails, and meets the same unit at each restart. So a bad unit is filed as such, and
/// trouble on the server is waited out. The script fails only where the unit must stay with the server.
inline constexpr std::string_view assimilator_script = R"script(#!/bin/sh
# Passes finished work units to Starling's work generator, which writes this file anew at each start.
home=../starling/@APP@
output=
if [ "${1-}" != --error ]; then
    id=${1-} output=${2-}
elif [ $# -eq 3 ]; then
    id=$3 # server 1.4: --error MASK ID
else
    id=${4-} # later ones: --error MASK NAME ID BATCH
fi
case $id in '' | *[!0-9]*)
    echo "$0: no work unit's number in '$*'; in config.xml, give --script @APP@_assimilate and no further words" >&2
    exit 1
    ;;
esac

file_unit() {
    row=$(mysql --defaults-file=$home/database.cnf --connect-timeout=10 -N -B -e "select w.name, r.hostid
        from workunit w left join result r on r.id = w.canonical_resultid where w.id = $id") || return
    name=${row%%[[:space:]]*} host=${row##*[[:space:]]}
    case $name in '' | *[!A-Za-z0-9_]*) return 0 ;; esac # not one of Starling's
    mkdir -p $home/inbox || return
    if [ "$1" = --error ]; then
        touch "$home/inbox/$name.lost"
    elif [ -f "$output" ] && [ -r "$output" ]; then
        cp "$output" "$home/inbox/.$name" && mv "$home/inbox/.$name" "$home/inbox/$name.$host"
    else
        touch "$home/inbox/$name.missing"
    fi
}

until file_unit "$1"; do
    if [ -e ../stop_daemons ]; then exit 1; fi
    echo "$0: cannot file work unit $id; trying again" >&2
    sleep 2
done
)script";

/// Another text in the script's place is kept beside it.
inline void install_assimilator(const std::filesystem::path& project, const std::string& app) {
    namespace fs = std::filesystem;
    const fs::path path = project / "bin" / (app + "_assimilate");
    const std::string text = boost::replace_all_copy(std::string(assimilator_script), "@APP@", app);
    if (fs::exists(path) && (fs::file_size(path) != text.size() || support::read_file(path, text.size()) != text)) {
        const fs::path kept = path.string() + ".old";
        fs::copy_file(path, kept, fs::copy_options::overwrite_existing);
        support::note("replaced ", path.string(), "; its former text is in ", kept.filename().string());
    }
    support::write_file(path, text);
    fs::permissions(path, fs::perms::owner_exec | fs::perms::group_exec, fs::perm_options::add);
}

/// Throws starling::error if the daemon names words for the script. Only its default ones, the unit's number and the
/// files, reach the script on every release of the server.
inline void check_assimilator_daemon(const project_config& config, const std::string& app) {
    using support::concat;
    const std::string script = app + "_assimilate";
    const std::string wanted = concat("<cmd>script_assimilator --app ", app, " --script ", script, "</cmd>");
    bool found = false;
    for (const std::string& command : config.daemons()) {
        const auto words = support::words(command, " \t\r\n\"'");
        const auto at = std::ranges::find(words, script);
        if (at == words.end()) continue;
        found = true;
        if (std::next(at) != words.end() && !std::next(at)->starts_with('-'))
            throw error(concat("config.xml: BOINC does not pass on the words after ", script, " in '", command,
                               "'; change that daemon to ", wanted, ", and restart the project"));
    }
    if (!found) support::note("no results will arrive until config.xml has a daemon with ", wanted);
}

} // namespace starling::asyncopt::detail::boinc
