// The pool's rate of jobs that cost nothing, beside a bare client of the same broker. Give it a running pool's folder.

#include "../measure.hpp"

#include <asyncopt/nats.hpp>
#include <asyncopt/updaters/differential_evolution.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

namespace bench {
namespace {

namespace asyncopt = starling::asyncopt;
namespace nats = asyncopt::detail::nats;

constexpr int pool_workers = 32;
constexpr int pool_jobs = 20'000;

/// Each worker has a connection of its own. A journal is kept, and time runs from the first result.
double pool_rate(const std::filesystem::path& folder) {
    const asyncopt::box space(10, -5, 5);
    std::vector<std::jthread> workers;
    workers.reserve(pool_workers);
    for (int i = 0; i < pool_workers; ++i) {
        workers.emplace_back([&, i](const std::stop_token& stop) {
            asyncopt::nats_worker{.credentials = folder / concat(i), .threads = 1, .stop = stop}.run(
                [](asyncopt::point x) { return x.squaredNorm(); }, space);
        });
    }
    std::filesystem::remove(folder / "run.csv");
    const auto found =
        asyncopt::minimize(asyncopt::nats_pool{folder}, space, asyncopt::differential_evolution{},
                           {.max_evaluations = pool_jobs, .history = true, .journal = {folder / "run.csv"}});
    return pool_jobs / (found.seconds - found.history.front().seconds);
}

void work_barely(const nats::credentials& own, const std::stop_token& stop) {
    nats::connection broker(own);
    broker.connect();
    jsSubOptions bound;
    jsSubOptions_Init(&bound);
    bound.Stream = nats::job_stream;
    bound.Consumer = nats::job_consumer;
    natsSubscription* queue = nullptr;
    js_PullSubscribe(&queue, broker.streams(), concat(nats::job_subjects, "*").c_str(), nats::job_consumer, nullptr,
                     &bound, nullptr);
    const std::string subject = concat(nats::report_subjects, own.worker);
    while (!stop.stop_requested()) {
        natsMsgList list{};
        if (natsSubscription_Fetch(&list, queue, 1, 500, nullptr) != NATS_OK) continue;
        js_Publish(nullptr, broker.streams(), subject.c_str(), "0.12345678901234567", 19, nullptr, nullptr);
        natsMsg_Ack(list.Msgs[0], nullptr);
        natsMsgList_Destroy(&list);
    }
    natsConnection_Close(broker.get());
    natsSubscription_Destroy(queue);
}

/// The same stored jobs and results over TLS, with a queue that is never short, and no search, signature or journal.
double bare_rate(const std::filesystem::path& folder) {
    nats::connection broker(nats::folder(folder).credentials_of(nats::credentials::coordinator));
    broker.connect();
    const nats::streams queues(broker);
    nats::subscription results = broker.subscribe(queues.inbox());
    starling::support::require(queues.set_up(std::chrono::seconds(30)), "the broker is not running");
    std::vector<std::jthread> workers;
    workers.reserve(pool_workers);
    for (int i = 0; i < pool_workers; ++i)
        workers.emplace_back(
            [&, i](const std::stop_token& stop) { work_barely(nats::credentials::open(folder / concat(i)), stop); });
    std::this_thread::sleep_for(std::chrono::seconds(1));
    return pool_jobs / seconds_of([&] {
               for (int sent = 0, done = 0; done < pool_jobs;) {
                   while (sent < std::min(pool_jobs, done + 8 * pool_workers))
                       broker.publish(concat(nats::job_subjects, sent++), std::string(200, 'x'));
                   const nats::message got = nats::next_message(results, std::chrono::seconds(1));
                   if (!got) continue;
                   broker.publish(natsMsg_GetReply(got.get()), "+ACK");
                   ++done;
               }
           });
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
    const std::filesystem::path folder = argv[argc - 1];
    for (int i = 0; i < bench::pool_workers; ++i)
        starling::asyncopt::pool_folder{folder}.enroll(bench::concat(i), folder / bench::concat(i));
    std::vector<double> ours;
    std::vector<double> bare;
    for (int round = 0; round < 3; ++round) {
        ours.push_back(bench::pool_rate(folder));
        bare.push_back(bench::bare_rate(folder));
    }
    bench::print_row({"jobs a second", "the pool", "bare client", "ratio"});
    bench::print_row({"32 workers", bench::fixed(bench::median(ours), 0), bench::fixed(bench::median(bare), 0),
                      bench::fixed(bench::median(ours) / bench::median(bare), 2)});
    return 0;
}
