#include "process/run_program.hpp"

#include "process/descriptor.hpp"

#include <starling/detail/text.hpp>
#include <starling/detail/threads.hpp>
#include <starling/error.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <sstream>
#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace starling::cli {
namespace {

/// A started program. Its id stays reserved until it is destroyed, so that killing its group cannot hit a stranger.
class child {
public:
    child(std::vector<std::string>& arguments, int output, int errors) {
        std::vector<char*> pointers;
        pointers.reserve(arguments.size() + 1);
        for (std::string& argument : arguments) pointers.push_back(argument.data());
        pointers.push_back(nullptr);

        posix_spawn_file_actions_t files;
        posix_spawn_file_actions_init(&files);
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&files, errors, STDERR_FILENO);
        posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1); // such as the connection to a broker
        sigset_t none;
        sigemptyset(&none);
        posix_spawnattr_t attributes;
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setsigmask(&attributes, &none); // it would inherit the signals that `interruption` blocks
        sigset_t broken_pipe = none;
        sigaddset(&broken_pipe, SIGPIPE); // libnats ignores it, which is inherited too
        posix_spawnattr_setsigdefault(&attributes, &broken_pipe);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
        const int refused = posix_spawnp(&id_, pointers.front(), &files, &attributes, pointers.data(), environ);
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&files);
        if (refused == 0) return;
        const char* const hint = refused == ENOEXEC ? " (a script needs a first line such as #!/bin/sh)" : "";
        throw std::system_error(refused, std::generic_category(), "cannot start " + arguments.front() + hint);
    }

    child(const child&) = delete;
    child(child&&) = delete;
    child& operator=(const child&) = delete;
    child& operator=(child&&) = delete;

    ~child() {
        kill_group();
        while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {}
    }

    void kill_group() const {
        kill(-id_, SIGKILL);
        kill(id_, SIGKILL); // in case it has left the group
    }

    /// Whether it has ended, and if so how.
    bool ended(bool wait, std::string& fault) const {
        siginfo_t info{};
        while (waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOWAIT | (wait ? 0 : WNOHANG)) != 0) {
            if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot wait for the program");
        }
        if (info.si_pid == 0) return false;
        if (info.si_code != CLD_EXITED) {
            const char* const name = sigdescr_np(info.si_status);
            fault =
                detail::concat("was ended by signal ", info.si_status, " (", name != nullptr ? name : "unnamed", ")");
        } else if (info.si_status != 0) {
            fault = detail::concat("exited with status ", info.si_status);
        }
        return true;
    }

private:
    pid_t id_ = 0;
};

/// Reads what is there now, up to what a pipe can hold, and keeps the end of it. Closes the pipe at its end.
void drain(descriptor& pipe, std::string& text) {
    constexpr std::size_t kept = 65'536;
    std::array<char, kept> buffer; // NOLINT(*-member-init): read fills it
    for (int turn = 0; turn < 17 && pipe.get() >= 0; ++turn) {
        const ssize_t count = read(pipe.get(), buffer.data(), buffer.size());
        if (count == 0) pipe.close();
        if (count <= 0) return;
        text.append(buffer.data(), static_cast<std::size_t>(count));
        if (text.size() > 2 * kept) text.erase(0, text.size() - kept);
    }
}

} // namespace

void prepare_to_run(const std::string& name) {
    const auto runnable = [](const std::filesystem::path& file) {
        return access(file.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(file);
    };
    if (name.find('/') != std::string::npos) {
        if (!runnable(name)) {
            throw error("cannot start " + name +
                        (std::filesystem::exists(name) ? ": it is not executable" : ": no such file"));
        }
    } else if (const char* const path = std::getenv("PATH")) { // NOLINT(concurrency-mt-unsafe): no thread has started
        std::istringstream folders(path + std::string(":"));
        bool found = false;
        for (std::string folder; std::getline(folders, folder, ':');)
            found = found || runnable(std::filesystem::path(folder) / name);
        if (!found)
            throw error("cannot start " + name + ": it is not on the PATH" +
                        (runnable(name) ? "; write ./" + name : ""));
    }

    static_cast<void>(std::signal(SIGCHLD, SIG_DFL)); // if our parent ignores it, exit statuses are thrown away
    if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) { // each program takes up to four descriptors
        files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 4 * detail::max_threads + 64));
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

program_run run_program(std::vector<std::string> arguments, const std::stop_token& stop) {
    pipe_ends output = pipe_ends::open();
    pipe_ends errors = pipe_ends::open();
    const child program(arguments, output.write.get(), errors.write.get());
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
        drain(output.read, run.output);
        drain(errors.read, run.errors);
    }
    return run;
}

} // namespace starling::cli
