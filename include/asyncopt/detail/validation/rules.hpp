#pragma once

#include <asyncopt/detail/search/scoring.hpp>
#include <asyncopt/observation.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace starling::asyncopt::detail {

enum class validator_kind : std::uint8_t { full_quorum, pessimistic, optimistic, none };

/// Any validator's settings.
struct validation_rules {
    validator_kind kind = validator_kind::optimistic;
    int quorum = 2;
    double tolerance = 0;
    double absolute_tolerance = 0;
    int pardons = 0;
    std::optional<double> rate{};
    std::vector<double> sizes{}; ///< typical ones, of the value, each constraint and each objective

    /// Throws argument_error for settings that cannot work.
    [[nodiscard]] validation_rules checked(std::string_view call) const {
        using support::require_between;
        require_between(call, "quorum", quorum, 2, 100);
        require_between(call, "tolerance", tolerance, 0, 1);
        require_between(call, "absolute_tolerance", absolute_tolerance, 0, 1e300);
        require_between(call, "pardons", pardons, 0, 1'000'000);
        if (!rate) return *this;
        support::require_setting(*rate > 0 && *rate <= 1, call, "verification_rate", *rate,
                                 " is out of range; use above 0, up to 1, or leave it unset");
        return *this;
    }

    /// Whether both succeeded, with the same numbers. Extras do not count.
    [[nodiscard]] bool agree(const observation& a, const observation& b) const {
        if (a.failed() || b.failed() || a.constraints.size() != b.constraints.size()) return false;
        for (std::size_t i = 0; i < a.constraints.size(); ++i) {
            if (!close(a.constraints[i], b.constraints[i], i + 1)) return false;
        }
        return close(value_of(a, 1), value_of(b, 1), 0) && (!(a.parts || b.parts) || parts_agree(a, b));
    }

    /// Residuals are compared as a vector, by what their difference could add to the sum of squares.
    [[nodiscard]] bool parts_agree(const observation& a, const observation& b) const {
        if (a.objectives().size() != b.objectives().size() || a.residuals().size() != b.residuals().size())
            return false;
        for (std::size_t k = 0; k < a.objectives().size(); ++k) {
            if (!close(a.objectives()[k], b.objectives()[k], a.constraints.size() + k + 1)) return false;
        }
        double gap = 0;
        for (std::size_t k = 0; k < a.residuals().size(); ++k) gap += std::pow(a.residuals()[k] - b.residuals()[k], 2);
        const double sum = std::abs(value_of(a, 1));
        return !std::isfinite(sum) || gap == 0 || close(sum, sum + std::sqrt(gap * sum) + gap, 0);
    }

    /// A number near 0 counts as a thousandth of its typical size. The cap keeps liars from widening that at will.
    [[nodiscard]] bool close(double u, double v, std::size_t which) const {
        if (!std::isfinite(u) || !std::isfinite(v)) return !std::isfinite(u) && !std::isfinite(v);
        const double least = which < sizes.size() ? std::min(1e-3 * sizes[which], 10.0) : 0;
        return std::abs(u - v) <= absolute_tolerance + tolerance * std::max({std::abs(u), std::abs(v), least});
    }
};

} // namespace starling::asyncopt::detail
