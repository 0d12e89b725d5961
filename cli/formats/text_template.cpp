#include "formats/text_template.hpp"

#include "formats/parameters.hpp"

#include <starling/support/require.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <utility>

namespace starling::cli {

text_template::text_template(std::string_view text, const asyncopt::box& space, origin from) {
    std::size_t done = 0;
    const bool binary = text.find('\0') != std::string_view::npos;
    for (auto open = text.find('{'); !binary && open != std::string_view::npos; open = text.find('{', open + 1)) {
        const auto close = text.find_first_of("{}", open + 1);
        if (close == std::string_view::npos || text[close] != '}') continue;
        auto found = read(text.substr(open + 1, close - open - 1), open > 0 && text[open - 1] == '$', space, from);
        if (!found) continue;
        const bool doubled = open > 0 && text[open - 1] == '{' && text.substr(close).starts_with("}}");
        support::require(!doubled || from != origin::file, "a template has {{", found->name, "}}; write {", found->name,
                         "}, or { {", found->name, "} } for braces around the value");
        found->before = text.substr(done, open - done);
        placeholders_.push_back(std::move(*found));
        done = close + 1;
    }
    rest_ = text.substr(done);
}

std::optional<text_template::placeholder> text_template::read(std::string_view inside, bool after_dollar,
                                                              const asyncopt::box& space, origin from) {
    const std::string_view name = inside.substr(0, inside.find(':'));
    const bool bare = name.size() == inside.size();
    if (!is_name(name)) return std::nullopt;
    placeholder found{.before = {}, .name = std::string(name), .parameter = {}, .format = {}};
    for (Eigen::Index i = 0; i < space.dimension() && !found.parameter; ++i) {
        if (space[i].name == name) found.parameter = i;
    }
    const bool known = found.parameter || name == "seed" || name == "job" || name == "worker";
    if (after_dollar) {
        support::require(!known || !bare || from == origin::file, "${", name,
                         "} would become a $ before the value; write {", name, "}, or $", name,
                         " for a variable of the shell");
        if (bare && found.parameter) unknown_.push_back(support::concat("${", name, "}"));
        return std::nullopt;
    }
    if (known && !bare) found.format = number_format::read(inside.substr(name.size() + 1));
    if (known && (bare || found.format)) {
        support::require(found.parameter || !found.format || found.format->type == 'd', "{", inside, "}: ", name,
                         " is a whole number; use a format such as 5d");
        return found;
    }
    const bool one_word = std::ranges::all_of(inside, [](unsigned char c) { return std::isgraph(c) != 0; });
    if (bare || (known && one_word)) unknown_.push_back(support::concat("{", inside, "}"));
    return std::nullopt;
}

std::string text_template::fill(const asyncopt::box& space, const asyncopt::point& x,
                                const asyncopt::context& job) const {
    std::string text;
    for (const placeholder& p : placeholders_) {
        text += p.before;
        if (p.parameter) {
            const double value = x[*p.parameter];
            text += p.format ? p.format->write(value) : space[*p.parameter].text_of(value);
        } else {
            const std::uint64_t number = p.name == "seed"  ? job.seed >> 33U // fits any program's int
                                         : p.name == "job" ? job.job_id
                                                           : static_cast<std::uint64_t>(job.worker);
            text += p.format ? p.format->write(static_cast<double>(number)) : support::to_text(number);
        }
    }
    return text + rest_;
}

} // namespace starling::cli
