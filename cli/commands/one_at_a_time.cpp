#include "commands/one_at_a_time.hpp"

#include <starling/support/alarm_clock.hpp>
#include <starling/support/text.hpp>

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <stop_token>
#include <utility>

namespace starling::cli {

using support::alarm_clock;

namespace {

struct call_queue {
    std::mutex mutex;
    std::condition_variable_any moved;
    std::list<const asyncopt::context*> calls;
    support::alarm_clock alarms;
};

} // namespace

any_fitness one_at_a_time(any_fitness fitness, std::optional<std::chrono::duration<double>> timeout) {
    return [fitness = std::move(fitness), timeout,
            queue = std::make_shared<call_queue>()](const asyncopt::point& x, const asyncopt::context& job) {
        asyncopt::outcome result = asyncopt::failure("the job was stopped before its turn");
        std::unique_lock lock(queue->mutex);
        queue->calls.push_back(&job);
        if (queue->moved.wait(lock, job.stop, [&] { return queue->calls.front() == &job; })) {
            lock.unlock();
            std::stop_source source;
            const std::stop_callback relay(job.stop, [&] { source.request_stop(); });
            const support::alarm_clock::alarm alarm(queue->alarms, timeout.value_or(std::chrono::years(100)), source);
            asyncopt::context own = job;
            own.stop = source.get_token();
            result = fitness(x, own);
            if (timeout && alarm.due() && result.failed())
                result =
                    asyncopt::failure(support::concat("timed out after ", timeout->count(), " s: ", result.cause()));
            lock.lock();
        }
        queue->calls.remove(&job);
        queue->moved.notify_all();
        return result;
    };
}

} // namespace starling::cli
