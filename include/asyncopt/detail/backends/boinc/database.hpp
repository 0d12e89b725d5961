#pragma once

#include <asyncopt/detail/backends/boinc/command.hpp>
#include <asyncopt/detail/backends/boinc/project_config.hpp>
#include <starling/support/small_file.hpp>

#include <boost/algorithm/string/replace.hpp>

#include <array>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

#include <unistd.h>

namespace starling::asyncopt::detail::boinc {

/// The project's login as an option file of `mysql`. As in BOINC's own programs, this machine's name means the local
/// socket.
inline std::string database_options(const project_config& config) {
    const std::string server = config.setting("db_host");
    const std::size_t colon = server.find(':');
    std::array<char, 256> own_name{};
    gethostname(own_name.data(), own_name.size() - 1);

    std::string text = "[mysql]\n";
    const auto add = [&](const char* key, std::string value) {
        boost::replace_all(value, "\\", "\\\\");
        boost::replace_all(value, "\"", "\\\"");
        boost::replace_all(value, "\n", "\\n");
        if (!value.empty()) text += concat(key, "=\"", value, "\"\n");
    };
    add("host", server == own_name.data() ? "localhost" : server.substr(0, colon));
    add("port", colon == std::string::npos ? "" : server.substr(colon + 1));
    add("user", config.setting("db_user"));
    add("password", config.setting("db_passwd"));
    add("database", config.setting("db_name"));
    return text;
}

/// Writes `database.cnf` in `state_folder`, for the assimilator, and tries it. Gives the failure, if any.
inline std::optional<std::string> connect_database(const project_config& config,
                                                   const std::filesystem::path& state_folder) {
    support::write_file(state_folder / "database.cnf", database_options(config), true);
    return run_command(state_folder, "mysql --defaults-file=database.cnf --connect-timeout=10 -e 'select 1'");
}

} // namespace starling::asyncopt::detail::boinc
