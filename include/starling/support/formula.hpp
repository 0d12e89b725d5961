#pragma once

#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <functional>
#include <numbers>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace starling::support {

/// A function of some parameters, whose value is a number or an Eigen array.
template <std::copyable Value>
using formula = std::function<Value(const Eigen::Ref<const Eigen::VectorXd>&)>;

/// Reads arithmetic by recursive descent: numbers, names, + - * /, ^ or **, ( ) or [ ], pi, and the functions abs,
/// sqrt, exp, log, sin, cos and arctan. -x^2 is -(x^2). It throws argument_error, with a message that begins with
/// `what`.
template <std::copyable Value>
class formula_reader {
    using term = formula<Value>;

public:
    /// `one` is 1 in the shape of a value. `named` gives what a name stands for, or an empty formula.
    formula_reader(std::string_view what, std::string_view text, Value one, std::function<term(std::string_view)> named)
        : title_(concat(what, " '", text.substr(0, 200), "': ")), rest_(text), one_(std::move(one)),
          named_(std::move(named)) {
        require(text.size() <= 2000, "it is longer than 2000 characters"); // which bounds the recursion
    }

    template <text_part... Parts>
    void require(bool holds, const Parts&... why) const {
        support::require(holds, title_, why...);
    }

    /// What has not been read.
    std::string_view rest() {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
        return rest_;
    }

    bool take(std::string_view token) {
        if (!rest().starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    // NOLINTBEGIN(misc-no-recursion): so is the grammar
    /// Reads as far as the text is arithmetic.
    term sum() {
        term left = product();
        while (rest().starts_with('+') || rest().starts_with('-')) left = join(std::move(left), product(), std::plus{});
        return left;
    }

private:
    template <std::invocable<Value, Value> Operation>
    static term join(term left, term right, Operation operation) {
        return [left = std::move(left), right = std::move(right), operation](const auto& x) {
            Value result = left(x);
            result = operation(result, right(x));
            return result;
        };
    }

    static Value power(const Value& base, const Value& exponent) {
        const auto of_numbers = [](double a, double b) { return b == 2 ? a * a : b == 3 ? a * a * a : std::pow(a, b); };
        if constexpr (std::floating_point<Value>) {
            return of_numbers(base, exponent);
        } else {
            return base.binaryExpr(exponent, of_numbers);
        }
    }

    term product() {
        term left = factor();
        while (true) {
            if (take("*")) {
                left = join(std::move(left), factor(), std::multiplies{});
            } else if (take("/")) {
                left = join(std::move(left), factor(), std::divides{});
            } else {
                return left;
            }
        }
    }

    term factor() {
        if (take("+")) return factor();
        if (take("-")) return join(constant(0), factor(), std::minus{});
        term base = operand();
        return take("^") || take("**") ? join(std::move(base), factor(), power) : base;
    }

    term operand() {
        for (const auto& [open, close] : {std::pair{"(", ")"}, std::pair{"[", "]"}}) {
            if (!take(open)) continue;
            term inner = sum();
            require(take(close), "a '", close, "' is missing");
            return inner;
        }
        const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
        const std::string_view name(rest_.begin(), std::ranges::find_if_not(rest_, in_name));
        if (name.empty() || std::isdigit(static_cast<unsigned char>(name.front())) != 0) return number();
        rest_.remove_prefix(name.size());
        if (rest().starts_with('(') || rest().starts_with('[')) return call(name);
        term found = named_(name);
        require(found || name == "pi", "no parameter is named '", name, "'");
        return found ? found : constant(std::numbers::pi);
    }

    term call(std::string_view name) {
        using std::abs, std::atan, std::cos, std::exp, std::log, std::sin, std::sqrt;
        using function = std::pair<std::string_view, Value (*)(const Value&)>;
        static constexpr std::array functions{function{"abs", [](const Value& v) -> Value { return abs(v); }},
                                              function{"sqrt", [](const Value& v) -> Value { return sqrt(v); }},
                                              function{"exp", [](const Value& v) -> Value { return exp(v); }},
                                              function{"log", [](const Value& v) -> Value { return log(v); }},
                                              function{"sin", [](const Value& v) -> Value { return sin(v); }},
                                              function{"cos", [](const Value& v) -> Value { return cos(v); }},
                                              function{"arctan", [](const Value& v) -> Value { return atan(v); }}};
        const auto* const found = std::ranges::find(functions, name, &function::first);
        require(found != functions.end(), name, " is none of the functions abs, sqrt, exp, log, sin, cos and arctan");
        return [apply = found->second, inner = operand()](const auto& x) { return apply(inner(x)); };
    }
    // NOLINTEND(misc-no-recursion)

    term number() {
        double value = 0;
        const auto [end, status] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        require(status == std::errc{}, "a number or a parameter is missing ",
                rest_.empty() ? "at the end" : concat("before '", rest_.substr(0, 40), "'"));
        rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
        return constant(value);
    }

    [[nodiscard]] term constant(double number) const {
        return [value = Value(number * one_)](const auto& /*x*/) { return value; };
    }

    std::string title_;
    std::string_view rest_;
    Value one_;
    std::function<term(std::string_view)> named_;
};

} // namespace starling::support
