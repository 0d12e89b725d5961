#include "formats/command_template.hpp"

#include "formats/parameters.hpp"

#include <starling/detail/require.hpp>
#include <starling/detail/text.hpp>

#include <cstddef>
#include <map>
#include <set>
#include <utility>

namespace starling::cli {

using asyncopt::context;
using detail::to_text;

command_template::command_template(const std::vector<std::string>& arguments, const asyncopt::box& space) {
    std::map<std::string, piece> known{
        {"seed",
         [](const asyncopt::point&, const context& job) { return to_text(job.seed >> 33U); }}, // fits any program's int
        {"job", [](const asyncopt::point&, const context& job) { return to_text(job.job_id); }},
        {"worker", [](const asyncopt::point&, const context& job) { return to_text(job.worker); }}};
    for (Eigen::Index i = 0; i < space.dimension(); ++i) {
        known[space[i].name] = [i, p = space[i]](const asyncopt::point& x, const context&) {
            return write_value(p, x[i]);
        };
    }

    std::set<std::string> used;
    for (const std::string& argument : arguments) {
        auto& pieces = arguments_.emplace_back();
        const auto literal = [&](std::string text) {
            pieces.emplace_back([text = std::move(text)](const asyncopt::point&, const context&) { return text; });
        };
        std::size_t done = 0;
        for (auto open = argument.find('{'); open != std::string::npos; open = argument.find('{', open + 1)) {
            const auto close = argument.find_first_of("{}", open + 1);
            if (close == std::string::npos || argument[close] != '}') continue;
            const std::string name = argument.substr(open + 1, close - open - 1);
            if (const auto found = known.find(name); found != known.end()) {
                detail::require(open == 0 || argument[open - 1] != '$', "${", name,
                                "} would become a $ before the value; write {", name, "}, or $", name,
                                " for a variable of the shell");
                literal(argument.substr(done, open - done));
                pieces.push_back(found->second);
                used.insert(name);
                done = close + 1;
            } else if (is_name(name)) {
                unknown_.push_back("{" + name + "}");
            }
        }
        literal(argument.substr(done));
    }

    for (Eigen::Index i = 0; i < space.dimension(); ++i) {
        const auto& p = space[i];
        detail::require(used.contains(p.name) || p.lower == p.upper, "the program never gets the parameter ", p.name,
                        "; write {", p.name, "} in its arguments",
                        unknown_.empty() ? "" : ", which do have " + unknown_.front());
    }
}

std::vector<std::string> command_template::fill(const asyncopt::point& x, const context& job) const {
    std::vector<std::string> filled;
    for (const auto& pieces : arguments_) {
        std::string& argument = filled.emplace_back();
        for (const piece& part : pieces) argument += part(x, job);
    }
    return filled;
}

} // namespace starling::cli
