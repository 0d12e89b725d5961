#include "formats/outputs.hpp"

#include "formats/text.hpp"

#include <asyncopt/journal_file.hpp>
#include <starling/support/require.hpp>

#include <filesystem>
#include <iostream>

#include <unistd.h>

namespace starling::cli {

void check_outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs) {
    namespace fs = std::filesystem;
    std::vector<std::string> taken = inputs;
    std::erase(taken, "");
    for (const std::string& path : outputs) {
        support::require(path != "-", "'-' is no file; leave the flag out to print, or name ./-");
        if (path.empty() || fs::is_other(path)) continue;
        for (const std::string& other : taken) {
            support::require(fs::weakly_canonical(fs::absolute(path)) != fs::weakly_canonical(fs::absolute(other)),
                             path, " is named twice, and would be overwritten; give each output a file of its own");
        }
        support::require(!asyncopt::is_journal(path), path,
                         " is the journal of a run, and would be overwritten; name another file");
        taken.push_back(path);
        const support::output_file trial(path);
    }
}

bool wants_npy(const std::string& path) {
    const std::string extension = extension_of(path);
    support::require(extension == ".npy" || extension == ".csv" || extension == ".txt" || extension.empty(), path,
                     ": that format cannot be written; name a .npy or .csv file");
    return extension == ".npy";
}

bool prints_to_terminal(const std::string& path) {
    return path.empty() && isatty(STDOUT_FILENO) != 0;
}

void require_disk_space(const std::string& path, double bytes, std::string_view what) {
    namespace fs = std::filesystem;
    if (path.empty() || fs::is_other(path)) return;
    const auto room = static_cast<double>(fs::space(fs::absolute(path).parent_path()).available);
    const auto gigabytes = [](double size) { return support::to_text(size / 1e9, std::chars_format::fixed, 1); };
    support::require(bytes <= room, path, ": ", what, " would take at least ", gigabytes(bytes),
                     " GB, but the disk has ", gigabytes(room), " GB free; use a smaller radius, or --count");
}

void output_buffer::flush() {
    if (file_ != nullptr) {
        file_->write(text_);
    } else if (!(std::cout << text_ << std::flush)) {
        throw file_error("standard output cannot be written");
    }
    text_.clear();
}

void outputs::text(const std::string& path, std::string_view heading, std::size_t count,
                   const std::function<void(std::size_t, std::string&)>& append) {
    output_buffer out = buffer(path);
    support::progress_count progress(progress_ && !prints_to_terminal(path), "writing", count);
    out.text() = heading;
    for (std::size_t i = 0; i < count; ++i, progress.add(1)) append(i, out.text());
    out.flush();
}

void outputs::commit() {
    for (support::output_file& file : files_) file.flush();
    for (support::output_file& file : files_) file.commit();
    for (const std::string& path : outdated_) std::filesystem::remove(path);
}

} // namespace starling::cli
