#pragma once

#include <starling/support/require.hpp>
#include <starling/support/text.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <limits>
#include <map>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace starling::asyncopt {

/// Some numbers as an argument: a list in braces, any range of them, or an Eigen vector, array or expression.
struct number_list {
    std::vector<double> numbers;

    // NOLINTBEGIN(*-explicit-*): converting is its job
    number_list(std::initializer_list<double> given = {}) : numbers(given) {}
    number_list(std::vector<double> given) : numbers(std::move(given)) {}

    template <class Given>
        requires std::derived_from<Given, Eigen::DenseBase<Given>> ||
                 std::convertible_to<std::ranges::range_value_t<Given>, double>
    number_list(const Given& given) {
        if constexpr (std::derived_from<Given, Eigen::DenseBase<Given>>) {
            const auto& plain = given.eval();
            numbers.assign(plain.data(), plain.data() + plain.size());
        } else {
            for (const auto& number : given) numbers.push_back(static_cast<double>(number));
        }
    }
    // NOLINTEND(*-explicit-*)
};

/// How far from 0 an equality may be, unless `constrained` is told otherwise.
inline constexpr double equality_tolerance = 1e-6;

namespace detail {

inline constexpr std::size_t max_residuals = 500'000;
inline constexpr std::size_t max_objectives = 100;
inline constexpr std::size_t max_extras = 1000;

/// What an evaluation may give beside a value and inequalities. All that hold one result share it.
struct outcome_parts {
    std::vector<double> equalities;
    double tolerance = equality_tolerance;
    std::vector<double> residuals;
    std::vector<double> objectives;
    std::map<std::string, double> extras;
};

/// The readers of those parts, for an `outcome` and an `observation`.
struct with_parts {
    std::shared_ptr<const outcome_parts> parts; ///< null if there are none

    [[nodiscard]] std::span<const double> equalities() const { return part(&outcome_parts::equalities); }
    [[nodiscard]] std::span<const double> residuals() const { return part(&outcome_parts::residuals); }
    [[nodiscard]] std::span<const double> objectives() const { return part(&outcome_parts::objectives); }

    /// Gives this one parts of its own to change.
    outcome_parts& edit_parts() {
        const auto own = parts ? std::make_shared<outcome_parts>(*parts) : std::make_shared<outcome_parts>();
        parts = own;
        return *own;
    }

private:
    [[nodiscard]] std::span<const double> part(std::vector<double> outcome_parts::* which) const {
        return parts ? std::span<const double>((*parts).*which) : std::span<const double>();
    }
};

} // namespace detail

/// What one evaluation gave. A plain number converts to it; `residuals`, `objectives`, `constrained` and `failure` make
/// the other kinds.
class outcome : public detail::with_parts {
public:
    outcome(double value) : value_(value) {} // NOLINT(*-explicit-*): a fitness returns plain numbers

    /// Of residuals, the sum of their squares; of objectives, the first.
    [[nodiscard]] double value() const { return value_; }

    /// The inequalities.
    [[nodiscard]] std::span<const double> constraints() const { return constraints_; }

    [[nodiscard]] std::map<std::string, double> extras() const {
        return parts ? parts->extras : std::map<std::string, double>{};
    }

    /// The same with one more named number, which is recorded but does not steer the search.
    [[nodiscard]] outcome with(std::string name, double number) const;

    /// The sum of the inequalities that are above 0, and of what the equalities exceed their tolerance by.
    [[nodiscard]] double violation() const {
        double sum = 0;
        for (const double g : constraints_) sum += g <= 0 ? 0 : g; // keeps a NaN
        for (const double h : equalities()) sum += std::abs(h) <= parts->tolerance ? 0 : std::abs(h) - parts->tolerance;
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
    friend outcome constrained(outcome value, number_list inequalities, number_list equalities, double tolerance);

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

/// A value, residuals or objectives under constraints g <= 0 and |h| <= `tolerance`, given in the same order every
/// time. Where one is violated, the value may be NaN, for "not worked out".
inline outcome constrained(outcome value, number_list inequalities, number_list equalities = {},
                           double tolerance = equality_tolerance) {
    if (!value.cause_.empty()) return value;
    value.constraints_ = std::move(inequalities.numbers);
    if (equalities.numbers.empty()) return value;
    if (!(tolerance > 0) || std::isinf(tolerance))
        return failure(support::concat("the equalities' tolerance is ", tolerance, "; give a number above 0"));
    detail::outcome_parts& parts = value.edit_parts();
    parts.equalities = std::move(equalities.numbers);
    parts.tolerance = tolerance;
    return value;
}

namespace detail {

/// `numbers` as a `part` of an outcome with that `value`, or a failure if there are none or more than `most`.
inline outcome with_part(double value, std::vector<double> outcome_parts::* part, std::vector<double> numbers,
                         const char* name, std::size_t most) {
    if (numbers.empty() || numbers.size() > most)
        return failure(support::concat("the fitness returned ", numbers.size(), " ", name, "; give 1 to ", most));
    outcome made(value);
    made.edit_parts().*part = std::move(numbers);
    return made;
}

} // namespace detail

/// The misfits of a model, equally many and in the same order every time. The value is the sum of their squares.
inline outcome residuals(number_list misfits) {
    double sum = 0;
    for (const double r : misfits.numbers) sum += r * r;
    return detail::with_part(sum, &detail::outcome_parts::residuals, std::move(misfits.numbers), "residuals",
                             detail::max_residuals);
}

/// Several values to optimise at once, equally many and in the same order every time.
inline outcome objectives(number_list values) {
    double first = values.numbers.empty() ? 0 : values.numbers.front();
    for (const double f : values.numbers) first = std::isfinite(f) ? first : f;
    return detail::with_part(first, &detail::outcome_parts::objectives, std::move(values.numbers), "objectives",
                             detail::max_objectives);
}

inline outcome outcome::with(std::string name, double number) const {
    if (name.empty() || name.size() > 200) return failure("an extra's name must have 1 to 200 bytes");
    outcome more = *this;
    std::map<std::string, double>& all = more.edit_parts().extras;
    all[std::move(name)] = number;
    return all.size() > detail::max_extras ? failure("the fitness returned more than 1000 extras") : more;
}

} // namespace starling::asyncopt
