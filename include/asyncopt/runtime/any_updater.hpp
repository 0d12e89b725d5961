#pragma once

#include <asyncopt/detail/search/any_state.hpp>
#include <asyncopt/spaces/bits.hpp>
#include <asyncopt/spaces/region.hpp>
#include <asyncopt/updaters/updater.hpp>
#include <starling/detail/compiled.hpp>

#include <map>
#include <string>
#include <variant>
#include <vector>

namespace starling::asyncopt {

/// A number, or the name of one of a setting's choices.
using setting_value = std::variant<double, std::string>;

/// A built-in updater, whose kind and settings are values: `{"cma-es", {{"step", 0.1}}}`. It gives the same
/// run as the updater of that name.
struct any_updater {
    std::string kind = "portfolio"; ///< one of `kinds()`; `_` may stand for `-`
    /// By the names of that updater's fields. Those left out have their defaults.
    std::map<std::string, setting_value> settings{};

    template <starling::detail::lazy = void>
    static std::vector<std::string> kinds();

    /// Every setting of this kind, with the value that it will have. Throws argument_error, as `start` does, for an
    /// unknown kind or setting, or a value of the wrong type.
    template <starling::detail::lazy = void>
    [[nodiscard]] std::map<std::string, setting_value> all_settings() const;

    template <starling::detail::lazy = void>
    [[nodiscard]] detail::any_state<region> start(const region& domain, const run_plan& plan) const;

    /// Bits are searched by `cellular`, `panmictic` and `islands`. The default kind stands for their default updater.
    template <starling::detail::lazy = void>
    [[nodiscard]] detail::any_state<bits> start(const bits& space, const run_plan& plan) const;
};

} // namespace starling::asyncopt

#ifndef STARLING_COMPILED
#include <asyncopt/detail/runtime/updater_table.hpp>
#endif
