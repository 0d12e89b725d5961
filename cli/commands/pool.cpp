#include "commands/pool.hpp"

#include "formats/status.hpp"
#include "process/interruption.hpp"

#include <asyncopt/nats.hpp>
#include <starling/error.hpp>
#include <starling/support/file_lock.hpp>
#include <starling/support/notes.hpp>
#include <starling/support/small_file.hpp>

#include <csignal>
#include <filesystem>

#include <sys/stat.h>
#include <unistd.h>

namespace starling::cli {

using asyncopt::pool_folder;

exit_status start_broker(const pool_request& request) {
    const auto busy = [&] { return error(request.folder + ": its broker is running already"); };
    const auto lock_path = std::filesystem::path(request.folder) / "broker.lock";
    if (exists(lock_path) && !support::file_lock(lock_path, support::file_lock::manner::try_once).held()) throw busy();
    pool_folder{request.folder}.prepare(request.listen, request.address);
    std::filesystem::current_path(request.folder);
    umask(0077);
    static_cast<void>(std::signal(SIGHUP, SIG_IGN)); // until the broker takes it as a call to read its settings again
    {
        const support::file_lock members("members.lock", support::file_lock::manner::wait);
        const support::file_lock lock("broker.lock", support::file_lock::manner::try_once);
        if (!lock.held()) throw busy();
        support::write_file("broker.pid", support::to_text(getpid()));
        lock.bequeath();
        for (const char* program : {"nats-server", "/usr/sbin/nats-server"})
            execlp(program, program, "-c", "broker.conf", nullptr); // NOLINT(*-vararg)
    }
    throw error("cannot start nats-server; install it, or add its folder to the PATH");
}

exit_status enroll(const pool_request& request) {
    const std::string out = request.out.empty() ? request.worker + ".credentials" : request.out;
    pool_folder{request.folder}.enroll(request.worker, out);
    support::say("wrote ", out, "; give it to that worker alone");
    return exit_status::done;
}

exit_status revoke(const pool_request& request) {
    pool_folder{request.folder}.revoke(request.worker);
    return exit_status::done;
}

exit_status work(const work_request& request) {
    const asyncopt::box space = space_of(request.problem);
    require_stated_rounding(request.problem, space);
    const any_fitness fitness = fitness_of(request.problem, space, 0);
    const interruption signals;
    const asyncopt::nats_worker worker{request.credentials,
                                       request.name.empty() ? request.problem.function : request.name,
                                       threads_of(request.problem),
                                       request.problem.timeout,
                                       signals.token(),
                                       request.problem.hang_after};
    support::say("reported ", worker.run(fitness, space), " results");
    signals.pass_on();
    return exit_status::done;
}

exit_status serve_pool(const serve_request& request, const std::string& name) {
    pool_folder{request.folder}.check(); // before a journal is begun
    const auto publish = [path = request.folder](const asyncopt::pool_status& status) { save_status(path, status); };
    const asyncopt::nats_pool pool{request.folder, name, request.lease, request.deadline, publish};
    return run_search(search_with(pool, request.search), space_of(request.search.problem), request.search, name);
}

} // namespace starling::cli
