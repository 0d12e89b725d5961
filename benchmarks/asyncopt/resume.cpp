// What a journal costs to write, and to resume beside merely parsing it.

#include "../measure.hpp"
#include "benchmarks.hpp"

#include <asyncopt/asyncopt.hpp>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>

namespace bench {
namespace {

namespace asyncopt = starling::asyncopt;
using asyncopt::functions::rastrigin;

/// Checks every line and reads every number.
void parse_journal(const std::filesystem::path& path, const asyncopt::box& space) {
    asyncopt::detail::journal_reader reader(path);
    while (const auto row = reader.next()) {
        if (row->x.front() != ',' && !asyncopt::detail::point_cells(space).read(row->x).allFinite())
            throw std::runtime_error("the journal holds a point that is not finite");
    }
}

template <class Updater>
void report_resume(const std::string& name, const Updater& updater, const std::filesystem::path& path) {
    constexpr std::int64_t evaluations = 1'000'000;
    const asyncopt::box space = rastrigin::space(10);
    asyncopt::options options{.max_evaluations = evaluations, .threads = 1};
    const auto run = [&] { asyncopt::minimize(rastrigin::shifted(10, 1), space, updater, options); };
    const double unrecorded = seconds_of(run);
    std::filesystem::remove(options.journal.path = path);
    const double recorded = seconds_of(run);
    double parsing = 1e9;
    double resuming = 1e9;
    for (int turn = 0; turn < 3; ++turn) {
        parsing = std::min(parsing, seconds_of([&] { parse_journal(path, space); }));
        resuming = std::min(resuming, seconds_of(run));
    }
    print_row({name, concat(std::filesystem::file_size(path) / 1'000'000), fixed(recorded - unrecorded, 1),
               fixed(parsing, 2), fixed(resuming, 2), fixed(resuming / parsing, 1)});
    std::filesystem::remove(path);
}

} // namespace

void resume(const std::filesystem::path& results) {
    print_row({"a million evaluations", "MB", "writing, s", "parsing, s", "resuming, s", "ratio"});
    report_resume("differential evolution", asyncopt::differential_evolution{}, results / "journal");
    report_resume("CMA-ES", asyncopt::cma_es{}, results / "journal");
    report_resume("portfolio", asyncopt::portfolio{}, results / "journal");
}

} // namespace bench
