#pragma once

#include <Eigen/Core>

#include <cctype>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <functional>
#include <map>
#include <numbers>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace nist {

using parameters = Eigen::Ref<const Eigen::VectorXd>;

/// One value per observation, for given parameters b1, b2, ...
using formula = std::function<Eigen::ArrayXd(const parameters&)>;

/// The observations, by column name.
using columns = std::map<std::string, Eigen::ArrayXd, std::less<>>;

/// Reads the Fortran-like notation of NIST's models: + - * / **, ( ) or [ ], exp log sin cos arctan, pi, b1, b2, ...
/// and the names of columns.
class formula_parser {
public:
    /// `data` is not empty.
    static formula parse(std::string_view text, const columns& data, Eigen::Index parameter_count) {
        formula_parser parser(text, data, parameter_count);
        if (text.size() > 2000) parser.fail("it is longer than 2000 characters"); // which bounds the recursion
        formula whole = parser.sum();
        if (!parser.rest().empty()) parser.fail("cannot read '" + std::string(parser.rest()) + "'");
        return whole;
    }

private:
    using array = Eigen::ArrayXd;

    formula_parser(std::string_view text, const columns& data, Eigen::Index parameter_count)
        : text_(text), rest_(text), data_(&data), rows_(data.begin()->second.size()),
          parameter_count_(parameter_count) {}

    [[noreturn]] void fail(const std::string& why) const {
        throw std::runtime_error("in the model '" + std::string(text_.substr(0, 200)) + "': " + why);
    }

    std::string_view rest() {
        while (!rest_.empty() && std::isspace(static_cast<unsigned char>(rest_.front())) != 0) rest_.remove_prefix(1);
        return rest_;
    }

    bool take(std::string_view token) {
        if (!rest().starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    template <std::invocable<array, array> Operation>
    static formula join(formula left, formula right, Operation operation) {
        return [left = std::move(left), right = std::move(right), operation](const parameters& b) {
            array result = left(b);
            result = operation(result, right(b));
            return result;
        };
    }

    // NOLINTBEGIN(misc-no-recursion): so is the grammar
    formula sum() {
        formula left = product();
        while (rest().starts_with('+') || rest().starts_with('-')) left = join(std::move(left), product(), std::plus{});
        return left;
    }

    formula product() {
        formula left = signed_power();
        while (true) {
            if (take("*")) {
                left = join(std::move(left), signed_power(), std::multiplies{});
            } else if (take("/")) {
                left = join(std::move(left), signed_power(), std::divides{});
            } else {
                return left;
            }
        }
    }

    /// -x**2 is -(x**2).
    formula signed_power() {
        if (take("+")) return signed_power();
        if (take("-")) return join(constant(0), signed_power(), std::minus{});
        formula base = operand();
        if (!take("**")) return base;
        return join(std::move(base), signed_power(), [](const array& x, const array& y) -> array {
            if ((y == 2).all()) return x.square();
            if ((y == 3).all()) return x.cube();
            return x.binaryExpr(y, [](double a, double b) { return std::pow(a, b); });
        });
    }

    formula operand() {
        for (const auto& [open, close] : {std::pair{"(", ")"}, std::pair{"[", "]"}}) {
            if (!take(open)) continue;
            formula inner = sum();
            if (!take(close)) fail(std::string("a '") + close + "' is missing");
            return inner;
        }
        std::size_t length = 0;
        while (length < rest_.size() && std::isalnum(static_cast<unsigned char>(rest_[length])) != 0) ++length;
        if (length == 0 || std::isalpha(static_cast<unsigned char>(rest_.front())) == 0) return number();
        const std::string name(rest_.substr(0, length));
        rest_.remove_prefix(length);
        return named(name);
    }

    formula named(const std::string& name) {
        static const std::map<std::string, array (*)(const array&)> functions{
            {"exp", [](const array& x) -> array { return x.exp(); }},
            {"log", [](const array& x) -> array { return x.log(); }},
            {"sin", [](const array& x) -> array { return x.sin(); }},
            {"cos", [](const array& x) -> array { return x.cos(); }},
            {"arctan", [](const array& x) -> array { return x.atan(); }}};
        if (const auto found = functions.find(name); found != functions.end()) {
            return [function = found->second, inner = operand()](const parameters& b) { return function(inner(b)); };
        }
        if (const auto found = data_->find(name); found != data_->end()) {
            return [column = found->second](const parameters& /*b*/) { return column; };
        }
        if (name == "pi") return constant(std::numbers::pi);
        for (Eigen::Index i = 0; i < parameter_count_; ++i) {
            if (name != "b" + std::to_string(i + 1)) continue;
            return [i, rows = rows_](const parameters& b) -> array { return array::Constant(rows, b[i]); };
        }
        fail("'" + name + "' is no parameter, column or function");
    }
    // NOLINTEND(misc-no-recursion)

    formula number() {
        double value = 0;
        const auto [end, status] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        if (status != std::errc{}) fail("expected a number or a name at '" + std::string(rest_) + "'");
        rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
        return constant(value);
    }

    [[nodiscard]] formula constant(double value) const {
        return [value, rows = rows_](const parameters& /*b*/) -> array { return array::Constant(rows, value); };
    }

    std::string_view text_;
    std::string_view rest_;
    const columns* data_;
    Eigen::Index rows_;
    Eigen::Index parameter_count_;
};

} // namespace nist
