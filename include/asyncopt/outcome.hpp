#pragma once

#include <starling/support/text.hpp>

#include <cmath>
#include <concepts>
#include <initializer_list>
#include <limits>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace starling::asyncopt {

/// What one evaluation gave. A plain number converts to it; `constrained` and `failure` make the other kinds.
class outcome {
public:
    outcome(double value) : value_(value) {} // NOLINT(*-explicit-*): a fitness returns plain numbers

    [[nodiscard]] double value() const { return value_; }
    [[nodiscard]] std::span<const double> constraints() const { return constraints_; }

    /// The sum of the constraints that are above 0.
    [[nodiscard]] double violation() const {
        double sum = 0;
        for (const double g : constraints_) sum += g <= 0 ? 0 : g; // keeps a NaN
        return sum;
    }

    /// Whether the violation is not finite, or the point is feasible and its value is not.
    [[nodiscard]] bool failed() const {
        const double excess = violation();
        return !std::isfinite(excess == 0 ? value_ : excess);
    }

    /// Why the evaluation failed; empty if it did not.
    [[nodiscard]] std::string cause() const {
        if (!failed() || !cause_.empty()) return cause_;
        const bool feasible = violation() == 0;
        const double number = feasible ? value_ : violation();
        return support::concat(feasible ? "the fitness returned " : "a constraint was ",
                               std::isnan(number) ? "NaN" : support::to_text(number));
    }

private:
    friend outcome failure(std::string cause);
    friend outcome constrained(double value, std::vector<double> constraints);

    double value_;
    std::vector<double> constraints_;
    std::string cause_;
};

/// An evaluation that gave no value.
inline outcome failure(std::string cause) {
    outcome failed(std::numeric_limits<double>::quiet_NaN());
    failed.cause_ = std::move(cause);
    return failed;
}

/// A value under inequality constraints g <= 0, given in the same order every time. Where one is violated, the value
/// may be NaN, for "not worked out".
inline outcome constrained(double value, std::vector<double> constraints) {
    outcome result(value);
    result.constraints_ = std::move(constraints);
    return result;
}

inline outcome constrained(double value, std::initializer_list<double> constraints) {
    return constrained(value, std::vector(constraints));
}

template <std::ranges::common_range Constraints>
    requires std::convertible_to<std::ranges::range_value_t<Constraints>, double>
outcome constrained(double value, const Constraints& constraints) {
    return constrained(value, std::vector<double>(std::ranges::begin(constraints), std::ranges::end(constraints)));
}

} // namespace starling::asyncopt
