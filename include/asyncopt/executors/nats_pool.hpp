#pragma once

#include <asyncopt/detail/backends/nats/coordinator.hpp>
#include <asyncopt/detail/backends/remote/remote_backend.hpp>
#include <asyncopt/detail/backends/remote/text_source.hpp>
#include <asyncopt/detail/run/run_request.hpp>
#include <asyncopt/minimize.hpp>
#include <asyncopt/pool_status.hpp>
#include <starling/support/require.hpp>

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace starling::asyncopt {

/// In the place of the fitness, has `minimize` serve its jobs to the workers of a pool, which may come and go. It waits
/// for the broker and for workers as long as it takes.
struct nats_pool {
    std::filesystem::path folder{}; ///< as `starling broker` has made it
    std::string name{};             ///< of the fitness; a worker with another name or space is told so, and leaves
    /// A job goes to another worker when its own has been silent for this long.
    std::chrono::duration<double> lease = std::chrono::seconds(30);
    /// A job is given up after this long, even if its worker is still there.
    std::optional<std::chrono::duration<double>> deadline{};
    std::function<void(const pool_status&)> watch{}; ///< called about twice a second, and at the end
};

template <>
struct detail::backend_traits<nats_pool> : remote_backend {
    static void coordinate(const nats_pool& settings, text_source& source) {
        require_between("asyncopt::nats_pool", "lease", settings.lease.count(), 1, 1e6);
        if (settings.deadline) require_between("asyncopt::nats_pool", "deadline", settings.deadline->count(), 1, 1e9);
        nats::coordinator(settings, source).run();
    }
};

} // namespace starling::asyncopt
