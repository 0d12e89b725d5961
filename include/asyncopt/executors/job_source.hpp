#pragma once

#include <asyncopt/job.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>

namespace starling::asyncopt {

/// What an executor drives: anything that hands out jobs and takes their results, such as a `search`.
/// Unless the source is done or a job is still out, `try_ask` must give a job to at least one of the workers.
/// docs/asyncopt/extending.md lists the optional calls.
template <class Source>
concept job_source = requires(Source& source, const typename Source::job_type& job, typename Source::result_type result,
                              worker_id worker) {
    { source.try_ask(worker) } -> std::same_as<std::optional<typename Source::job_type>>;
    source.tell(job.id, std::move(result), worker);
    { source.done() } -> std::convertible_to<bool>;
};

namespace detail {

template <class Source>
void announce_workers(Source& source, std::int64_t workers) {
    if constexpr (requires { source.set_pool_size(workers); }) source.set_pool_size(workers);
}

template <class Source>
bool is_shut_out(const Source& source, worker_id worker) {
    if constexpr (requires { source.shut_out(worker); }) return source.shut_out(worker);
    return false;
}

/// The seconds that a job waits before it starts.
template <class Job>
constexpr double delay_of(const Job& /*job*/) {
    return 0;
}

template <std::semiregular Genome>
constexpr double delay_of(const job<Genome>& next) {
    return next.delay;
}

} // namespace detail

} // namespace starling::asyncopt
