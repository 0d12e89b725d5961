#pragma once

#include "commands/pool.hpp"
#include "commands/serve.hpp"
#include "flags/kinds.hpp"
#include "flags/optimize.hpp"

#include <cstdint>
#include <string>

namespace starling::cli {

inline CLI::App* add_on_folder(CLI::App& parent, const std::string& name, const std::string& help,
                               std::string& folder) {
    CLI::App* const app = parent.add_subcommand(name, help)->group("Many machines");
    add_file(*app, "folder", folder, "The pool's folder")->type_name("FOLDER")->required();
    return app;
}

inline CLI::App* add_broker(CLI::App& parent, pool_request& request) {
    CLI::App* const app =
        add_on_folder(parent, "broker", "Run a pool's broker, and make its folder if that is new", request.folder);
    app->add_option("--listen", request.listen, "Where it listens; the folder remembers it (127.0.0.1:4222)")
        ->type_name("HOST:PORT");
    app->add_option("--address", request.address, "Where workers find it, if that differs")->type_name("HOST:PORT");
    return app;
}

inline CLI::App* add_enroll(CLI::App& parent, pool_request& request) {
    CLI::App* const app =
        add_on_folder(parent, "enroll", "Admit a worker to a pool, and write its credentials", request.folder);
    app->add_option("worker", request.worker, "Any name for it")->type_name("NAME")->required();
    add_file(*app, "--out", request.out, "The credentials (NAME.credentials)");
    return app;
}

inline CLI::App* add_revoke(CLI::App& parent, pool_request& request) {
    CLI::App* const app = add_on_folder(parent, "revoke", "Shut a worker out of a pool", request.folder);
    app->add_option("worker", request.worker, "Its name")->type_name("NAME")->required();
    return app;
}

inline CLI::App* add_status(CLI::App& parent, pool_request& request) {
    CLI::App* const app = add_on_folder(parent, "status", "Show a pool's workers, jobs and best value", request.folder);
    app->add_flag("--json", request.json, "Print them as one JSON object");
    return app;
}

inline CLI::App* add_serve(CLI::App& parent, serve_request& request) {
    CLI::App& app =
        *add_on_folder(parent, "serve", "Optimise on the workers of a pool, or of a BOINC project", request.folder);
    add_space(app, request.search.problem);
    app.add_option("--name", request.search.name, "Any name for the model; its workers must give the same")
        ->type_name("TEXT");
    add_search(app, request.search);
    app.option_defaults()->group("Lost jobs");
    auto* const lease = add_number<double>(app, "--lease", request.lease,
                                           "Pass on the job of a worker that is silent for this many seconds (30)");
    add_number<double>(app, "--deadline", request.deadline,
                       "Give a job up after this many seconds (never; BOINC: 259200)");
    app.option_defaults()->group("BOINC");
    auto* const boinc =
        app.add_option("--boinc", request.boinc_app, "FOLDER is a BOINC project's, and this is its application");
    boinc->type_name("APP")->excludes(lease);
    add_number<std::int64_t>(app, "--units", request.units, "Work units out at once (100)")->needs(boinc);
    add_number<std::int64_t>(app, "--jobs-per-unit", request.jobs_per_unit, "Evaluations in each (1)")->needs(boinc);
    add_list(app, "--create-work", request.create_work, "Further arguments of create_work")
        ->type_name("A,B,...")
        ->needs(boinc);
    app.footer("  starling serve pool --param mass=0.1:10:log --validator optimistic --journal run.csv");
    return &app;
}

inline CLI::App* add_work(CLI::App& parent, work_request& request) {
    CLI::App& app =
        *parent.add_subcommand("work", "Evaluate a pool's jobs with a program of your own")->group("Many machines");
    add_file(app, "credentials", request.credentials, "As 'starling enroll' has written them")->required();
    CLI::Option* const function = add_space(app, request.problem);
    app.add_option("--name", request.name, "The model's name, as the pool has it")->type_name("TEXT");
    add_evaluation(app, request.problem, function);
    app.footer("The parameters must be the pool's, and the program follows -- as for 'starling optimize'.\n\n"
               "  starling work lab.credentials --param mass=0.1:10:log -- ./model --mass {mass}");
    return &app;
}

} // namespace starling::cli
