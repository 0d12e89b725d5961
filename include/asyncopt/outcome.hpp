#pragma once

#include <starling/detail/text.hpp>

#include <cmath>
#include <concepts>
#include <initializer_list>
#include <limits>
#include <ranges>
#include <string>
#include <utility>

namespace starling::asyncopt {

/// What one evaluation gave. A plain number converts to it; `constrained` and `failure` make the other kinds.
class outcome {
public:
    /// A value or violation that is NaN or infinite is a failure. A violation below 0 counts as 0.
    outcome(double value, double violation = 0) // NOLINT(*-explicit-*): a fitness returns plain numbers
        : value_(value), violation_(violation < 0 ? 0 : violation) {}

    [[nodiscard]] double value() const { return value_; }
    [[nodiscard]] double violation() const { return violation_; }
    [[nodiscard]] bool failed() const { return !std::isfinite(value_) || !std::isfinite(violation_); }

    /// Why the evaluation failed; empty if it did not.
    [[nodiscard]] std::string cause() const {
        if (!failed() || !cause_.empty()) return cause_;
        const bool bad_value = !std::isfinite(value_);
        const double number = bad_value ? value_ : violation_;
        return starling::detail::concat(bad_value ? "the fitness returned " : "a constraint was ",
                                        std::isnan(number) ? "NaN" : starling::detail::to_text(number));
    }

private:
    friend outcome failure(std::string cause);

    double value_;
    double violation_;
    std::string cause_;
};

/// An evaluation that gave no value.
inline outcome failure(std::string cause) {
    outcome failed(std::numeric_limits<double>::quiet_NaN());
    failed.cause_ = std::move(cause);
    return failed;
}

/// A value under inequality constraints g <= 0. The violation is the sum of the positive g.
template <std::ranges::input_range Constraints = std::initializer_list<double>>
    requires std::convertible_to<std::ranges::range_value_t<Constraints>, double>
outcome constrained(double value, const Constraints& constraints) {
    double violation = 0;
    for (const double g : constraints) violation += g <= 0 ? 0 : g; // keeps a NaN
    return {value, violation};
}

} // namespace starling::asyncopt
