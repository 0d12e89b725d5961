// The simulator's time and memory as its pool grows.

#include "../measure.hpp"
#include "benchmarks.hpp"
#include "simulated.hpp"

#include <asyncopt/asyncopt.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <sys/resource.h>

namespace bench {
namespace {

namespace asyncopt = starling::asyncopt;
using asyncopt::functions::sphere;

/// Costs nothing, so that the simulator alone is timed.
struct endless_source {
    struct job_type {
        std::uint64_t id = 0;
    };
    using result_type = double;

    std::uint64_t next = 0;

    std::optional<job_type> try_ask(asyncopt::worker_id /*worker*/) { return job_type{next++}; }
    void tell(std::uint64_t /*id*/, double /*result*/, asyncopt::worker_id /*worker*/) {}
    void abandon(std::uint64_t /*id*/) {}
    [[nodiscard]] static bool done() { return false; }
};

template <asyncopt::job_source Source, class Work>
void report_events(const std::string& name, const Source& fresh, const Work& work, double false_share = 0) {
    constexpr std::int64_t jobs = 2'000'000;
    std::vector<std::string> row{name};
    for (std::int64_t workers = 100; workers <= 100'000; workers *= 10) {
        asyncopt::simulator pool{
            .workers = workers, .delays = asyncopt::volunteer_like{}, .loss = 0.1, .max_jobs = jobs};
        if (false_share > 0) pool.liars = {{.count = workers, .rate = false_share}};
        const auto run = [&] {
            Source source = fresh;
            pool.run(source, work);
        };
        row.push_back(fixed(1e9 * best_seconds_of(run) / jobs, 0));
    }
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    row.push_back(concat(usage.ru_maxrss / 1024));
    print_row(row);
}

} // namespace

void simulator(const std::filesystem::path& /*results*/) {
    print_row({"ns per job; workers:", "100", "1,000", "10,000", "100,000", "peak MB so far"});
    report_events("no search", endless_source{}, [](const auto& /*job*/, asyncopt::worker_id) { return 0.0; });
    const auto work = work_of(sphere::shifted(10, 1));
    const asyncopt::differential_evolution updater{.base = asyncopt::de_base::random};
    report_events("differential evolution", asyncopt::search(sphere::space(10), updater), work);
    report_events("the same, optimistic", asyncopt::search(sphere::space(10), updater, asyncopt::optimistic{}), work,
                  0.005);
}

} // namespace bench
