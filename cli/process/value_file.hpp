#pragma once

#include "formats/program_output.hpp"

#include <asyncopt/outcome.hpp>
#include <starling/support/file_lock.hpp>

#include <filesystem>

namespace starling::cli {

/// The file in which one job leaves its value. A file that has that name already is renamed NAME.before-XXXXXX for as
/// long as this lives, so it is neither read nor overwritten. The job's own file is removed in the end.
class value_file {
public:
    /// Throws std::exception.
    explicit value_file(std::filesystem::path path);

    value_file(const value_file&) = delete;
    value_file(value_file&&) = delete;
    value_file& operator=(const value_file&) = delete;
    value_file& operator=(value_file&&) = delete;
    ~value_file();

private:
    std::filesystem::path path_;
    std::filesystem::path earlier_;
};

/// A failure if the job has written no such file.
asyncopt::outcome read_value_file(const std::filesystem::path& path, value_reader& reader);

/// Keeps other runs and workers from using a value file of this name, by a hidden file beside it.
class value_file_lock {
public:
    /// Throws file_error if one does.
    explicit value_file_lock(const std::filesystem::path& path);

    value_file_lock(const value_file_lock&) = delete;
    value_file_lock(value_file_lock&&) = delete;
    value_file_lock& operator=(const value_file_lock&) = delete;
    value_file_lock& operator=(value_file_lock&&) = delete;
    ~value_file_lock();

private:
    std::filesystem::path path_;
    support::file_lock lock_;
};

} // namespace starling::cli
