#include "process/run_program.hpp"

#include "process/pipe_ends.hpp"

#include <starling/error.hpp>
#include <starling/support/threads.hpp>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <utility>

#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

namespace starling::cli {
namespace {

/// Reads what is there now, up to what a pipe can hold, and keeps the end of it. Closes the pipe at its end.
void drain(support::descriptor& pipe, std::string& text, const std::function<void(std::string_view)>& listener) {
    constexpr std::size_t kept = 65'536;
    std::array<char, kept> buffer; // NOLINT(*-member-init): read fills it
    for (int turn = 0; turn < 17 && pipe.get() >= 0; ++turn) {
        const ssize_t count = read(pipe.get(), buffer.data(), buffer.size());
        if (count == 0) pipe.close();
        if (count <= 0) return;
        const std::string_view piece(buffer.data(), static_cast<std::size_t>(count));
        if (listener) listener(piece);
        text += piece;
        if (text.size() > 2 * kept) text.erase(0, text.size() - kept);
    }
}

} // namespace

std::filesystem::path find_program(const std::string& name) {
    const auto runnable = [](const std::filesystem::path& file) {
        return access(file.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(file);
    };
    if (name.find('/') != std::string::npos) {
        if (!runnable(name)) {
            throw error("cannot start " + name +
                        (std::filesystem::exists(name) ? ": it is not executable" : ": no such file"));
        }
        return name;
    }
    const char* const path = std::getenv("PATH"); // NOLINT(concurrency-mt-unsafe): no thread has started
    std::istringstream folders(std::string(path != nullptr ? path : "/bin:/usr/bin") + ":");
    for (std::string folder; std::getline(folders, folder, ':');) {
        if (std::filesystem::path file = std::filesystem::path(folder) / name; runnable(file)) return file;
    }
    throw error("cannot start " + name + ": it is not on the PATH" + (runnable(name) ? "; write ./" + name : ""));
}

void prepare_to_run() {
    static_cast<void>(std::signal(SIGCHLD, SIG_DFL)); // if our parent ignores it, exit statuses are thrown away
    if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) { // each program takes up to six descriptors
        files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 6 * support::max_threads + 64));
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

program_run run_program(invocation call, const std::stop_token& stop,
                        const std::function<void(std::string_view)>& listener) {
    pipe_ends output = pipe_ends::open();
    pipe_ends errors = pipe_ends::open();
    const child program(std::move(call), output.write.get(), errors.write.get());
    output.write.close();
    errors.write.close();
    const std::stop_callback killer(stop, [&] { program.kill_group(); });

    // The pipes usually close as the program ends. If a process that it left behind holds them open, the poll times
    // out.
    program_run run;
    for (bool ended = false; !ended;) {
        std::array<pollfd, 2> pipes{{{output.read.get(), POLLIN, 0}, {errors.read.get(), POLLIN, 0}}};
        const bool open = pipes[0].fd >= 0 || pipes[1].fd >= 0;
        if (open) poll(pipes.data(), pipes.size(), 20);
        ended = program.ended(!open, run.fault);
        drain(output.read, run.output, listener);
        drain(errors.read, run.errors, {});
    }
    return run;
}

} // namespace starling::cli
