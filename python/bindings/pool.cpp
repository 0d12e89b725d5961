// A module of its own, so that the rest of the package loads where libnats is not installed.

#include "fitness.hpp"
#include "hosting.hpp"
#include "problem.hpp"
#include "settings.hpp"

#include <asyncopt/executors/nats_worker.hpp>

#include <cstdint>

namespace starling::python {
namespace {

std::int64_t work(nb::handle evaluate, const nb::list& parameters, const nb::dict& given, run_stop& stop) {
    const settings_reader set(given);
    asyncopt::nats_worker worker{.stop = stop.token()};
    set("credentials", worker.credentials);
    set("name", worker.name);
    set("workers", worker.threads);
    set("timeout", worker.timeout);
    set("hang_after", worker.hang_after);
    const python_fitness fitness(evaluate, stop);
    const asyncopt::box space = box_of(parameters);
    return stop.watching([&] { return worker.run(fitness, space); });
}

} // namespace
} // namespace starling::python

NB_MODULE(_nats, scope) { // NOLINT
    starling::python::host_library();
    scope.def("work", starling::python::work);
}
