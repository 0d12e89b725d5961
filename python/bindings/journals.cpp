#include "interruption.hpp"
#include "optimizer.hpp"
#include "text.hpp"

#include <asyncopt/journal_summary.hpp>
#include <asyncopt/journal_table.hpp>

#include <nanobind/stl/filesystem.h>

#include <filesystem>
#include <string>
#include <vector>

namespace starling::python {
namespace {

template <support::number T>
nb::bytes bytes_of(const std::vector<T>& numbers) {
    return nb::bytes(numbers.data(), numbers.size() * sizeof(T));
}

nb::list texts_of(const std::vector<std::string>& texts) {
    nb::list all;
    for (const std::string& text : texts) all.append(to_python(text));
    return all;
}

nb::dict tabulate(const std::filesystem::path& path) {
    const auto table =
        interruptible([&](const std::stop_token& stop) { return asyncopt::tabulate_journal(path, stop); });
    nb::dict columns;
    columns["jobs"] = bytes_of(table.jobs);
    columns["workers"] = bytes_of(table.workers);
    columns["seconds"] = bytes_of(table.seconds);
    columns["values"] = bytes_of(table.values);
    columns["violations"] = bytes_of(table.violations);
    columns["failures"] = texts_of(table.failures);
    columns["parameters"] = texts_of(table.parameters);
    columns["coordinates"] = bytes_of(table.coordinates);
    columns["genomes"] = texts_of(table.genomes);
    return columns;
}

nb::tuple improvements(const std::filesystem::path& path) {
    const auto summary =
        interruptible([&](const std::stop_token& stop) { return asyncopt::summarize_journal(path, stop); });
    return nb::make_tuple(rows_of(summary.history), summary.evaluations);
}

} // namespace

void bind_journals(nb::module_& scope) {
    scope.def("tabulate_journal", tabulate);
    scope.def("journal_improvements", improvements);
}

} // namespace starling::python
