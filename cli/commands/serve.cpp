#include "commands/serve.hpp"

#include "commands/pool.hpp"

#include <asyncopt/executors/boinc_project.hpp>

namespace starling::cli {

exit_status serve(const serve_request& request) {
    const std::string name = request.search.name.empty() ? request.search.problem.function : request.search.name;
    if (request.boinc_app.empty()) return serve_pool(request, name);
    asyncopt::boinc_project project{request.folder, request.boinc_app, name, request.units, request.jobs_per_unit};
    project.deadline = request.deadline.value_or(project.deadline);
    project.create_work = request.create_work;
    return run_search(search_with(project, request.search), space_of(request.search.problem), request.search, name);
}

} // namespace starling::cli
