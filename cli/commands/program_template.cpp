#include "commands/program_template.hpp"

#include "formats/command_words.hpp"
#include "formats/number_format.hpp"

#include <starling/support/require.hpp>
#include <starling/support/small_file.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <set>
#include <system_error>
#include <utility>

namespace starling::cli {

namespace fs = std::filesystem;

namespace {

fs::path name_in_job(const fs::path& source) {
    fs::path path = fs::absolute(source).lexically_normal();
    if (!path.has_filename()) path = path.parent_path();
    fs::path below = path.lexically_relative(fs::current_path());
    support::require(below != "." && below.filename() != "..", "--template ", source.string(),
                     ": the jobs' folders would lie in it; name its files");
    return *below.begin() == ".." ? path.filename() : below;
}

} // namespace

program_template::program_template(const problem_request& request, const asyncopt::box& space) {
    for (const fs::path source : request.templates) {
        const fs::path name = name_in_job(source);
        if (!is_directory(source)) {
            add_file(source, name, space);
            continue;
        }
        for (const fs::path& inner : fs::recursive_directory_iterator(source)) {
            if (is_regular_file(inner)) add_file(inner, name / inner.lexically_relative(source), space);
        }
    }
    support::require(request.templates.empty() || !files.empty(), "--template: the folder has no files");
    for (const std::string& argument : request.program)
        arguments.emplace_back(command.emplace_back(with_job_names(argument)), space, text_template::origin::argument);
    if (!request.value_file.empty()) value_file.emplace(request.value_file, space, text_template::origin::argument);

    std::set<Eigen::Index> used;
    for (const text_template* text : texts()) {
        for (const auto& placeholder : text->placeholders()) used.insert(placeholder.parameter.value_or(-1));
    }
    for (Eigen::Index i = 0; i < space.dimension(); ++i) {
        const auto& p = space[i];
        if (used.contains(i) || p.lower == p.upper) continue;
        const std::vector<std::string> others = unknown();
        support::refuse("the program never gets the parameter ", p.name, "; write {", p.name, "} in its arguments",
                        files.empty() ? "" : " or templates",
                        others.empty() ? "" : ", which do have " + others.front());
    }
}

void program_template::add_file(const fs::path& source, const fs::path& name, const asyncopt::box& space) {
    const std::string bytes = support::read_file(source, 1'000'000'000);
    support::require(!bytes.starts_with("\xFF\xFE") || bytes.find(std::string_view("{\0", 2)) == std::string::npos,
                     "--template ", source.string(), " is saved as UTF-16; save it as UTF-8");
    if (const auto same = std::ranges::find(files, name, &file::name); same != files.end()) {
        support::require(equivalent(same->source, source), "--template ", same->source.string(), " and ",
                         source.string(), " would both be ", name.string(), " in a job's folder; rename one");
        return;
    }
    files.push_back({source, name, fs::status(source).permissions(), {bytes, space, text_template::origin::file}});
}

/// Another path to a template would lead the program to the user's file, which is not filled in. It only loses its
/// first folders here, so nothing new is written into a shell line.
std::string program_template::with_job_names(std::string argument) const {
    std::set<std::pair<std::size_t, std::size_t>, std::greater<>> prefixes; // where each begins, and its length
    for (const command_word& word : command_words(argument)) {
        for (const file& given : files) {
            std::error_code absent;
            if (!fs::equivalent(word.text, given.source, absent) ||
                fs::path(word.text).lexically_normal() == given.name)
                continue;
            const std::string ending = "/" + given.name.string();
            support::require(word.text.ends_with(ending), "the command names the template ", given.source.string(),
                             " as ", word.text, ", which is not filled in; write ", given.name.string());
            prefixes.emplace(word.text.data() - argument.data(), word.text.size() - ending.size());
        }
    }
    for (const auto& [begin, length] : prefixes) argument.replace(begin, length, ".");
    return argument;
}

std::vector<const text_template*> program_template::texts() const {
    std::vector<const text_template*> all;
    all.reserve(arguments.size() + files.size());
    for (const text_template& argument : arguments) all.push_back(&argument);
    for (const file& given : files) all.push_back(&given.text);
    return all;
}

asyncopt::box program_template::rounded(const asyncopt::box& space) const {
    std::vector<std::vector<number_format>> formats(static_cast<std::size_t>(space.dimension()));
    for (const text_template* text : texts()) {
        for (const auto& p : text->placeholders()) {
            if (p.parameter && p.format) formats[static_cast<std::size_t>(*p.parameter)].push_back(*p.format);
        }
    }
    std::vector<asyncopt::parameter> parameters;
    parameters.reserve(formats.size());
    for (const auto& own : formats) parameters.push_back(rounded_for(space[std::ssize(parameters)], own));
    return asyncopt::box(std::move(parameters));
}

std::vector<std::string> program_template::unknown() const {
    std::vector<std::string> words;
    std::set<std::string> seen;
    for (const text_template* text : texts()) {
        for (const std::string& word : text->unknown()) {
            if (seen.insert(word).second) words.push_back(word);
        }
    }
    return words;
}

} // namespace starling::cli
