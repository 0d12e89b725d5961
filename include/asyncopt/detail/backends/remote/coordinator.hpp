#pragma once

#include <asyncopt/detail/backends/remote/text_source.hpp>
#include <asyncopt/detail/run/run_request.hpp>
#include <asyncopt/options.hpp>

namespace starling::asyncopt::detail {

/// The conductor of an engine whose workers have the fitness. `coordinate(engine, source)` runs it.
struct remote_backend {
    template <class Engine, class Request>
    static auto run(const Engine& engine, const Request& task, const options& settings) {
        require(!settings.timeout, task.call, ": timeout is for the workers to set, since they have the fitness");
        return task.run(settings, [&](auto& source, support::alarm_clock& /*alarms*/) {
            source.accept_if_finished(); // its workers have left
            source_as_text as_text(source);
            backend_traits<Engine>::coordinate(engine, as_text);
        });
    }
};

} // namespace starling::asyncopt::detail
