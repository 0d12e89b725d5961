#include "fitness.hpp"
#include "optimizer.hpp"
#include "problem.hpp"

#include <asyncopt/runtime.hpp>
#include <asyncopt/spaces/bits.hpp>

#include <nanobind/stl/vector.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace starling::python {
namespace {

asyncopt::options options_of(const nb::dict& given, const policies& chosen, const run_stop& stop) {
    const settings_reader set(given);
    auto options = stopping_rules<asyncopt::options>(set);
    set("workers", options.threads);
    set("max_time", options.max_time);
    set("timeout", options.timeout);
    set("progress", options.progress);
    set("hang_after", options.hang_after);
    for (const nb::handle start : given["starts"]) options.starts.emplace_back(nb::cast<std::vector<double>>(start));
    options.history = true;
    options.journal = chosen.journal;
    options.stop = stop.token();
    return options;
}

template <std::semiregular Genome>
nb::dict result_fields(const asyncopt::result<Genome>& found) {
    nb::dict fields = fields_of<Genome>(found, {});
    fields["evaluations"] = found.evaluations;
    fields["failures"] = found.failures;
    fields["first_failure"] = to_python(found.first_failure);
    fields["reason"] = to_python(to_string(found.reason));
    fields["seconds"] = found.seconds;
    fields["confirmed"] = found.confirmed;
    fields["noisy"] = found.noisy;
    fields["jitter"] = found.jitter;
    fields["excused"] = found.excused;
    fields["resumed"] = found.resumed;
    fields["audit"] = fields_of(found.audit);
    fields["at_bounds"] = found.at_bounds;
    fields["fit"] = fields_of(found.fit, {});
    fields["front"] = fields_of(found.front, {});
    fields["taken_up"] = found.taken_up;
    fields["left_out"] = found.left_out;
    fields["improvements"] = rows_of(found.history);
    return fields;
}

/// Shows an evaluation to `observe(fields)`. Any exception ends the run.
template <std::semiregular Genome>
void show(const asyncopt::evaluation<Genome>& e, nb::handle observe, const array_maker& to_array, run_stop& stop) {
    const gil_held python;
    try {
        nb::dict fields;
        fields["number"] = e.number;
        fields["worker"] = e.worker;
        fields["x"] = to_array(e.x);
        fields["value"] = e.result.value();
        fields["violation"] = e.result.violation();
        fields["failure"] = to_python(e.result.cause());
        fields["improved"] = e.improved;
        fields["best"] = e.best ? nb::object(fields_of(*e.best, to_array)) : nb::none();
        call(observe, fields);
    } catch (const nb::python_error& raised) {
        stop.request(raised.value());
    }
}

template <class Fitness, asyncopt::search_space Space>
nb::dict optimize(const Fitness& fitness, const Space& space, const nb::dict& given, run_stop& stop) {
    const policies chosen(given);
    asyncopt::options options = options_of(given, chosen, stop);
    if constexpr (std::same_as<Space, asyncopt::box>) options.from = old_results_of(space, given);
    const bool maximize = nb::cast<bool>(given["maximize"]);
    const auto run = [&](const auto&... observer) {
        if (maximize) return asyncopt::maximize(fitness, space, chosen.updater, chosen.validator, options, observer...);
        return asyncopt::minimize(fitness, space, chosen.updater, chosen.validator, options, observer...);
    };
    const nb::object observe = given["observer"];
    if (observe.is_none()) return result_fields(stop.watching(run));
    const array_maker to_array;
    return result_fields(stop.watching([&] { return run([&](const auto& e) { show(e, observe, to_array, stop); }); }));
}

nb::dict optimize_box(nb::handle evaluate, const nb::list& parameters, const nb::dict& given, run_stop& stop) {
    const python_fitness fitness(evaluate, stop);
    std::optional<std::int64_t> size;
    settings_reader{given}("batch", size);
    if (!size) return optimize(fitness, box_of(parameters, given), given, stop);
    const auto of_rows = [&](const Eigen::MatrixXd& rows, const asyncopt::context& job) {
        return fitness.of_rows(rows, job);
    };
    return optimize(asyncopt::batch(of_rows, *size), box_of(parameters, given), given, stop);
}

nb::dict optimize_bits(nb::handle evaluate, std::int64_t size, const nb::dict& given, run_stop& stop) {
    return optimize(python_fitness(evaluate, stop), asyncopt::bits(size), given, stop);
}

} // namespace

void bind_minimize(nb::module_& scope) {
    using asyncopt::context;
    nb::class_<context>(scope, "JobContext")
        .def_ro("job_id", &context::job_id)
        .def_ro("seed", &context::seed)
        .def_ro("worker", &context::worker)
        .def_prop_ro("cell", [](const context& job) { return job.site.cell; })
        .def_prop_ro("generation", [](const context& job) { return job.site.generation; })
        .def("stop_requested", [](const context& job) { return job.stop.stop_requested(); })
        .def("called_off", [](const context& job) { return job.called_off.stop_requested(); });
    nb::class_<run_stop>(scope, "Stop")
        .def(nb::init<>())
        .def("request", &run_stop::request, nb::arg().none())
        .def("cause", &run_stop::cause);
    scope.def("optimize_box", optimize_box);
    scope.def("optimize_bits", optimize_bits);
}

} // namespace starling::python
