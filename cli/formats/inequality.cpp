#include "formats/inequality.hpp"

#include "formats/text.hpp"

#include <starling/support/formula.hpp>

#include <limits>
#include <string>
#include <utility>

namespace starling::cli {

asyncopt::box with_inequality(asyncopt::box space, std::string_view text) {
    using side = support::formula<double>;
    support::formula_reader<double> reader("--subject-to", text, 1, [&](std::string_view name) -> side {
        for (Eigen::Index i = 0; i < space.dimension(); ++i) {
            if (space[i].name != name) continue;
            reader.require(!space[i].has_names(), "the options of ", name, " are names, not numbers");
            return [i](const asyncopt::point& x) { return x[i]; };
        }
        return {};
    });
    side left = reader.sum();
    reader.require(!reader.rest().empty(), "it compares nothing; use <, <=, > or >=");
    while (!reader.rest().empty()) {
        const double sign = reader.take("<") ? 1 : -1;
        reader.require(sign > 0 || reader.take(">"), "it has ", shown(reader.rest()),
                       " in the place of <, <=, > or >=");
        const double least = reader.take("=") ? 0 : std::numeric_limits<double>::min();
        side right = reader.sum();
        space = space.subject_to(std::string(text),
                                 [=](const asyncopt::point& x) { return sign * (left(x) - right(x)) + least; });
        left = std::move(right);
    }
    return space;
}

} // namespace starling::cli
