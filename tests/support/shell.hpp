#pragma once

#include <tests/support/test.hpp>

#include <cstdlib>
#include <map>
#include <string>

#include <sys/wait.h>

namespace support {

using files = std::map<std::string, std::string>;

/// A shell script that has been run in a folder with just these files, and with `starling` on its path.
struct shell {
    scratch_folder folder;
    int status;
    std::string out;
    std::string err;

    explicit shell(const std::string& script, const files& given = {}) {
        for (const auto& [name, bytes] : given) static_cast<void>(folder.file(name, bytes));
        const auto file = folder.file("script", "PATH='" STARLING_PROGRAMS "':$PATH\n" + script + "\n");
        const std::string command = "cd '" + folder.path.string() + "' && sh '" + file.string() + "' >out 2>err";
        const int ending = std::system(command.c_str()); // NOLINT(cert-env33-c,concurrency-mt-unsafe)
        status = WEXITSTATUS(ending);
        out = folder.read("out");
        err = folder.read("err");
        UNSCOPED_INFO(script << '\n' << out << err);
    }

    /// Whether it ended with this status and message, and printed no result.
    [[nodiscard]] bool refused(int expected, const std::string& message) const {
        return has(err, message) && status == expected && out.empty();
    }
};

} // namespace support
