#include "formats/inequality.hpp"

#include "formats/text.hpp"

#include <starling/support/require.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <functional>
#include <limits>
#include <string>
#include <utility>

namespace starling::cli {

namespace {

using expression = std::function<double(const asyncopt::point&)>;

/// By recursive descent.
class expression_reader {
public:
    expression_reader(std::string_view text, const asyncopt::box& space) : text_(text), rest_(text), space_(&space) {
        require(text.size() <= 2000, "it is longer than 2000 characters"); // which bounds the recursion
    }

    template <support::text_part... Parts>
    void require(bool holds, const Parts&... why) const {
        support::require(holds, "--require '", text_.substr(0, 200), "': ", why...);
    }

    std::string_view rest() { return rest_ = trimmed(rest_); }

    bool take(std::string_view token) {
        if (!rest().starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    // NOLINTBEGIN(misc-no-recursion): so is the grammar
    expression sum() {
        expression left = term();
        while (rest().starts_with('+') || rest().starts_with('-')) left = joined(std::move(left), term(), std::plus{});
        return left;
    }

private:
    template <std::invocable<double, double> Operation>
    static expression joined(expression a, expression b, Operation operation) {
        return
            [a = std::move(a), b = std::move(b), operation](const asyncopt::point& x) { return operation(a(x), b(x)); };
    }

    expression term() {
        expression left = factor();
        while (true) {
            if (take("*")) {
                left = joined(std::move(left), factor(), std::multiplies{});
            } else if (take("/")) {
                left = joined(std::move(left), factor(), std::divides{});
            } else {
                return left;
            }
        }
    }

    expression factor() {
        if (take("+")) return factor();
        if (take("-")) return [inner = factor()](const asyncopt::point& x) { return -inner(x); };
        expression base = operand();
        if (!take("^") && !take("**")) return base;
        return joined(std::move(base), factor(), [](double a, double b) { return std::pow(a, b); });
    }

    expression operand() {
        if (take("(")) {
            expression inner = sum();
            require(take(")"), "a ) is missing");
            return inner;
        }
        const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
        const std::string_view name(rest_.begin(), std::ranges::find_if_not(rest_, in_name));
        if (name.empty() || std::isdigit(static_cast<unsigned char>(name.front())) != 0) return number();
        rest_.remove_prefix(name.size());
        return rest().starts_with('(') ? call(name) : parameter(name);
    }

    expression call(std::string_view name) {
        using function = std::pair<std::string_view, double (*)(double)>;
        static constexpr std::array functions{function{"abs", [](double v) { return std::abs(v); }},
                                              function{"sqrt", [](double v) { return std::sqrt(v); }},
                                              function{"exp", [](double v) { return std::exp(v); }},
                                              function{"log", [](double v) { return std::log(v); }}};
        const auto* const found = std::ranges::find(functions, name, &function::first);
        require(found != functions.end(), name, " is none of the functions abs, sqrt, exp and log");
        return [apply = found->second, inner = operand()](const asyncopt::point& x) { return apply(inner(x)); };
    }
    // NOLINTEND(misc-no-recursion)

    expression number() {
        double value = 0;
        const auto [end, status] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        require(status == std::errc{}, "a number or a parameter is missing ",
                rest_.empty() ? "at the end" : "before " + shown(rest_));
        rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
        return [value](const asyncopt::point& /*x*/) { return value; };
    }

    [[nodiscard]] expression parameter(std::string_view name) const {
        Eigen::Index i = 0;
        while (i < space_->dimension() && (*space_)[i].name != name) ++i;
        require(i < space_->dimension(), "no parameter is named '", name, "'");
        require(!(*space_)[i].has_names(), "the options of ", name, " are names, not numbers");
        return [i](const asyncopt::point& x) { return x[i]; };
    }

    std::string_view text_;
    std::string_view rest_;
    const asyncopt::box* space_;
};

} // namespace

asyncopt::box with_inequality(asyncopt::box space, std::string_view text) {
    expression_reader reader(text, space);
    expression left = reader.sum();
    reader.require(!reader.rest().empty(), "it compares nothing; use <, <=, > or >=");
    while (!reader.rest().empty()) {
        const double sign = reader.take("<") ? 1 : -1;
        reader.require(sign > 0 || reader.take(">"), "it has ", shown(reader.rest()),
                       " in the place of <, <=, > or >=");
        const double least = reader.take("=") ? 0 : std::numeric_limits<double>::min();
        expression right = reader.sum();
        space = space.subject_to(std::string(text),
                                 [=](const asyncopt::point& x) { return sign * (left(x) - right(x)) + least; });
        left = std::move(right);
    }
    return space;
}

} // namespace starling::cli
