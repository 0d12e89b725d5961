#include <tests/support/optimization.hpp>

#include <boost/interprocess/anonymous_shared_memory.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>

namespace {

/// The point of each whole `tell` row, by job.
std::map<std::size_t, std::string> results_in(const std::string& journal) {
    std::map<std::size_t, std::string> results;
    std::istringstream lines(journal);
    for (std::string line; std::getline(lines, line) && !lines.eof();) {
        if (!line.starts_with("tell,")) continue;
        const std::size_t point = line.rfind(",,,");
        results[std::stoul(line.substr(5))] = line.substr(point, line.rfind(',') - point);
    }
    return results;
}

} // namespace

TEST_CASE("a hundred kills lose no recorded result and repeat none") {
    constexpr std::size_t budget = 1500;
    const int threads = GENERATE(1, 3);
    const support::scratch_folder folder;
    constexpr std::size_t all = budget + 400; // a resumed run repeats its best
    const auto shared = boost::interprocess::anonymous_shared_memory((all + 1) * sizeof(int));
    const std::span calls(static_cast<std::atomic<int>*>(shared.get_address()), all + 1); // by job, then in all
    std::size_t stall_at = 0; // keeps a child from running far ahead of a parent that is slow to kill it
    const auto run = [&](const std::string& name) {
        const auto f = [&](asyncopt::point x, const asyncopt::context& job) {
            ++calls[job.job_id];
            if (++calls[all] > static_cast<int>(stall_at) && stall_at > 0) pause();
            return asyncopt::functions::rastrigin{}(x);
        };
        return asyncopt::minimize(f, asyncopt::box(3, -5, 4), asyncopt::cma_es{},
                                  {.max_evaluations = budget, .threads = threads, .journal = {folder.path / name}});
    };

    starling::random_stream random(1);
    std::map<std::size_t, std::pair<std::string, int>> recorded; // the point, and the calls that it took
    for (int kills = 0; kills < 100; ++kills) {
        const int moment = calls[all] + static_cast<int>(random.below(8));
        stall_at = static_cast<std::size_t>(calls[all]) + 12;
        const pid_t child = fork();
        if (child == 0) _exit(run("run.csv").evaluations > 0 ? 0 : 1);
        int status = 0;
        while (calls[all] < moment && waitpid(child, &status, WNOHANG) == 0) std::this_thread::yield();
        kill(child, SIGKILL);
        waitpid(child, &status, 0);
        REQUIRE(WIFSIGNALED(status));
        for (const auto& [job, x] : results_in(folder.read("run.csv"))) recorded.try_emplace(job, x, calls[job]);
    }
    stall_at = 0;
    const auto found = run("run.csv");
    CHECK(found.evaluations == budget);
    CHECK(recorded.size() > 200);
    CHECK(calls[all] <= static_cast<int>(budget) + 100 * (threads + 1));
    const auto results = results_in(folder.read("run.csv"));
    CHECK(results.size() == budget);
    CHECK(std::ranges::all_of(recorded, [&](const auto& entry) {
        return entry.second == std::pair(results.at(entry.first), calls[entry.first].load());
    }));
    if (threads > 1) return;
    CHECK(run("whole.csv").x == found.x);
    const auto points = [](const std::map<std::size_t, std::string>& by_job) {
        std::set<std::string> distinct;
        for (const auto& [job, x] : by_job) distinct.insert(x);
        return distinct;
    };
    CHECK(points(results) == points(results_in(folder.read("whole.csv"))));
}
