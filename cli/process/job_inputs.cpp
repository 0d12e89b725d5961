#include "process/job_inputs.hpp"

#include "formats/command_words.hpp"
#include "formats/text.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <set>
#include <string_view>
#include <system_error>

namespace starling::cli {

namespace fs = std::filesystem;

namespace {

/// Any word may be asked about, also one that is too long for a name.
fs::file_status status_of(const fs::path& path) {
    std::error_code absent;
    return fs::status(path, absent);
}

bool file_starts_with(const fs::path& file, std::string_view magic) {
    std::string start(magic.size(), '\0');
    std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
    return start == magic;
}

bool is_executable(const fs::path& file) {
    const fs::file_status status = status_of(file);
    return is_regular_file(status) && (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
}

bool is_script(const fs::path& file) {
    constexpr std::array<std::string_view, 12> extensions{".py", ".sh", ".bash", ".r",   ".jl",  ".m",
                                                          ".pl", ".rb", ".js",   ".lua", ".tcl", ".awk"};
    return (std::ranges::count(extensions, extension_of(file)) > 0 && is_regular_file(status_of(file))) ||
           (is_executable(file) && file_starts_with(file, "#!"));
}

void supply_file(const job_folder& folder, const fs::path& name, const std::set<fs::path>& outputs) {
    if (!folder.can_hold(name) || outputs.contains(name.lexically_normal())) return;
    const fs::file_status status = status_of(name);
    if (is_directory(status)) folder.make_folder(name);
    if (is_regular_file(status)) is_compiled(name) ? folder.link(name) : folder.copy(name);
}

void supply_tree(const job_folder& folder, const fs::path& name, const std::set<fs::path>& outputs) {
    supply_file(folder, name, outputs);
    if (!folder.can_hold(name) || !is_directory(status_of(name))) return;
    for (const auto& entry : fs::recursive_directory_iterator(name, fs::directory_options::follow_directory_symlink))
        supply_file(folder, entry.path(), outputs);
}

} // namespace

bool is_compiled(const fs::path& file) {
    const bool library = file.filename().string().find(".so") != std::string::npos && is_regular_file(status_of(file));
    return (library || is_executable(file)) && file_starts_with(file, "\177ELF");
}

int levels_up(const fs::path& path) {
    const fs::path normal = path.lexically_normal();
    return static_cast<int>(std::count(normal.begin(), normal.end(), ".."));
}

job_inputs::job_inputs(const std::vector<std::string>& arguments) {
    std::set<fs::path> folders{"."};
    for (const std::string& argument : arguments) {
        for (const command_word& word : command_words(argument)) {
            const fs::path name = word.text;
            depth_ = std::max(depth_, levels_up(name));
            if (name.is_relative() && is_script(name)) folders.insert(("." / name).parent_path().lexically_normal());
        }
    }
    for (const fs::path& folder : folders) add_code_in(folder);
}

void job_inputs::add_code_in(const fs::path& folder) {
    for (const fs::path& name : fs::directory_iterator(folder)) {
        const bool package =
            is_regular_file(status_of(name / "__init__.py")) && !name.filename().string().starts_with("starling-job-");
        if (package || is_script(name) || is_compiled(name)) code_.push_back(name);
    }
}

void job_inputs::supply(const job_folder& folder, const std::vector<std::string>& arguments,
                        const fs::path& value_file) const {
    std::vector<command_word> words{{value_file.native(), /*output=*/true}};
    for (const std::string& argument : arguments) {
        for (const command_word& word : command_words(argument)) words.push_back(word);
    }
    std::set<fs::path> outputs;
    for (const command_word& word : words) {
        if (word.output && !is_script(word.text) && !is_compiled(word.text))
            outputs.insert(fs::path(word.text).lexically_normal());
    }
    if (!value_file.empty()) outputs.insert(value_file.lexically_normal());
    for (const command_word& word : words) {
        const fs::path name = word.text;
        if (!word.output || is_script(name) || is_compiled(name)) supply_tree(folder, name, outputs);
        if (folder.can_hold(name.parent_path()) && is_directory(status_of(name.parent_path())))
            folder.make_folder(name.parent_path());
    }
    for (const fs::path& name : code_) supply_tree(folder, name, outputs);
}

} // namespace starling::cli
