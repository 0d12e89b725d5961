#pragma once

#include <asyncopt/coordinates.hpp>
#include <asyncopt/point.hpp>
#include <asyncopt/spaces/axis.hpp>
#include <asyncopt/spaces/parameter.hpp>
#include <asyncopt/spaces/parameter_checks.hpp>
#include <asyncopt/spaces/rounding.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>
#include <starling/support/text.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace starling::asyncopt {

namespace detail {

using support::concat;
using support::require;
using support::require_at_least;
using support::require_between;

} // namespace detail

/// A constraint g(x) <= 0 that costs nothing to work out, and so is checked before a job goes out. One that only says
/// yes or no is minus or plus infinity.
struct cheap_constraint {
    std::string name;
    std::function<double(const point&)> function;
};

/// A search space of parameters, each within bounds or from a list. Its constructors throw argument_error for
/// parameters that cannot work.
class box {
public:
    using genome_type = Eigen::VectorXd;

    /// `dimension` real parameters with the same bounds.
    box(Eigen::Index dimension, double lower, double upper)
        : box(std::vector(checked_size(dimension), parameter{.lower = lower, .upper = upper})) {}

    /// Real parameters with bounds of their own.
    box(const coordinates& lower, const coordinates& upper) : box(pair_up(lower.vector(), upper.vector())) {}

    box(std::initializer_list<parameter> parameters) : box(std::vector(parameters)) {}

    explicit box(std::vector<parameter> parameters) : parameters_(std::move(parameters)) { prepare(); }

    /// The same box, of which a search hands out only points where `test(x)` is true, or is a number of at most 0.
    /// `test` must give the same for the same point; what it throws ends the run.
    template <std::invocable<const point&> Test>
    [[nodiscard]] box subject_to(std::string name, Test test) const {
        box narrower = *this;
        narrower.cheap_.push_back({std::move(name), [test = std::move(test)](const point& x) -> double {
                                       if constexpr (std::same_as<decltype(test(x)), bool>) {
                                           return test(x) ? -HUGE_VAL : HUGE_VAL;
                                       } else {
                                           return static_cast<double>(test(x));
                                       }
                                   }});
        return narrower;
    }

    [[nodiscard]] const std::vector<cheap_constraint>& cheap_constraints() const { return cheap_; }

    /// The first cheap constraint that `x` does not meet; null if there is none.
    [[nodiscard]] const cheap_constraint* violated(const point& x) const {
        const auto found = std::ranges::find_if(cheap_, [&](const auto& g) { return !(g.function(x) <= 0); });
        return found != cheap_.end() ? &*found : nullptr;
    }

    /// The number of parameters, fixed ones included.
    [[nodiscard]] Eigen::Index dimension() const { return std::ssize(parameters_); }

    const parameter& operator[](Eigen::Index i) const { return parameters_[static_cast<std::size_t>(i)]; }

    /// Where the parameter of that name stands in a point.
    [[nodiscard]] Eigen::Index index(std::string_view name) const {
        const auto found = std::ranges::find(parameters_, name, &parameter::name);
        support::require(found != parameters_.end(), "asyncopt::box: no parameter is named '", name, "'");
        return found - parameters_.begin();
    }

    /// The option that the choice of that name has in `x`.
    [[nodiscard]] const std::string& chosen(const point& x, std::string_view name) const {
        const Eigen::Index i = index(name);
        const option* const found = (*this)[i].option_at(x[i]);
        if (found == nullptr) support::refuse("asyncopt::box: x", label(i), " = ", x[i], " is no option of a choice");
        return found->text;
    }

    /// The choice on which parameter `i` depends; -1 if it has no condition.
    [[nodiscard]] Eigen::Index parent(Eigen::Index i) const {
        return links_.empty() ? -1 : links_[static_cast<std::size_t>(i)].parent;
    }

    /// Whether the condition of parameter `i`, which has one, is met by this value of its `parent`.
    [[nodiscard]] bool enabled_by(Eigen::Index i, double value) const {
        return std::ranges::count(links_[static_cast<std::size_t>(i)].values, value) > 0;
    }

    /// Whether parameter `i` counts in `x`: its condition holds, and so do those above it.
    [[nodiscard]] bool active(const point& x, Eigen::Index i) const {
        while (parent(i) >= 0 && enabled_by(i, x[parent(i)])) i = parent(i);
        return parent(i) < 0;
    }

    /// Gives each parameter that does not count its first value, so that points that differ only there are equal.
    void reset_inactive(Eigen::VectorXd& x) const {
        for (Eigen::Index i = 0; i < std::ssize(links_); ++i) {
            if (!active(x, i)) x[i] = detail::inactive_value((*this)[i]);
        }
    }

    /// Throws argument_error, naming the entry, unless `x` is a point of this box. Cheap constraints are not looked at.
    void check(const point& x) const {
        support::require(x.size() == dimension(), "asyncopt::box: the point has ", x.size(),
                         " entries but the box has ", dimension(), " parameters");
        for (Eigen::Index i = 0; i < dimension(); ++i) {
            if (const std::string fault = fault_of((*this)[i], x[i]); !fault.empty())
                support::refuse("asyncopt::box: x", label(i), " = ", x[i], fault);
        }
    }

