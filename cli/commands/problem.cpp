#include "commands/problem.hpp"

#include "commands/choice.hpp"
#include "commands/program_fitness.hpp"
#include "formats/parameters.hpp"

#include <asyncopt/functions.hpp>
#include <starling/detail/require.hpp>

#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/mp11/algorithm.hpp>

#include <tuple>
#include <utility>

namespace starling::cli {
namespace {

std::vector<std::string> built_in_names() {
    return {"sphere", "griewank", "ackley", "rastrigin", "rosenbrock"};
}

template <class Use>
auto with_built_in(const problem_request& request, const Use& use) {
    using namespace asyncopt::functions;
    const std::tuple<sphere, griewank, ackley, rastrigin, rosenbrock> all;
    return boost::mp11::mp_with_index<5>(choose(built_in_names(), "--function", request.function),
                                         [&](auto i) { return use(std::get<i>(all)); });
}

} // namespace

std::string function_names() {
    return boost::join(built_in_names(), ", ");
}

asyncopt::box space_of(const problem_request& request) {
    if (!request.function.empty())
        return with_built_in(request, [&](const auto& f) { return f.space(request.dimension); });
    detail::require(!request.parameters.empty(),
                    request.program.empty()
                        ? "nothing to optimise: give --function NAME, or --param NAME=LOW:HIGH for each parameter"
                        : "the program has no parameters; give --param NAME=LOW:HIGH for each");
    std::vector<asyncopt::parameter> parameters;
    parameters.reserve(request.parameters.size());
    for (const std::string& spec : request.parameters) parameters.push_back(read_parameter(spec));
    return asyncopt::box(std::move(parameters));
}

any_fitness fitness_of(const problem_request& request, const asyncopt::box& space, std::uint64_t seed) {
    if (request.function.empty()) {
        detail::require(!request.program.empty(),
                        "nothing to optimise: give --function NAME, or --param and a program after --");
        return program_fitness(request.program, space, request.constraints);
    }
    detail::require(request.program.empty(), "give either --function or a program after --, not both");
    return with_built_in(request, [&]<class Function>(Function f) -> any_fitness {
        if (request.shift) f = Function::shifted(request.dimension, seed);
        if (request.rotate) f = Function::rotated(request.dimension, seed);
        return [f](const asyncopt::point& x, const asyncopt::context& /*job*/) { return f(x); };
    });
}

std::string name_of(const problem_request& request) {
    using detail::concat;
    std::string name =
        concat(request.function, request.rotate ? " --rotate" : "", request.shift && !request.rotate ? " --shift" : "");
    if (request.constraints > 0) name = concat("--constraints ", request.constraints, " --");
    for (const std::string& word : request.program) {
        const bool plain = !word.empty() && word.find_first_of(" \t\n'\"\\$;&|<>()*?`#") == std::string::npos;
        name += concat(name.empty() ? "" : " ",
                       plain ? word : concat("'", boost::replace_all_copy(word, "'", "'\\''"), "'"));
    }
    return name;
}

} // namespace starling::cli
