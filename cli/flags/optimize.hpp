#pragma once

#include "commands/optimize.hpp"
#include "commands/report.hpp"
#include "flags/kinds.hpp"

#include <boost/algorithm/string/join.hpp>

#include <cstdint>
#include <string>

namespace starling::cli {

/// Gives --function.
inline CLI::Option* add_space(CLI::App& app, problem_request& request) {
    app.option_defaults()->group("What to optimise");
    auto* const param =
        app.add_option("--param", request.parameters,
                       "NAME=LOW:HIGH[:log][:int][:step=0.5][:.3f]; a choice, NAME=A,B,C; or NAME=VALUE to fix it");
    param->type_name("SPEC")->allow_extra_args(false);
    add_repeated(app, "--when", request.conditions, "NAME:CHOICE=A,B: that parameter counts only with those options")
        ->type_name("SPEC")
        ->needs(param);
    auto* const function = app.add_option("--function", request.function, "A built-in function: " + function_names());
    function->type_name("NAME")->excludes(param);
    add_number<std::int64_t>(app, "--dim", request.dimension, "Its dimension (10)")->needs(function);
    return function;
}

inline void add_evaluation(CLI::App& app, problem_request& request, CLI::Option* function) {
    const auto named = [](const std::string& text) { return text.empty() ? "the name is empty" : ""; };
    app.add_option("--template", request.templates,
                   "Run each job in a folder of its own, with this file filled in; may be repeated")
        ->type_name("FILE")
        ->check(named)
        ->allow_extra_args(false)
        ->excludes(function);
    add_file(app, "--value-file", request.value_file, "Read the value from this file, which the program writes")
        ->excludes(function);
    app.add_option("--value-key", request.value_key, "Read the value from the last line with NAME = or NAME:")
        ->type_name("NAME")
        ->check(named)
        ->excludes(function);
    output_layout& output = request.output;
    auto* const residuals = add_number<int>(app, "--residuals", output.residuals,
                                            "It prints N residuals for a least-squares fit, in the place of the value");
    residuals->excludes(function);
    add_number<int>(app, "--objectives", output.objectives, "Or N objectives, for a Pareto front")
        ->excludes(function, residuals);
    add_number<int>(app, "--constraints", output.constraints, "It prints N more numbers, each to be kept <= 0")
        ->excludes(function);
    auto* const equalities =
        add_number<int>(app, "--equalities", output.equalities, "And then N, each to be kept at 0")->excludes(function);
    add_number<double>(app, "--equality-tolerance", output.tolerance, "How far from 0 those may be (1e-6)")
        ->needs(equalities);
    add_repeated(app, "--extra", output.extras, "Record the number after NAME = or NAME: too; may be repeated")
        ->type_name("NAME")
        ->check(named)
        ->excludes(function);
    auto* const timeout =
        add_number<double>(app, "--timeout", request.timeout, "End an evaluation after this many seconds; it fails");
    add_number<double>(app, "--hang-after", request.hang_after,
                       "Else end one at ten times the slowest so far, but not before this many seconds (60)")
        ->excludes(timeout);
    add_number<int>(app, "--threads", request.threads,
                    "Evaluations at once; 0 is one per core (a program: 1; --function: 0)");
}

inline void add_search(CLI::App& app, optimize_request& request) {
    asyncopt::options& options = request.options;
    app.add_flag("--maximize", request.maximize, "Look for the highest value");
    app.add_flag("--noisy", options.noisy, "The value varies by chance: judge points by their mean");
    add_repeated(app, "--subject-to", request.inequalities,
                 "Evaluate only where this holds, as in 'a + b <= 1'; may be repeated")
        ->type_name("TEXT");

    app.option_defaults()->group("When to stop");
    add_number<std::int64_t>(app, "--max-evaluations", options.max_evaluations, "The budget (10000)");
    add_number<double>(app, "--target", options.target, "Stop at a value this good or better");
    add_number<double>(app, "--max-time", options.max_time, "Stop after this many seconds");
    add_number<std::int64_t>(app, "--stall-evaluations", options.stall_evaluations, "Stop after N without improvement");
    add_number<std::int64_t>(app, "--max-initial-failures", options.max_initial_failures,
                             "Give up if the first N all fail (a fifth of the budget, 50 to 1000)");
    add_number<double>(app, "--max-outage", options.max_outage,
                       "Stop after waiting this many seconds for a model that is down (the run's time, 60 to 3600)");
    app.option_defaults()->group("How to search");
    app.add_option("--updater", request.updater.kind,
                   "The method: " + boost::join(asyncopt::any_updater::kinds(), ", ") + " (portfolio)")
        ->type_name("NAME");
    app.add_option("--start", request.starts, "A point to try first: NAME=VALUE,... or VALUE,...; may be repeated")
        ->type_name("POINT")
        ->allow_extra_args(false);
    auto* const from = add_repeated(app, "--from", request.from,
                                    "Search on from the results in a journal or a table; may be repeated");
    from->type_name("FILE");
    add_repeated(app, "--given", request.given, "The value that a parameter had in those, if they lack it")
        ->type_name("NAME=VALUE")
        ->needs(from);
    add_number<std::uint64_t>(app, "--seed", options.seed, "With one thread it fixes the whole run (0)");
    app.option_defaults()->group("Workers that may be wrong");
    auto* const validator = app.add_option("--validator", request.validator.kind,
                                           "What to check: none, optimistic, pessimistic or full-quorum (none)")
                                ->type_name("NAME");
    add_number<int>(app, "--quorum", request.validator.quorum, "Workers that must agree (2)")->needs(validator);
    add_number<double>(app, "--tolerance", request.validator.tolerance, "How far they may differ, as a share (1e-10)")
        ->needs(validator);
    add_number<double>(app, "--absolute-tolerance", request.validator.absolute_tolerance, "And beyond that (0)")
        ->needs(validator);
    app.option_defaults()->group("Output");
    add_file(app, "--journal", request.journal, "Record the run in this CSV file, and go on from what it holds");
    app.add_flag("--json", request.json, "Print the result as one JSON object");
    app.add_flag("--quiet", request.quiet, "Show no progress");
}

inline CLI::App* add_optimize(CLI::App& parent, optimize_request& request) {
    CLI::App& app = *parent.add_subcommand("optimize", "Find the minimum of a program's output or a built-in function");
    CLI::Option* const function = add_space(app, request.problem);
    app.add_flag("--shift", request.problem.shift, "Move its optimum to a place that the seed picks")->needs(function);
    app.add_flag("--rotate", request.problem.rotate, "Move its optimum and turn it")->needs(function);
    app.add_option("--name", request.name, "The model's name in the journal (the command)")->type_name("TEXT");
    add_evaluation(app, request.problem, function);
    add_search(app, request);
    app.footer(
        "The program follows --, and prints its value on its last line. In its arguments {NAME} stands for a\n"
        "parameter's value, {NAME:.3f} for a rounded one, and {seed}, {job} and {worker} for those of the\n"
        "evaluation.\n\n"
        "  starling optimize --function griewank --dim 10 --max-evaluations 50000 --seed 1 --json\n"
        "  starling optimize --param mass=0.1:10:log --param n=1:8:int -- ./model --mass {mass} -n {n}\n"
        "  starling optimize --param kernel=rbf,poly --param c=0.1:10:log --from old.csv -- ./model {kernel} {c}\n"
        "  starling optimize --param m=0:5 --template deck.in --threads 8 -- ./solver");
    return &app;
}

inline CLI::App* add_report(CLI::App& parent, report_request& request) {
    CLI::App& app = *parent.add_subcommand("report", "Summarise an optimisation's journal and draw its convergence");
    add_file(app, "journal", request.journal, "The journal; its run may still be going")->required();
    add_file(app, "--svg", request.svg, "Also draw the convergence as an SVG picture");
    add_file(app, "--html", request.html, "Write one page of plots: parameters, importance, front, failures, workers");
    add_file(app, "--table", request.table, "Write the results as plain CSV");
    app.add_flag("--json", request.json, "Print the summary and each improvement as one JSON object");
    return &app;
}

} // namespace starling::cli
