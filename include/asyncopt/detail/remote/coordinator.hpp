#pragma once

#include <asyncopt/detail/commission.hpp>
#include <asyncopt/detail/remote/text_source.hpp>
#include <asyncopt/options.hpp>

namespace starling::asyncopt::detail {

/// The conductor of an engine whose workers have the fitness. `coordinate(engine, source)` runs it.
struct remote_conductor {
    template <class Engine, class Commission>
    static auto conduct(const Engine& engine, const Commission& task, const options& settings) {
        require(!settings.timeout, task.call, ": timeout is for the workers to set, since they have the fitness");
        return task.run(settings, [&](auto& source, alarm_clock& /*alarms*/) {
            source.accept_if_finished(); // its workers have left
            source_as_text as_text(source);
            conductor<Engine>::coordinate(engine, as_text);
        });
    }
};

} // namespace starling::asyncopt::detail
