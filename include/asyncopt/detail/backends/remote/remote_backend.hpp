#pragma once

#include <asyncopt/detail/backends/remote/text_source.hpp>
#include <asyncopt/detail/run/backend_traits.hpp>
#include <asyncopt/detail/run/run_controller.hpp>
#include <asyncopt/detail/run/run_request.hpp>
#include <asyncopt/options.hpp>
#include <asyncopt/result.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/support/require.hpp>

#include <functional>

namespace starling::asyncopt::detail {

/// Has other machines evaluate a source's jobs, until it is done.
using text_coordinator = std::function<void(text_source&)>;

template <class Request>
result<typename Request::genome> run_remotely(const Request& request, const options& settings,
                                              const text_coordinator& coordinate) {
    support::require(!settings.timeout, request.call,
                     ": timeout is for the workers to set, since they have the fitness");
    run_controller<Request> controller(request, settings);
    controller.accept_if_finished(); // its workers have left
    source_as_text as_text(controller);
    coordinate(as_text);
    return controller.finish();
}

#ifdef STARLING_COMPILED
extern template result<Eigen::VectorXd> run_remotely(const plain_request&, const options&, const text_coordinator&);
extern template result<Eigen::VectorXd> run_remotely(const validated_request&, const options&, const text_coordinator&);
#endif

/// The base of the `backend_traits` of a back end whose workers have the fitness. It adds
/// `static void coordinate(settings, text_source&)`.
struct remote_backend {
    template <class Backend, class Request>
    static auto run(const Backend& backend, const Request& request, const options& settings) {
        return run_remotely(request, settings,
                            [&](text_source& source) { backend_traits<Backend>::coordinate(backend, source); });
    }
};

} // namespace starling::asyncopt::detail
