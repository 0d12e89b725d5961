#include "interruption.hpp"
#include "optimizer.hpp"
#include "text.hpp"

#include <asyncopt/journal_summary.hpp>
#include <asyncopt/journal_table.hpp>
#include <asyncopt/report.hpp>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/vector.h>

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

nb::list columns_of(const std::vector<asyncopt::table_column>& group) {
    nb::list all;
    for (const auto& column : group)
        all.append(
            nb::make_tuple(to_python(column.name), bytes_of(column.numbers), texts_of(column.labels), column.whole));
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
    columns["seconded"] = table.validated ? nb::cast(table.seconded) : nb::none();
    columns["front"] = table.front;
    columns["parameters"] = columns_of(table.parameters);
    columns["genomes"] = texts_of(table.genomes);
    columns["objectives"] = columns_of(table.objectives);
    columns["constraints"] = columns_of(table.constraints);
    columns["extras"] = columns_of(table.extras);
    return columns;
}

nb::dict importance(const std::filesystem::path& path) {
    const auto [table, shares] = interruptible([&](const std::stop_token& stop) {
        asyncopt::journal_table read = asyncopt::tabulate_journal(path, stop);
        std::vector<double> found = parameter_importance(read);
        return std::pair(std::move(read), std::move(found));
    });
    nb::dict by_name;
    for (std::size_t i = 0; i < shares.size(); ++i) by_name[to_python(table.parameters[i].name)] = shares[i];
    return by_name;
}

nb::object page(const std::filesystem::path& path) {
    return to_python(interruptible([&](const std::stop_token& stop) {
        return html_report(asyncopt::summarize_journal(path, stop), asyncopt::tabulate_journal(path, stop));
    }));
}

nb::tuple improvements(const std::filesystem::path& path) {
    const auto summary =
        interruptible([&](const std::stop_token& stop) { return asyncopt::summarize_journal(path, stop); });
    return nb::make_tuple(rows_of(summary.history), summary.evaluations);
}

nb::dict problem(const std::filesystem::path& path) {
    const auto summary =
        interruptible([&](const std::stop_token& stop) { return asyncopt::summarize_journal(path, stop); });
    nb::dict by_key;
    for (const auto& [key, value] : summary.problem) by_key[to_python(key)] = to_python(value);
    return by_key;
}

} // namespace

void bind_journals(nb::module_& scope) {
    scope.def("tabulate_journal", tabulate);
    scope.def("parameter_importance", importance);
    scope.def("html_report", page);
    scope.def("journal_problem", problem);
    scope.def("journal_improvements", improvements);
}

} // namespace starling::python
