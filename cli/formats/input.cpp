#include "formats/input.hpp"

#include "formats/input_buffer.hpp"
#include "formats/unpack.hpp"

#include <starling/support/require.hpp>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <set>
#include <system_error>

#include <sys/stat.h>

namespace starling::cli {
namespace {

[[noreturn]] void fail_to_read(const std::string& name) {
    throw file_error(name + ": " + std::generic_category().message(errno));
}

/// A second reading would find nothing, or wait for ever for another writer.
void claim_stream(const std::string& name, const struct stat& status) {
    static std::set<std::pair<dev_t, ino_t>> claimed;
    support::require(claimed.emplace(status.st_dev, status.st_ino).second, name,
                     " is named twice, but can be read only once; save it to a file, and name that");
}

support::mapped_file read_stream(const std::string& name, std::FILE* stream) {
    const std::size_t limit = input_memory_limit();
    const auto file =
        read_to_end(name, limit, [&](std::span<char> to) { return std::fread(to.data(), 1, to.size(), stream); });
    if (std::ferror(stream) != 0) fail_to_read(name);
    if (!file) {
        throw file_error(support::concat(name, ": there are over ", limit / 1'000'000, " MB, half of the memory that ",
                                         "this process may have; save them to a file, and name that"));
    }
    return *file;
}

support::mapped_file open_as_it_is(const std::string& name) {
    struct stat status{};
    if (name == "-" || name == "/dev/stdin" || name == "/dev/fd/0") {
        const std::string shown_name = "standard input";
        if (fstat(STDIN_FILENO, &status) != 0) fail_to_read(shown_name);
        claim_stream(shown_name, status);
        return read_stream(shown_name, stdin);
    }
    if (stat(name.c_str(), &status) != 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))
        return support::mapped_file(name);
    claim_stream(name, status);
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(name.c_str(), "rb"), std::fclose);
    if (!stream) fail_to_read(name);
    return read_stream(name, stream.get());
}

} // namespace

support::mapped_file open_input(const std::string& name) {
    return unpacked(open_as_it_is(name));
}

} // namespace starling::cli
