#pragma once

#include <asyncopt/detail/search/any_state.hpp>
#include <asyncopt/detail/validation/rules.hpp>
#include <asyncopt/evaluation.hpp>
#include <asyncopt/options.hpp>
#include <asyncopt/spaces/box.hpp>
#include <asyncopt/spaces/region.hpp>
#include <asyncopt/spaces/space.hpp>
#include <asyncopt/validators/validator.hpp>
#include <starling/support/require.hpp>

#include <functional>
#include <string_view>

namespace starling::asyncopt::detail {

/// A call of `minimize` or `maximize`, less its fitness and options. What it points to outlives it.
template <search_space Space, class Updater, validator Validator>
struct run_request {
    using space_type = Space;
    using updater_type = Updater;
    using validator_type = Validator;
    using genome = typename Space::genome_type;

    std::string_view call;
    bool maximize = false;
    const Space* space;
    const Updater* updater;
    const Validator* validator;
    std::function<void(const evaluation<genome>&)> observer; ///< may be empty
};

/// The two requests that `starling::compiled` holds the code for.
using plain_request = run_request<box, erased_updater<region>, no_validator>;
using validated_request = run_request<box, erased_updater<region>, validation_rules>;

/// Throws argument_error for the options that a search does not check itself.
inline void check(std::string_view call, const options& settings) {
    using support::require_setting;
    support::require_between(call, "max_evaluations", settings.max_evaluations, 1, 1'000'000'000'000'000'000);
    if (const auto time = settings.max_time)
        require_setting(time->count() > 0, call, "max_time", time->count(), " s must be above 0");
    if (const auto time = settings.timeout)
        require_setting(time->count() > 0, call, "timeout", time->count(), " s must be above 0");
    if (const auto time = settings.max_outage)
        require_setting(time->count() >= 0, call, "max_outage", time->count(), " s must not be below 0");
    require_setting(settings.hang_after.count() > 0, call, "hang_after", settings.hang_after.count(),
                    " s must be above 0");
}

} // namespace starling::asyncopt::detail
