#pragma once

#include <asyncopt/outcome.hpp>
#include <starling/detail/require.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

namespace starling::asyncopt::detail {

enum class stance : std::uint8_t { full_quorum, pessimistic, optimistic };

/// Any validator's settings.
struct validation_rules {
    stance kind = stance::optimistic;
    int quorum = 2;
    double tolerance = 0;
    double absolute_tolerance = 0;
    int pardons = 0;
    std::optional<double> rate{};

    /// Throws argument_error for settings that cannot work.
    [[nodiscard]] validation_rules checked(std::string_view call) const {
        using starling::detail::require_between;
        require_between(call, "quorum", quorum, 2, 100);
        require_between(call, "tolerance", tolerance, 0, 1);
        require_between(call, "absolute_tolerance", absolute_tolerance, 0, 1e300);
        require_between(call, "pardons", pardons, 0, 1'000'000);
        starling::detail::require(!rate || (*rate > 0 && *rate <= 1), call, ": verification_rate = ", rate.value_or(0),
                                  " is out of range; use above 0, up to 1, or leave it unset");
        return *this;
    }

    /// Whether both succeeded, with the same value and constraints.
    [[nodiscard]] bool agree(const outcome& a, const outcome& b) const {
        const auto close = [this](double u, double v) {
            if (!std::isfinite(u) || !std::isfinite(v)) return !std::isfinite(u) && !std::isfinite(v);
            return std::abs(u - v) <= absolute_tolerance + tolerance * std::max(std::abs(u), std::abs(v));
        };
        return !a.failed() && !b.failed() && close(a.value(), b.value()) &&
               std::ranges::equal(a.constraints(), b.constraints(), close);
    }
};

} // namespace starling::asyncopt::detail
