#include "process/value_file.hpp"

#include <starling/error.hpp>
#include <starling/support/descriptor.hpp>

#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace starling::cli {

namespace fs = std::filesystem;

value_file::value_file(fs::path path) : path_(std::move(path)) {
    if (!exists(symlink_status(path_))) return;
    if (exists(path_) && !is_regular_file(path_)) throw file_error(path_.string() + ": this is not a regular file");
    std::string name = path_.string() + ".before-XXXXXX";
    if (support::descriptor(mkstemp(name.data())).get() < 0)
        throw std::system_error(errno, std::generic_category(), "cannot set aside " + path_.string());
    fs::rename(path_, name);
    earlier_ = name;
}

value_file::~value_file() {
    std::error_code ignored;
    if (earlier_.empty()) {
        fs::remove(path_, ignored);
    } else {
        fs::rename(earlier_, path_, ignored);
    }
}

asyncopt::outcome read_value_file(const fs::path& path, value_reader& reader) {
    const std::string named = "\n  the file is " + path.string();
    if (!is_regular_file(path)) return asyncopt::failure("the program wrote no value file" + named);
    if (fs::is_empty(path)) return asyncopt::failure("the program left its value file empty" + named);
    std::ifstream in(path, std::ios::binary);
    for (std::string block(65'536, '\0'); in;) {
        in.read(block.data(), std::ssize(block));
        reader.add(std::string_view(block).substr(0, static_cast<std::size_t>(in.gcount())));
    }
    if (!in.eof()) return asyncopt::failure("the program's value file cannot be read" + named);
    const asyncopt::outcome result = reader.finish();
    return result.failed() ? asyncopt::failure(result.cause() + named) : result;
}

namespace {

/// The program may make the file's folder itself.
fs::path lock_name(const fs::path& path) {
    const fs::path folder = is_directory(path.parent_path()) ? path.parent_path() : "";
    return folder / ("." + path.filename().string() + ".starling-lock");
}

} // namespace

value_file_lock::value_file_lock(const fs::path& path)
    : path_(lock_name(path)), lock_(path_, support::file_lock::manner::try_once) {
    if (!lock_.held()) {
        throw file_error(path.string() + ": another run or worker takes its value from this file; start this one in "
                                         "another folder, or give each job its own with --template");
    }
}

value_file_lock::~value_file_lock() {
    std::error_code ignored;
    fs::remove(path_, ignored);
}

} // namespace starling::cli
