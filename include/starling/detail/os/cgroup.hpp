#pragma once

#include <starling/support/text.hpp>

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

// What Linux's control groups allow this process, which is how containers and batch systems limit it.
namespace starling::detail {

inline constexpr double unlimited = std::numeric_limits<double>::infinity();

struct cgroup_limits {
    double cores = unlimited; ///< processor time per unit of time, which may be a fraction
    double bytes = unlimited;
};

namespace cgroup {

/// None if the file cannot be read.
inline std::vector<std::string> lines_of(const std::string& file) {
    std::vector<std::string> lines;
    std::ifstream in(file);
    for (std::string line; std::getline(in, line);) lines.push_back(line);
    return lines;
}

/// No limit is written "max" in version 2, and -1 in version 1.
inline double limit_from(std::string_view word) {
    const double number = support::parse_number<double>(word).value_or(0);
    return number > 0 ? number : unlimited;
}

/// A word of the first line of `file` that starts with `key`.
inline double limit_in(const std::string& file, std::size_t word = 0, std::string_view key = "") {
    for (const std::string& line : lines_of(file)) {
        if (const auto fields = support::words(line); line.starts_with(key) && word < fields.size())
            return limit_from(fields[word]);
    }
    return unlimited;
}

/// Lowers `limits` to those of one group. Each version has its own file names.
inline void apply_group(const std::string& folder, cgroup_limits& limits) {
    const auto share = [&](double quota, double period) {
        if (period < unlimited) limits.cores = std::min(limits.cores, quota / period);
    };
    share(limit_in(folder + "/cpu.max"), limit_in(folder + "/cpu.max", 1));
    share(limit_in(folder + "/cpu.cfs_quota_us"), limit_in(folder + "/cpu.cfs_period_us"));
    limits.bytes =
        std::min({limits.bytes, limit_in(folder + "/memory.max"), limit_in(folder + "/memory.limit_in_bytes"),
                  limit_in(folder + "/memory.stat", 1, "hierarchical_memory_limit ")}); // of groups above the mount
}

/// A path of mountinfo, where a blank is \040 and a backslash \134.
inline std::string unescaped(std::string_view field) {
    std::string path;
    for (std::size_t i = 0; i < field.size(); ++i) {
        const bool octal = field[i] == '\\' && i + 3 < field.size();
        path +=
            octal ? static_cast<char>((field[i + 1] & 7) * 64 + (field[i + 2] & 7) * 8 + (field[i + 3] & 7)) : field[i];
        if (octal) i += 3;
    }
    return path;
}

/// Applies `group` and those above it, as far as this line of mountinfo shows them. Its fields are
/// ID PARENT DEVICE ROOT MOUNT-POINT OPTIONS [TAG...] - TYPE SOURCE SUPER-OPTIONS.
inline void apply_mounted(const std::string& root, std::string_view mount, std::string_view controllers,
                          std::string group, cgroup_limits& limits) {
    const std::vector<std::string_view> fields = support::words(mount);
    if (fields.size() < 10 || fields.end()[-3] != (controllers.empty() ? "cgroup2" : "cgroup")) return;
    if (!controllers.empty() &&
        support::concat(",", fields.back(), ",").find(support::concat(",", controllers, ",")) == std::string::npos)
        return;
    const std::string top = fields[3] == "/" ? "" : unescaped(fields[3]);
    if (!(group + "/").starts_with(top + "/")) return;
    group.erase(0, top.size());
    if (group.starts_with("/..")) return; // outside this namespace, so the mount's limits are not ours
    for (;; group.erase(group.rfind('/'))) {
        apply_group(support::concat(root, unescaped(fields[4]), group), limits);
        if (group.empty()) return;
    }
}

} // namespace cgroup

/// The lowest limits of this process's groups and of those above them, in the file system that starts at `root`.
inline cgroup_limits read_cgroup_limits(const std::string& root) {
    cgroup_limits limits;
    const std::vector<std::string> mounts = cgroup::lines_of(root + "/proc/self/mountinfo");
    for (const std::string& line : cgroup::lines_of(root + "/proc/self/cgroup")) { // ID:CONTROLLERS:PATH
        const std::size_t begin = line.find(':') + 1;
        const std::size_t end = line.find(':', begin);
        if (end == std::string::npos) continue;
        for (const std::string& mount : mounts)
            cgroup::apply_mounted(root, mount, line.substr(begin, end - begin), line.substr(end + 1), limits);
    }
    return limits;
}

/// As they were at the first call.
inline const cgroup_limits& own_cgroup_limits() {
    static const cgroup_limits limits = read_cgroup_limits("");
    return limits;
}

} // namespace starling::detail
