#include "process/job_folder.hpp"

#include "process/child.hpp"

#include <starling/support/text.hpp>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <system_error>

namespace starling::cli {

namespace fs = std::filesystem;

namespace {

std::unique_lock<std::shared_mutex> lock_if_executable(fs::perms mode) {
    if ((mode & fs::perms::owner_exec) == fs::perms::none) return {};
    return hold_back_children();
}

} // namespace

job_folder::job_folder(std::uint64_t job, int depth) {
    const fs::path here = fs::current_path();
    std::string name = here / support::concat("starling-job-", job, "-XXXXXX");
    if (mkdtemp(name.data()) == nullptr)
        throw std::system_error(errno, std::generic_category(), "cannot make a folder in " + here.string());
    top_ = place_ = name;
    if (depth == 0) return;
    fs::path above = here;
    for (int level = 0; level < depth; ++level) above = above.parent_path();
    place_ /= here.lexically_relative(above);
    std::error_code reported_on_use;
    fs::create_directories(place_, reported_on_use);
}

job_folder::~job_folder() {
    std::error_code ignored;
    if (!kept_) fs::remove_all(top_, ignored);
}

bool job_folder::can_hold(const fs::path& name) const {
    const std::string inside = (place_ / name / "").lexically_normal();
    return name.is_relative() && inside.starts_with((top_ / "").string()) &&
           !(place_ / "").string().starts_with(inside);
}

fs::path job_folder::vacancy(const fs::path& name) const {
    fs::path path = (place_ / name).lexically_normal();
    if (exists(symlink_status(path))) return {};
    create_directories(path.parent_path());
    return path;
}

void job_folder::write(const fs::path& name, std::string_view bytes, fs::perms mode) const {
    const fs::path path = vacancy(name);
    if (path.empty()) return;
    const auto lock = lock_if_executable(mode);
    std::ofstream out(path, std::ios::binary);
    out << bytes;
    out.close();
    if (!out) throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
    permissions(path, mode);
}

void job_folder::copy(const fs::path& name) const {
    const fs::path path = vacancy(name);
    if (path.empty()) return;
    const auto lock = lock_if_executable(fs::status(name).permissions());
    copy_file(name, path);
    last_write_time(path, last_write_time(name)); // for make
}

void job_folder::link(const fs::path& name) const {
    if (const fs::path path = vacancy(name); !path.empty()) create_symlink(absolute(name), path);
}

void job_folder::make_folder(const fs::path& name) const {
    create_directories((place_ / name).lexically_normal());
}

} // namespace starling::cli
