#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace starling::cli {

/// A new folder for one job, in the current one. It is removed with all that it holds, unless it is kept.
///
/// The names that its calls take are relative to `place()`, and a name that is there already is left as it is. They
/// throw std::exception.
class job_folder {
public:
    /// `place()` lies `depth` levels down, so that names with that many .. stay inside.
    job_folder(std::uint64_t job, int depth);

    job_folder(const job_folder&) = delete;
    job_folder(job_folder&&) = delete;
    job_folder& operator=(const job_folder&) = delete;
    job_folder& operator=(job_folder&&) = delete;
    ~job_folder();

    /// What stands for the current folder, as an absolute path.
    [[nodiscard]] const std::filesystem::path& place() const { return place_; }

    /// Whether a name leads to something inside, other than `place()` and the folders above it.
    [[nodiscard]] bool can_hold(const std::filesystem::path& name) const;

    void write(const std::filesystem::path& name, std::string_view bytes, std::filesystem::perms mode) const;

    /// Of the user's file of that name.
    void copy(const std::filesystem::path& name) const;
    void link(const std::filesystem::path& name) const;

    void make_folder(const std::filesystem::path& name) const;

    void keep() { kept_ = true; }

private:
    /// Makes the folders that lead to it. Empty if the name is taken.
    [[nodiscard]] std::filesystem::path vacancy(const std::filesystem::path& name) const;

    std::filesystem::path top_;
    std::filesystem::path place_;
    bool kept_ = false;
};

} // namespace starling::cli
