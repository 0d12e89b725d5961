#pragma once

#include <asyncopt/coordinates.hpp>
#include <asyncopt/point.hpp>
#include <asyncopt/spaces/parameter.hpp>
#include <asyncopt/spaces/rounding.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>
#include <starling/support/text.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <limits>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::asyncopt {

namespace detail {

using support::concat;
using support::require;
using support::require_at_least;
using support::require_between;

/// A parameter's value on the axis that is searched.
inline double to_axis(const parameter& p, double value) {
    return p.log_scale ? std::log(value) : value;
}

/// The distance between values that are evenly spaced, as integers are; 0 for others.
inline double grid_step(const parameter& p) {
    if (p.decimals) return spacing(p, 0);
    return p.whole ? 1 : 0;
}

/// The ends of that axis. Every evenly spaced value gets a whole step of it, the first and last too.
inline std::pair<double, double> axis_ends(const parameter& p) {
    const double margin = grid_step(p) / 2;
    const auto [lowest, highest] = value_range(p);
    return {to_axis(p, lowest - margin), to_axis(p, highest + margin)};
}

/// The allowed value at a place on the axis. The ends give the bounds exactly, which exp(log(bound)) would not.
inline double from_axis(const parameter& p, double place) {
    if (p.log_scale) {
        const auto [first, last] = axis_ends(p);
        place = place <= first ? p.lower : place >= last ? value_range(p).second : std::exp(place);
    }
    place = std::clamp(p.whole ? std::round(place) + 0.0 : place, p.lower, p.upper); // + 0.0 turns -0 into 0
    place = std::clamp(place, -largest_value(p), largest_value(p));
    return is_rounded(p) ? round_within(p, place) : place;
}

/// How many values a parameter can take; infinity unless it has only one, or they are evenly spaced.
inline double value_count(const parameter& p) {
    const auto [lowest, highest] = value_range(p);
    if (lowest == highest) return 1;
    if (grid_step(p) == 0) return std::numeric_limits<double>::infinity();
    return std::round((highest - lowest) / grid_step(p)) + 1;
}

/// Those values in rising order, for a whole `n` from 0 to below a finite `value_count`.
inline double nth_value(const parameter& p, double n) {
    return round_within(p, value_range(p).first + n * grid_step(p));
}

/// Such as "[mass]", or "[2]" for parameter number `i` without a name.
inline std::string label_of(const parameter& p, Eigen::Index i) {
    return p.name.empty() ? concat("[", i, "]") : concat("[", p.name, "]");
}

inline bool is_unbounded(const parameter& p) {
    return std::isinf(p.lower) || std::isinf(p.upper);
}

} // namespace detail

/// A search space of parameters, each within bounds. Its constructors throw argument_error for bounds that cannot work.
class box {
public:
    using genome_type = Eigen::VectorXd;

    /// `dimension` real parameters with the same bounds.
    box(Eigen::Index dimension, double lower, double upper)
        : box(std::vector(checked_size(dimension), parameter{.lower = lower, .upper = upper})) {}

    /// Real parameters with bounds of their own.
    box(const coordinates& lower, const coordinates& upper) : box(pair_up(lower.vector(), upper.vector())) {}

    box(std::initializer_list<parameter> parameters) : box(std::vector(parameters)) {}

    explicit box(std::vector<parameter> parameters) : parameters_(std::move(parameters)) { check_parameters(); }

    /// The number of parameters, fixed ones included.
    [[nodiscard]] Eigen::Index dimension() const { return std::ssize(parameters_); }

    const parameter& operator[](Eigen::Index i) const { return parameters_[static_cast<std::size_t>(i)]; }

    /// Where the parameter of that name stands in a point.
    [[nodiscard]] Eigen::Index index(std::string_view name) const {
        const auto found = std::ranges::find(parameters_, name, &parameter::name);
        support::require(found != parameters_.end(), "asyncopt::box: no parameter is named '", name, "'");
        return found - parameters_.begin();
    }

    /// Throws argument_error, naming the entry, unless `x` is a point of this box.
    void check(const point& x) const {
        support::require(x.size() == dimension(), "asyncopt::box: the point has ", x.size(),
                         " entries but the box has ", dimension(), " parameters");
        for (Eigen::Index i = 0; i < dimension(); ++i) {
            const parameter& p = (*this)[i];
            support::require(x[i] >= p.lower && x[i] <= p.upper, "asyncopt::box: x", label(i), " = ", x[i],
                             " is outside its bounds, ", p.lower, " to ", p.upper);
            support::require(std::abs(x[i]) <= detail::largest_value(p), "asyncopt::box: x", label(i), " = ", x[i],
                             " is not usable; give a value of at most ", detail::largest_value(p), " in size");
            support::require(!p.whole || x[i] == std::round(x[i]), "asyncopt::box: x", label(i), " = ", x[i],
                             " is not a whole number");
            if (x[i] != round_digits(p, x[i])) {
                support::refuse("asyncopt::box: x", label(i), " = ", x[i], " has more than ", detail::rounding_text(p));
            }
        }
    }

