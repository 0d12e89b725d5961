#include "commands/problem.hpp"

#include "commands/choice.hpp"
#include "commands/program_fitness.hpp"
#include "commands/program_template.hpp"
#include "formats/parameters.hpp"

#include <asyncopt/functions.hpp>
#include <starling/support/require.hpp>

#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/mp11/algorithm.hpp>

#include <memory>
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

std::string shell_word(const std::string& word) {
    const bool plain = !word.empty() && word.find_first_of(" \t\n'\"\\$;&|<>()*?`#") == std::string::npos;
    return plain ? word : support::concat("'", boost::replace_all_copy(word, "'", "'\\''"), "'");
}

} // namespace

std::string function_names() {
    return boost::join(built_in_names(), ", ");
}

asyncopt::box space_of(const problem_request& request) {
    if (!request.function.empty())
        return with_built_in(request, [&](const auto& f) { return f.space(request.dimension); });
    support::require(!request.parameters.empty(),
                     request.program.empty()
                         ? "nothing to optimise: give --function NAME, or --param NAME=LOW:HIGH for each parameter"
                         : "the program has no parameters; give --param NAME=LOW:HIGH for each");
    std::vector<asyncopt::parameter> parameters;
    parameters.reserve(request.parameters.size());
    for (const std::string& spec : request.parameters) parameters.push_back(read_parameter(spec));
    for (const std::string& spec : request.conditions) read_condition(spec, parameters);
    const asyncopt::box stated(std::move(parameters));
    return request.program.empty() ? stated : program_template(request, stated).rounded(stated);
}

void require_stated_rounding(const problem_request& request, const asyncopt::box& space) {
    for (Eigen::Index i = 0; const std::string& spec : request.parameters) {
        const asyncopt::parameter& p = space[i++];
        support::require(asyncopt::is_rounded(read_parameter(spec)) == asyncopt::is_rounded(p), "a format rounds ",
                         p.name, ", which the pool must know; write --param ", spec, ":.",
                         p.decimals.value_or(p.significant_digits.value_or(0)), p.decimals ? "f" : "g",
                         " here and for 'starling serve'");
    }
}

int threads_of(const problem_request& request) {
    return request.threads.value_or(request.function.empty() ? 1 : 0);
}

any_fitness fitness_of(const problem_request& request, const asyncopt::box& space, std::uint64_t seed) {
    if (request.function.empty()) {
        support::require(!request.program.empty(),
                         "nothing to optimise: give --function NAME, or --param and a program after --");
        return [program = std::make_shared<const program_fitness>(request, space)](
                   const asyncopt::point& x, const asyncopt::context& job) { return (*program)(x, job); };
    }
    support::require(request.program.empty(), "give either --function or a program after --, not both");
    return with_built_in(request, [&]<class Function>(Function f) -> any_fitness {
        if (request.shift) f = Function::shifted(request.dimension, seed);
        if (request.rotate) f = Function::rotated(request.dimension, seed);
        return [f](const asyncopt::point& x, const asyncopt::context& /*job*/) { return f(x); };
    });
}

std::string name_of(const problem_request& request) {
    using support::concat;
    if (!request.function.empty())
        return concat(request.function, request.rotate ? " --rotate" : request.shift ? " --shift" : "");
    std::vector<std::string> words;
    const output_layout& output = request.output;
    for (const auto& [flag, count] :
         {std::pair{"--residuals ", output.residuals}, std::pair{"--objectives ", output.objectives},
          std::pair{"--constraints ", output.constraints}, std::pair{"--equalities ", output.equalities}}) {
        if (count > 0) words.push_back(concat(flag, count));
    }
    if (output.equalities > 0) words.push_back(concat("--equality-tolerance ", output.tolerance));
    for (const std::string& file : request.templates) words.push_back("--template " + shell_word(file));
    if (!request.value_file.empty()) words.push_back("--value-file " + shell_word(request.value_file));
    if (!request.value_key.empty()) words.push_back("--value-key " + shell_word(request.value_key));
    if (!words.empty()) words.emplace_back("--");
    for (const std::string& word : request.program) words.push_back(shell_word(word));
    return boost::join(words, " ");
}

} // namespace starling::cli
