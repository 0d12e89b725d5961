#pragma once

#include <asyncopt/job.hpp>

#include <concepts>
#include <optional>
#include <utility>

namespace starling::asyncopt {

/// What an executor drives: anything that hands out jobs and takes their results, such as a `search`.
/// `try_ask` may give nothing only if the source is done or a job is still out.
template <class Source>
concept job_source = requires(Source& source, const typename Source::job_type& job, typename Source::result_type result,
                              worker_id worker) {
    { source.try_ask(worker) } -> std::same_as<std::optional<typename Source::job_type>>;
    source.tell(job.id, std::move(result), worker);
    { source.done() } -> std::convertible_to<bool>;
};

} // namespace starling::asyncopt
