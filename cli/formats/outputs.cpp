#include "formats/outputs.hpp"

#include "formats/text.hpp"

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

void outputs::text(const std::string& path, std::string_view heading, std::size_t count,
                   const std::function<void(std::size_t, std::string&)>& append) {
    support::output_file* const file = path.empty() ? nullptr : &open(path);
    support::progress_count progress(progress_ && (file != nullptr || isatty(STDOUT_FILENO) == 0), "writing", count);
    std::string text(heading);
    const auto flush = [&] {
        if (file != nullptr) {
            file->write(text);
        } else if (!(std::cout << text << std::flush)) {
            throw file_error("standard output cannot be written");
        }
        text.clear();
    };
    for (std::size_t i = 0; i < count; ++i, progress.add(1)) {
        append(i, text);
        if (text.size() > 65'536) flush();
    }
    flush();
}

void outputs::commit() {
    for (support::output_file& file : files_) file.flush();
    for (support::output_file& file : files_) file.commit();
    for (const std::string& path : outdated_) std::filesystem::remove(path);
}

} // namespace starling::cli
