#include "commands/serve.hpp"

#include "commands/pool.hpp"

#include <asyncopt/executors/boinc_project.hpp>

namespace starling::cli {

exit_status serve(const serve_request& request) {
    const std::string name = request.search.name.empty() ? request.search.problem.function : request.search.name;
    if (request.boinc_app.empty()) return optimize(request.search, pool_engine(request, name), name);
    asyncopt::boinc_project project{request.folder, request.boinc_app, name, request.units, request.jobs_per_unit};
    project.deadline = request.deadline.value_or(project.deadline);
    project.create_work = request.create_work;
    const auto engine = [&](asyncopt::detail::text_source& source) {
        asyncopt::detail::backend_traits<asyncopt::boinc_project>::coordinate(project, source);
    };
    return optimize(request.search, engine, name);
}

} // namespace starling::cli
