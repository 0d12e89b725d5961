#include "optimizer.hpp"

#include "hosting.hpp"
#include "problem.hpp"

#include <starling/support/instruction_set.hpp>
#include <starling/support/memory.hpp>
#include <starling/support/threads.hpp>
#include <starling/version.hpp>

#include <nanobind/stl/string_view.h>

namespace starling::python {
namespace {

/// What it takes to give a point by name.
void bind_box(nb::module_& scope) {
    using asyncopt::box;
    const auto option_values = [](const box& space, Eigen::Index i) {
        std::vector<double> values;
        for (const asyncopt::option& one : space[i].options) values.push_back(one.value);
        return values;
    };
    const auto inactive = [](const box& space, const std::vector<double>& x) {
        support::require(std::ssize(x) == space.dimension(), "the point is not of this space");
        std::vector<Eigen::Index> found;
        for (Eigen::Index i = 0; i < space.dimension(); ++i) {
            if (!space.active(Eigen::VectorXd::Map(x.data(), space.dimension()), i)) found.push_back(i);
        }
        return found;
    };
    nb::class_<box>(scope, "Box")
        .def("__init__", [](box* self, const nb::list& parameters) { new (self) box(box_of(parameters)); })
        .def("option_values", option_values)
        .def("inactive", inactive);
}

} // namespace
} // namespace starling::python

NB_MODULE(_asyncopt, scope) { // NOLINT
    using namespace starling;
    python::host_library();
    scope.attr("version") = std::string_view(version);
    scope.def("instruction_set", [] { return support::name_of(support::chosen_instruction_set()); });
    scope.def("default_threads", [] { return support::thread_count("starling", 0); });
    scope.def("require_memory", [](double bytes, std::string_view what) { support::require_memory(bytes, what); });
    scope.attr("equality_tolerance") = asyncopt::equality_tolerance;
    python::bind_box(scope);
    python::bind_minimize(scope);
    python::bind_search(scope);
    python::bind_journals(scope);
}
