#include "commands/program_fitness.hpp"

#include "formats/program_output.hpp"
#include "formats/text.hpp"
#include "process/run_program.hpp"

#include <starling/error.hpp>
#include <starling/support/notes.hpp>
#include <starling/support/require.hpp>
#include <starling/support/threads.hpp>

#include <boost/algorithm/string/join.hpp>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <span>
#include <string_view>
#include <system_error>
#include <utility>

#include <unistd.h>

namespace starling::cli {

namespace fs = std::filesystem;

namespace {

void note_unknown(const std::vector<std::string>& words) {
    constexpr std::size_t most = 5;
    for (const std::string& word : std::span(words).first(std::min(words.size(), most))) {
        const char* const fault = word.starts_with('$')                 ? " has a $ before it"
                                  : word.find(':') != std::string::npos ? " has no format such as .3f, 12.5e or 5d"
                                                                        : " names no parameter";
        support::note(word, fault, ", and is passed on as it stands");
    }
    if (words.size() > most) support::note("so are ", words.size() - most, " more words in braces");
}

bool has_job_number(const text_template& text, std::string_view name) {
    return std::ranges::any_of(text.placeholders(), [&](const auto& p) { return !p.parameter && p.name == name; });
}

} // namespace

program_fitness::program_fitness(const problem_request& request, const asyncopt::box& space)
    : space_(space), template_(request, space), value_key_(trimmed(request.value_key)), layout_(request.output) {
    support::require_between("optimize", "--residuals", layout_.residuals, 0, 500'000);
    support::require_between("optimize", "--objectives", layout_.objectives, 0, 100);
    support::require_between("optimize", "--constraints", layout_.constraints, 0, 1000);
    support::require_between("optimize", "--equalities", layout_.equalities, 0, 1000);
    support::require_between("optimize", "--equality-tolerance", layout_.tolerance, 1e-300, 1e300);
    if (value_key_.ends_with('=') || value_key_.ends_with(':'))
        value_key_ = std::string(trimmed(std::string_view(value_key_).substr(0, value_key_.size() - 1)));
    support::require(request.value_key.empty() || !value_key_.empty(), "--value-key: give the name before the = or :");
    if (template_.files.empty()) {
        program_ = find_program(template_.command.front());
    } else {
        prepare_folders();
    }
    prepare_value_file(request);
    prepare_to_run();
    note_unknown(template_.unknown());
}

void program_fitness::prepare_folders() {
    if (access(".", W_OK) != 0)
        throw file_error("--template: the jobs' folders cannot be made in the current one, which is not writable");
    depth_ = inputs_.emplace(template_.command).depth();
    const std::string& name = template_.command.front();
    const auto& files = template_.files;
    const auto filled = std::ranges::find(files, fs::path(name).lexically_normal(), &program_template::file::name);
    if (filled != files.end()) {
        static_cast<void>(find_program(("." / filled->source).string()));
        program_ = filled->name;
        return;
    }
    // A script runs from its copy, so that it stays in the job's folder if it changes to its own.
    program_ = find_program(name);
    if (name.find('/') == std::string::npos || is_compiled(program_)) program_ = absolute(program_);
}

void program_fitness::prepare_value_file(const problem_request& request) {
    if (!template_.value_file) return;
    const fs::path path = request.value_file;
    std::error_code absent;
    support::require(path.has_filename() && (!exists(path, absent) || is_regular_file(path)), "--value-file ",
                     request.value_file, ": this is not a regular file");
    for (const program_template::file& given : template_.files) {
        support::require(path.lexically_normal() != given.name && !equivalent(path, given.source, absent),
                         "--value-file ", request.value_file,
                         " is a template too; name a file that the program writes");
    }
    if (inputs_ && path.is_relative()) {
        depth_ = std::max(depth_, levels_up(path));
        return;
    }
    const text_template& name = *template_.value_file;
    if (has_job_number(name, "job") || has_job_number(name, "seed")) return;
    support::require(has_job_number(name, "worker") || support::thread_count("optimize", threads_of(request)) == 1,
                     "--value-file ", request.value_file,
                     ": the copies that run at once would share it; put {job} in "
                     "its name, give each job a folder with --template and a relative name, or use --threads 1");
    value_lock_.emplace(path);
}

asyncopt::outcome program_fitness::run(const asyncopt::point& x, const asyncopt::context& job,
                                       const std::vector<std::string>& arguments,
                                       std::optional<job_folder>& folder) const {
    invocation call{program_, arguments};
    const fs::path value_name = template_.value_file ? template_.value_file->fill(space_, x, job) : "";
    if (inputs_) {
        const job_folder& own = folder.emplace(job.job_id, depth_);
        for (const program_template::file& given : template_.files)
            own.write(given.name, given.text.fill(space_, x, job), given.mode);
        inputs_->supply(own, arguments, value_name);
        call.folder = own.place();
        // An interpreter finds its environment from this.
        if (program_.is_absolute() && arguments.front().find('/') != std::string::npos)
            call.arguments.front() = program_;
    }
    const fs::path value_path = call.folder / value_name;
    std::optional<value_file> in_shared_folder;
    if (!value_name.empty() && (!inputs_ || value_name.is_absolute())) in_shared_folder.emplace(value_path);

    value_reader reader(value_key_, layout_);
    const program_run ran = run_program(std::move(call), job.stop, [&](std::string_view piece) {
        if (value_name.empty()) reader.add(piece);
    });
    asyncopt::outcome result = !ran.fault.empty()   ? asyncopt::failure("the program " + ran.fault)
                               : value_name.empty() ? reader.finish()
                                                    : read_value_file(value_path, reader);
    if (!result.failed()) return result;
    return asyncopt::failure(result.cause() + excerpt("$ " + boost::join(arguments, " ")) +
                             excerpt(ran.errors.empty() ? ran.output : ran.errors));
}

asyncopt::outcome program_fitness::operator()(const asyncopt::point& x, const asyncopt::context& job) const {
    std::vector<std::string> arguments;
    arguments.reserve(template_.arguments.size());
    for (const text_template& argument : template_.arguments) arguments.push_back(argument.fill(space_, x, job));
    std::optional<job_folder> folder;
    std::string cause;
    try {
        asyncopt::outcome result = run(x, job, arguments, folder);
        if (!result.failed()) return result;
        cause = result.cause();
    } catch (const std::exception& problem) {
        cause = "the program could not be run" + excerpt(problem.what());
    }
    if (!folder || job.called_off.stop_requested()) return asyncopt::failure(cause);
    if (failed_folders_++ >= most_kept_folders)
        return asyncopt::failure(
            support::concat(cause, "\n  its folder is removed, since ", most_kept_folders, " have been kept"));
    folder->keep();
    return asyncopt::failure(cause + "\n  its folder is kept: " + folder->place().string());
}

} // namespace starling::cli
