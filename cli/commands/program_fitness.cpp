#include "commands/program_fitness.hpp"

#include "formats/program_output.hpp"
#include "process/run_program.hpp"

#include <starling/detail/require.hpp>
#include <starling/detail/say.hpp>

#include <boost/algorithm/string/join.hpp>

namespace starling::cli {

program_fitness::program_fitness(const std::vector<std::string>& program, const asyncopt::box& space, int constraints)
    : command_(program, space), constraints_(constraints) {
    detail::require_between("optimize", "--constraints", constraints, 0, 1000);
    prepare_to_run(program.front());
    for (const std::string& word : command_.unknown()) {
        detail::note(word, " names no parameter, and is passed on as it stands");
    }
}

asyncopt::outcome program_fitness::operator()(const asyncopt::point& x, const asyncopt::context& job) const {
    const std::vector<std::string> arguments = command_.fill(x, job);
    const program_run run = run_program(arguments, job.stop);
    asyncopt::outcome result =
        run.fault.empty() ? read_output(run.output, constraints_) : asyncopt::failure("the program " + run.fault);
    if (!result.failed()) return result;
    return asyncopt::failure(result.cause() + excerpt("$ " + boost::join(arguments, " ")) +
                             excerpt(run.errors.empty() ? run.output : run.errors));
}

} // namespace starling::cli
