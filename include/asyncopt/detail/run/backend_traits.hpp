#pragma once

#include <asyncopt/detail/backends/threads/run_on_threads.hpp>
#include <asyncopt/detail/run/thread_fitness.hpp>
#include <asyncopt/options.hpp>

namespace starling::asyncopt::detail {

/// Where a request runs, by what stands in the place of the fitness. A fitness itself runs on this process's threads.
/// Every other back end specialises this for its own type, such as `nats_pool`.
template <class Fitness>
struct backend_traits {
    template <class Given, class Request>
    static auto run(Given& fitness, const Request& request, const options& settings) {
        return run_on_threads(request, settings, factory_of<typename Request::genome>(fitness));
    }
};

} // namespace starling::asyncopt::detail
