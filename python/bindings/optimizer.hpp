#pragma once

#include "gil.hpp"
#include "settings.hpp"

#include <asyncopt/audit.hpp>
#include <asyncopt/journal_file.hpp>
#include <asyncopt/read_results.hpp>
#include <asyncopt/result.hpp>
#include <asyncopt/runtime/any_updater.hpp>
#include <asyncopt/runtime/any_validator.hpp>

#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>

#include <algorithm>
#include <iterator>
#include <vector>

// The parts of the optimiser's module, and the settings that they share.
namespace starling::python {

void bind_minimize(nb::module_& scope);
void bind_search(nb::module_& scope);
void bind_journals(nb::module_& scope);

/// What `minimize` and a search are both given, beside their options.
struct policies {
    asyncopt::any_updater updater;
    asyncopt::any_validator validator;
    asyncopt::journal_file journal;

    explicit policies(const nb::dict& given) {
        const settings_reader set(given);
        set("updater", updater.kind);
        updater.settings = nb::cast<decltype(updater.settings)>(given["updater_settings"]);
        set("journal", journal.path);
        set("name", journal.name);
        const settings_reader check(nb::cast<nb::dict>(given["validator"]));
        check("kind", validator.kind);
        check("quorum", validator.quorum);
        check("tolerance", validator.tolerance);
        check("absolute_tolerance", validator.absolute_tolerance);
        check("pardons", validator.pardons);
        check("verification_rate", validator.verification_rate);
    }
};

/// The fields that `options` and `search_options` share.
template <class Options>
Options stopping_rules(const settings_reader& set) {
    Options options;
    set("max_evaluations", options.max_evaluations);
    set("target", options.target);
    set("seed", options.seed);
    set("stall_evaluations", options.stall_evaluations);
    set("max_initial_failures", options.max_initial_failures);
    set("noisy", options.noisy);
    set("max_outage", options.max_outage);
    return options;
}

/// Of "from_": pairs of a name and a table's bytes.
inline std::vector<asyncopt::old_result> old_results_of(const asyncopt::box& space, const nb::dict& given) {
    const auto values = nb::cast<asyncopt::given_values>(given["given"]);
    std::vector<asyncopt::old_result> all;
    for (const nb::handle pair : given["from_"]) {
        const auto table = nb::cast<nb::bytes>(pair[1]);
        std::ranges::move(
            asyncopt::parse_results({table.c_str(), table.size()}, from_python(nb::str(pair[0])), space, values),
            std::back_inserter(all));
    }
    return all;
}

inline nb::dict fields_of(const asyncopt::audit& spent) {
    nb::dict fields;
    fields["checks"] = spent.checks;
    fields["confirmed"] = spent.confirmed;
    fields["wrong"] = spent.wrong;
    fields["undecided"] = spent.undecided;
    fields["pending"] = spent.pending;
    fields["shut_out"] = spent.shut_out;
    return fields;
}

inline nb::list rows_of(const std::vector<asyncopt::improvement>& history) {
    nb::list rows;
    for (const auto& step : history)
        rows.append(nb::make_tuple(step.evaluations, step.seconds, step.value, step.violation));
    return rows;
}

} // namespace starling::python
