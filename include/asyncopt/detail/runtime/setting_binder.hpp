#pragma once

#include <starling/kinds.hpp>
#include <starling/support/require.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace starling::asyncopt::detail {

/// Writes settings that were given by name into a policy's fields, and records the value of each field.
class setting_binder {
public:
    using values = std::map<std::string, std::variant<double, std::string>>;

    setting_binder(std::string_view call, values given) : call_(call), given_(std::move(given)) {}

    template <support::number T>
    void operator()(const std::string& name, T& field) {
        if (const auto given = take(name)) {
            const double* const number = std::get_if<double>(&given.mapped());
            if (number == nullptr) support::refuse_setting(call_, name, shown(given.mapped()), " is not a number");
            constexpr double most = std::same_as<T, int> ? 2e9 : 9e18;
            support::require_setting(std::floating_point<T> ||
                                         (*number == std::round(*number) && std::abs(*number) <= most),
                                     call_, name, *number, " is not a whole number, or is far too large");
            field = static_cast<T>(*number);
        }
        all_[name] = static_cast<double>(field);
    }

    /// 0 or 1.
    void operator()(const std::string& name, bool& field) {
        int number = field ? 1 : 0;
        (*this)(name, number);
        support::require_between(call_, name, number, 0, 1);
        field = number == 1;
    }

    /// A field that is unset has the value `automatic`.
    template <support::number T>
    void operator()(const std::string& name, std::optional<T>& field) {
        const auto given = find(name);
        if (given != given_.end() && given->second != values::mapped_type("automatic"))
            return (*this)(name, field.emplace());
        take(name);
        all_[name] = "automatic";
    }

    /// The kind of an inner updater, whose own settings have `name` and a dot in front.
    void operator()(const std::string& name, std::string& kind, values& settings) {
        if (const auto given = take(name)) {
            const std::string* const text = std::get_if<std::string>(&given.mapped());
            if (text == nullptr) support::refuse_setting(call_, name, shown(given.mapped()), " is not a name");
            kind = *text;
        }
        all_[name] = kind;
        for (auto next = given_.lower_bound(name + "."); next != given_.end() && next->first.starts_with(name + ".");) {
            settings[next->first.substr(name.size() + 1)] = next->second;
            all_.insert(given_.extract(next++));
        }
    }

    /// `choices` are the names of the enumeration's values, in order.
    template <class Enumeration>
    void operator()(const std::string& name, Enumeration& field, const std::vector<std::string>& choices) {
        if (const auto given = take(name)) {
            const std::string* const text = std::get_if<std::string>(&given.mapped());
            const auto found = std::ranges::find_if(
                choices, [&](const std::string& one) { return text != nullptr && same_name(one, *text); });
            support::require_setting(found != choices.end(), call_, name, shown(given.mapped()), " is not one of ",
                                     support::comma_list(choices));
            field = static_cast<Enumeration>(found - choices.begin());
        }
        all_[name] = choices[static_cast<std::size_t>(field)];
    }

    /// Every field's value. Throws argument_error for a setting that no field has taken.
    [[nodiscard]] const values& finish(std::string_view kind) const {
        if (given_.empty()) return all_;
        std::vector<std::string> names;
        names.reserve(all_.size());
        for (const auto& [name, value] : all_) names.push_back(name);
        support::refuse_setting(call_, given_.begin()->first, shown(given_.begin()->second), " is no setting of ", kind,
                                ", which has ", support::comma_list(names));
    }

private:
    values::iterator find(const std::string& name) {
        return std::ranges::find_if(given_, [&](const auto& one) { return same_name(one.first, name); });
    }

    values::node_type take(const std::string& name) {
        const auto found = find(name);
        return found != given_.end() ? given_.extract(found) : values::node_type();
    }

    static std::string shown(const values::mapped_type& value) {
        const double* const number = std::get_if<double>(&value);
        return number != nullptr ? support::to_text(*number) : support::concat("'", std::get<std::string>(value), "'");
    }

    std::string_view call_;
    values given_;
    values all_;
};

} // namespace starling::asyncopt::detail
