#include "process/child.hpp"

#include <starling/support/text.hpp>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <string_view>
#include <system_error>

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace starling::cli {
namespace {

std::shared_mutex& starting_children() {
    static std::shared_mutex mutex;
    return mutex;
}

/// All that the child needs, since it shares our memory until it executes the program, and must not allocate.
struct child_setup {
    const char* file = nullptr;
    char* const* arguments = nullptr;
    char* const* environment = nullptr;
    const char* folder = nullptr;
    int output = -1;
    int errors = -1;
    std::array<int, 2> kill_pipe{};
    volatile int refusal = 0; ///< the child's errno
};

// NOLINTBEGIN(*-vararg)

/// Closing one end of a pipe signals the owner of the other, if that has O_ASYNC (see fcntl(2)). Only the parent keeps
/// this pipe, so its death kills the group, with no helper process that could be killed with it. Both ends are set up,
/// since either may be closed first. The child does it, so that the program is never running without.
void die_with_parent(const std::array<int, 2>& kill_pipe) {
    for (const int end : kill_pipe) {
        fcntl(end, F_SETOWN, -getpid());
        fcntl(end, F_SETSIG, SIGKILL);
        fcntl(end, F_SETFL, O_ASYNC);
    }
}

[[noreturn, gnu::noinline]] void become_program(child_setup& setup) {
    setpgid(0, 0);
    die_with_parent(setup.kill_pipe);
    if (dup2(setup.output, STDOUT_FILENO) >= 0 && dup2(setup.errors, STDERR_FILENO) >= 0 &&
        dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) >= 0 && (*setup.folder == '\0' || chdir(setup.folder) == 0)) {
        closefrom(STDERR_FILENO + 1);                     // such as the connection to a broker
        static_cast<void>(std::signal(SIGPIPE, SIG_DFL)); // libnats ignores it, which would be inherited
        sigset_t none;
        sigemptyset(&none);
        pthread_sigmask(SIG_SETMASK, &none, nullptr); // so would the signals that `interruption` blocks
        execve(setup.file, setup.arguments, setup.environment);
    }
    setup.refusal = errno;
    _exit(127);
}

// NOLINTEND(*-vararg)

/// posix_spawn has no way to call `die_with_parent`, and fork would copy the page tables.
[[gnu::noinline]] pid_t spawn(child_setup& setup) {
    const pid_t id = vfork(); // NOLINT(bugprone-unsafe-functions)
    if (id == 0) become_program(setup);
    if (id < 0) setup.refusal = errno;
    return id;
}

void reap(pid_t id) {
    while (waitpid(id, nullptr, 0) < 0 && errno == EINTR) {}
}

} // namespace

child::child(invocation call, int output, int errors) {
    std::vector<char*> arguments;
    arguments.reserve(call.arguments.size() + 1);
    for (std::string& argument : call.arguments) arguments.push_back(argument.data());
    arguments.push_back(nullptr);

    std::string folder_variable = "PWD=" + call.folder.string();
    std::vector<char*> environment;
    for (char** variable = environ; *variable != nullptr; ++variable) {
        const bool replaced = !call.folder.empty() && std::string_view(*variable).starts_with("PWD=");
        environment.push_back(replaced ? folder_variable.data() : *variable);
    }
    environment.push_back(nullptr);

    child_setup setup{call.file.c_str(),
                      arguments.data(),
                      environment.data(),
                      call.folder.c_str(),
                      output,
                      errors,
                      {kill_pipe_.read.get(), kill_pipe_.write.get()}};
    {
        const std::shared_lock lock(starting_children());
        id_ = spawn(setup);
    }
    const int refusal = setup.refusal;
    if (refusal == 0) return;
    if (id_ > 0) reap(id_);
    const char* const hint = refusal == ENOEXEC  ? " (a script needs a first line such as #!/bin/sh)"
                             : refusal == ENOENT ? " (its first line may name no interpreter, or end as on Windows)"
                                                 : "";
    throw std::system_error(refusal, std::generic_category(), "cannot start " + call.arguments.front() + hint);
}

child::~child() {
    kill_group();
    reap(id_);
}

void child::kill_group() const {
    kill(-id_, SIGKILL);
    kill(id_, SIGKILL); // in case it has left the group
}

bool child::ended(bool wait, std::string& fault) const {
    siginfo_t info{};
    while (waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOWAIT | (wait ? 0 : WNOHANG)) != 0) {
        if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot wait for the program");
    }
    if (info.si_pid == 0) return false;
    if (info.si_code != CLD_EXITED) {
        const char* const name = sigdescr_np(info.si_status);
        fault = support::concat("was ended by signal ", info.si_status, " (", name != nullptr ? name : "unnamed", ")");
    } else if (info.si_status != 0) {
        fault = support::concat("exited with status ", info.si_status);
    }
    return true;
}

std::unique_lock<std::shared_mutex> hold_back_children() {
    return std::unique_lock(starting_children());
}

} // namespace starling::cli
