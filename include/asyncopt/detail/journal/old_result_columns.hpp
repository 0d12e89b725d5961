#pragma once

#include <asyncopt/spaces/axis.hpp>
#include <asyncopt/spaces/box.hpp>
#include <starling/support/require.hpp>
#include <starling/support/text.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace starling::asyncopt::detail {

inline std::string folded(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lower;
}

/// The header of a table of old results. A name is looked for as it is written, and then in any case.
class old_result_columns {
public:
    using column = std::optional<std::size_t>;

    explicit old_result_columns(const std::vector<std::string>& names) : names_(names) {
        for (std::size_t i = 0; i < names.size(); ++i) {
            if (i == 0 && names[i].starts_with('#'))
                names_[i].erase(0, names[i].find_first_not_of("# ")); // as NumPy has it
            places_.emplace(folded(names_[i]), i);
        }
    }

    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
    [[nodiscard]] bool has(std::string_view name) const { return places_.contains(folded(name)); }

    /// The column of that name, which from then on is taken. Throws argument_error if there are two.
    column take(std::string_view name) {
        std::vector<std::size_t> found;
        for (auto [next, end] = places_.equal_range(folded(name)); next != end; ++next) {
            if (!taken_.contains(next->second)) found.push_back(next->second);
        }
        if (std::ranges::any_of(found, [&](std::size_t i) { return names_[i] == name; }))
            std::erase_if(found, [&](std::size_t i) { return names_[i] != name; });
        support::require(found.size() < 2, "two columns are named '", name, "'; rename one");
        if (found.empty()) return std::nullopt;
        taken_.insert(found.front());
        return found.front();
    }

    /// As a journal, Optuna or a person names it.
    column take(const box& space, Eigen::Index i) {
        const std::string own = space[i].name.empty() ? support::to_text(i) : space[i].name;
        for (const std::string& name : {"x_" + own, "params_" + own}) {
            if (const column found = take(name)) return found;
        }
        return has("checksum") || (has("violation") && has("job")) ? std::nullopt : take(name_of(space[i], i));
    }

    /// Those named `prefix` and a number, counting from `first`.
    std::vector<std::size_t> take_numbered(std::string_view prefix, std::size_t first) {
        std::vector<std::size_t> all;
        while (const column found = take(support::concat(prefix, first + all.size()))) all.push_back(*found);
        return all;
    }

    /// The columns that are left, and are named as those of parameters are.
    [[nodiscard]] std::vector<std::size_t> other_parameters() const {
        std::vector<std::size_t> all;
        for (std::size_t i = 0; i < names_.size(); ++i) {
            if (!taken_.contains(i) && (names_[i].starts_with("x_") || names_[i].starts_with("params_")))
                all.push_back(i);
        }
        return all;
    }

private:
    std::vector<std::string> names_;
    std::multimap<std::string, std::size_t> places_; ///< by folded name
    std::set<std::size_t> taken_;
};

} // namespace starling::asyncopt::detail
