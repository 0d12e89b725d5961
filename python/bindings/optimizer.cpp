#include "optimizer.hpp"

#include "hosting.hpp"

#include <starling/support/instruction_set.hpp>
#include <starling/support/memory.hpp>
#include <starling/support/threads.hpp>
#include <starling/version.hpp>

#include <nanobind/stl/string_view.h>

NB_MODULE(_asyncopt, scope) { // NOLINT
    using namespace starling;
    python::host_library();
    scope.attr("version") = std::string_view(version);
    scope.def("instruction_set", [] { return support::name_of(support::chosen_instruction_set()); });
    scope.def("default_threads", [] { return support::thread_count("starling", 0); });
    scope.def("require_memory", [](double bytes, std::string_view what) { support::require_memory(bytes, what); });
    python::bind_minimize(scope);
    python::bind_search(scope);
    python::bind_journals(scope);
}