    /// A point that is uniform on each parameter's own scale, whatever the cheap constraints say.
    [[nodiscard]] Eigen::VectorXd sample(random_stream& random) const {
        Eigen::VectorXd x(dimension());
        for (Eigen::Index i = 0; i < dimension(); ++i) {
            const auto [first, last] = detail::axis_ends((*this)[i]);
            x[i] = detail::from_axis((*this)[i], random.uniform(first, last));
        }
        reset_inactive(x);
        return x;
    }

    /// The entries, separated by single spaces, with the digits needed to read them back exactly.
    [[nodiscard]] std::string write(const point& x) const {
        check(x);
        std::string text;
        for (const double entry : x) text += support::concat(text.empty() ? "" : " ", entry);
        return text;
    }

    /// The parameters, much as `--param` and `--when` give them.
    template <starling::detail::lazy = void>
    [[nodiscard]] std::string describe() const;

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
    /// A parameter's condition, resolved.
    struct link {
        Eigen::Index parent = -1;
        std::vector<double> values;
    };

    template <starling::detail::lazy = void>
    void prepare();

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

    /// Why `p` cannot have that value; empty if it can.
    static std::string fault_of(const parameter& p, double value) {
        using support::concat;
        if (p.is_choice()) return p.option_at(value) != nullptr ? "" : " is none of its options";
        if (!(value >= p.lower && value <= p.upper))
            return concat(" is outside its bounds, ", p.lower, " to ", p.upper);
        if (std::abs(value) > detail::largest_value(p))
            return concat(" is not usable; give a value of at most ", detail::largest_value(p), " in size");
        if (p.whole && value != std::round(value)) return " is not a whole number";
        if (value == round_within(p, value)) return "";
        return p.step > 0 ? concat(" is not on its steps of ", p.step) : " has more than " + detail::rounding_text(p);
    }

    [[nodiscard]] link resolve(const condition& given, Eigen::Index i,
                               const std::map<std::string_view, Eigen::Index>& indices) const {
        const std::string start =
            support::concat("asyncopt::box: the condition of ", label(i), " is on '", given.choice);
        const auto found = indices.find(given.choice);
        support::require(found != indices.end(), start, "', but no parameter has that name");
        const parameter& choice = (*this)[found->second];
        support::require(choice.is_choice(), start, "', which is not a choice");
        support::require(!given.options.empty(), start, "', but names none of its options");
        link resolved{found->second, {}};
        for (const std::string& text : given.options) {
            const option* const named = choice.option_named(text);
            if (named == nullptr) support::refuse(start, "', which has no option '", text, "'");
            resolved.values.push_back(named->value);
        }
        return resolved;
    }

    [[nodiscard]] std::string label(Eigen::Index i) const { return detail::label_of((*this)[i], i); }

    std::vector<parameter> parameters_;
    std::vector<link> links_; ///< empty if there are no conditions
    std::vector<cheap_constraint> cheap_;
};

template <starling::detail::lazy>
void box::prepare() {
    checked_size(dimension());
    std::map<std::string_view, Eigen::Index> indices;
    for (Eigen::Index i = 0; const parameter& p : parameters_) {
        detail::check_parameter(p, label(i));
        support::require(p.name.empty() || indices.emplace(p.name, i).second,
                         "asyncopt::box: two parameters are named '", p.name, "'; rename one");
        ++i;
    }
    for (Eigen::Index i = 0; i < dimension(); ++i) {
        const auto& given = (*this)[i].condition;
        if (!given) continue;
        links_.resize(parameters_.size());
        links_[static_cast<std::size_t>(i)] = resolve(*given, i, indices);
    }
    for (Eigen::Index i = 0; i < dimension(); ++i) {
        Eigen::Index above = parent(i);
        for (int depth = 0; above >= 0 && above != i && depth < 100; ++depth) above = parent(above);
        support::require(above != i, "asyncopt::box: the condition of ", label(i), " leads in a circle back to it");
        support::require(above < 0, "asyncopt::box: the condition of ", label(i),
                         " leads into a circle, or through more than 100 others");
    }
}

template <starling::detail::lazy>
std::string box::describe() const {
    using support::concat;
    std::string text = "box";
    for (Eigen::Index i = 0; const parameter& p : parameters_) {
        text += concat(" ", p.name, p.name.empty() ? "" : "=", detail::values_text(p));
        if (parent(i) >= 0) {
            const parameter& choice = (*this)[parent(i)];
            text += concat(" when ", choice.name, " is ",
                           detail::options_text(choice, [&](const option& one) { return enabled_by(i, one.value); }));
        }
        ++i;
    }
    return text;
}

#ifdef STARLING_COMPILED
extern template void box::prepare();
extern template std::string box::describe() const;
#endif

} // namespace starling::asyncopt
