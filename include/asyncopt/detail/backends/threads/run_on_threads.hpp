#pragma once

#include <asyncopt/detail/backends/threads/worker_threads.hpp>
#include <asyncopt/detail/run/evaluator.hpp>
#include <asyncopt/detail/run/run_controller.hpp>
#include <asyncopt/detail/run/run_request.hpp>
#include <asyncopt/detail/run/thread_fitness.hpp>
#include <asyncopt/options.hpp>
#include <asyncopt/result.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/support/threads.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <mutex>
#include <utility>

namespace starling::asyncopt::detail {

/// Evaluates the jobs of `source` on threads of this process. It is the controller, or stands before it.
template <job_source Source, class Controller>
void evaluate_on_threads(Source& source, Controller& controller,
                         const fitness_factory<typename Controller::genome>& factory, int threads) {
    const options& settings = controller.settings();
    threads = static_cast<int>(std::min<std::int64_t>(threads, settings.max_evaluations));
    worker_threads workers(source, controller.halt());
    std::mutex making;
    workers.run(threads, [&](worker_id worker) {
        std::unique_lock lock(making);
        evaluator evaluate(factory(worker, settings.max_evaluations / threads), controller.limits(), controller.space(),
                           worker);
        lock.unlock();
        workers.serve(worker, evaluate.jobs_per_call(), evaluate);
    });
}

/// The default back end.
template <class Request>
result<typename Request::genome> run_on_threads(const Request& request, const options& settings,
                                                const fitness_factory<typename Request::genome>& factory) {
    const int threads = support::thread_count(request.call, settings.threads);
    try {
        run_controller<Request> controller(request, settings, settings.stop);
        evaluate_on_threads(controller, controller, factory, threads);
        return controller.finish();
    } catch (const replay_stopped&) {
        result<typename Request::genome> nothing;
        nothing.reason = stop_reason::requested;
        return nothing;
    }
}

#ifdef STARLING_COMPILED
extern template result<Eigen::VectorXd> run_on_threads(const plain_request&, const options&,
                                                       const fitness_factory<Eigen::VectorXd>&);
extern template result<Eigen::VectorXd> run_on_threads(const validated_request&, const options&,
                                                       const fitness_factory<Eigen::VectorXd>&);
#endif

} // namespace starling::asyncopt::detail