    /// A point that is uniform on each parameter's own scale.
    [[nodiscard]] Eigen::VectorXd sample(random_stream& random) const {
        Eigen::VectorXd x(dimension());
        for (Eigen::Index i = 0; i < dimension(); ++i) {
            const auto [first, last] = detail::axis_ends((*this)[i]);
            x[i] = detail::from_axis((*this)[i], random.uniform(first, last));
        }
        return x;
    }

    /// The entries, separated by single spaces, with the digits needed to read them back exactly.
    [[nodiscard]] std::string write(const point& x) const {
        check(x);
        std::string text;
        for (const double entry : x) text += support::concat(text.empty() ? "" : " ", entry);
        return text;
    }

    /// The parameters, as `--param` gives them.
    [[nodiscard]] std::string describe() const {
        std::string text = "box";
        for (const parameter& p : parameters_) {
            text += support::concat(" ", p.name, p.name.empty() ? "" : "=", p.lower, ":", p.upper,
                                    p.log_scale ? ":log" : "", p.whole ? ":int" : "");
            if (p.decimals) text += support::concat(":.", *p.decimals, "f");
            if (p.significant_digits) text += support::concat(":.", *p.significant_digits, "g");
        }
        return text;
    }

    [[nodiscard]] Eigen::VectorXd read(std::string_view text) const {
        std::vector<double> entries;
        while (!text.empty()) {
            const std::string_view word = text.substr(0, text.find(' '));
            const auto entry = support::parse_number<double>(word);
            support::require(entry.has_value(), "asyncopt::box: '", word, "' is not a number");
            entries.push_back(entry.value_or(0));
            text.remove_prefix(std::min(text.size(), word.size() + 1));
        }
        Eigen::VectorXd x = Eigen::Map<const Eigen::VectorXd>(entries.data(), std::ssize(entries));
        check(x);
        return x;
    }

private:
    template <starling::detail::lazy = void>
    void check_parameters() const;

    static std::size_t checked_size(Eigen::Index dimension) {
        support::require_between("asyncopt::box", "dimension", dimension, 1, 100'000);
        return static_cast<std::size_t>(dimension);
    }

    static std::vector<parameter> pair_up(const point& lower, const point& upper) {
        support::require(lower.size() == upper.size(), "asyncopt::box: lower has ", lower.size(),
                         " entries but upper has ", upper.size());
        std::vector<parameter> parameters;
        parameters.reserve(checked_size(lower.size()));
        for (Eigen::Index i = 0; i < lower.size(); ++i) parameters.push_back({.lower = lower[i], .upper = upper[i]});
        return parameters;
    }

    static void check_bounds(const parameter& p, const std::string& label) {
        using namespace std::string_view_literals;
        for (const auto& [side, bound] : {std::pair{"lower", p.lower}, std::pair{"upper", p.upper}}) {
            const auto require = [&](bool holds, std::string_view complaint) {
                support::require(holds, "asyncopt::box: ", side, label, " = ", bound, complaint);
            };
            const bool open = std::isinf(bound) && (bound < 0) == (side == "lower"sv);
            require(open || std::abs(bound) <= 1e300,
                    " is not usable; give a bound between -1e300 and 1e300, or an infinite one on its own side");
            require(!p.log_scale || bound > 0, " has no logarithm; give a bound above 0");
            require(open || !p.whole || (bound == std::round(bound) && std::abs(bound) <= 1e15),
                    " cannot bound an integer; give a whole number between -1e15 and 1e15");
        }
        support::require(p.lower <= p.upper, "asyncopt::box: lower", label, " = ", p.lower, " is above upper", label,
                         " = ", p.upper, "; swap them");
    }

    static void check_rounding(const parameter& p, const std::string& label) {
        support::require(!p.whole && !(p.decimals && p.significant_digits), "asyncopt::box: parameter", label,
                         " is rounded in two ways; set only one of whole, decimals and significant_digits");
        support::require_between("asyncopt::box", "decimals" + label, p.decimals.value_or(0), 0, detail::most_digits);
        support::require_between("asyncopt::box", "significant_digits" + label, p.significant_digits.value_or(1), 1,
                                 detail::most_digits);
        const auto [lowest, highest] = value_range(p);
        support::require(p.lower <= lowest && lowest <= highest && highest <= p.upper, "asyncopt::box: parameter",
                         label, " has no value with ", detail::rounding_text(p), " from ", p.lower, " to ", p.upper,
                         "; allow more digits");
    }

    [[nodiscard]] std::string label(Eigen::Index i) const { return detail::label_of((*this)[i], i); }

    std::vector<parameter> parameters_;
};

template <starling::detail::lazy>
void box::check_parameters() const {
    checked_size(dimension());
    std::set<std::string_view> names;
    for (Eigen::Index i = 0; i < dimension(); ++i) {
        const parameter& p = (*this)[i];
        check_bounds(p, label(i));
        if (is_rounded(p)) check_rounding(p, label(i));
        support::require(p.name.empty() || names.insert(p.name).second, "asyncopt::box: two parameters are named '",
                         p.name, "'; rename one");
    }
}

#ifdef STARLING_COMPILED
extern template void box::check_parameters() const;
#endif

} // namespace starling::asyncopt
