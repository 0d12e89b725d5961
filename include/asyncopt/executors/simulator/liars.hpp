#pragma once

#include <asyncopt/outcome.hpp>
#include <starling/random.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace starling::asyncopt {

/// What a simulated liar reports for a true value v. An *error* is (1 + |v|) times 0.001 to 10, log-uniform. Each
/// objective is moved as the first is, and residuals are scaled.
enum class lie : std::uint8_t {
    too_good,       ///< v, better by an error
    too_bad,        ///< v, worse by an error
    colluding,      ///< v, better by 1 + |v|, so that all such liars agree
    not_a_number,   ///< NaN
    minus_infinity, ///< minus infinity
    stealing,       ///< the truth, and then a value that is too good for a job that another worker has
};

/// Simulated workers that lie in one way.
struct liars {
    std::int64_t count = 0;
    lie kind = lie::too_good;
    double rate = 1; ///< the share of their jobs that they lie about
    int repeats = 0; ///< how many more times they tell each lie
};

namespace detail {

/// `better` is the sign of an improvement.
inline outcome falsify(const outcome& truth, lie kind, double better, random_stream& random) {
    const double v = std::isfinite(truth.value()) ? truth.value() : 0;
    const double error = (1 + std::abs(v)) * std::pow(10, random.uniform(-3, 1));
    if (kind == lie::not_a_number) return std::numeric_limits<double>::quiet_NaN();
    if (kind == lie::minus_infinity) return -std::numeric_limits<double>::infinity();
    const double shift = better * (kind == lie::too_bad ? -error : kind == lie::colluding ? 1 + std::abs(v) : error);
    std::vector<double> numbers(truth.objectives().begin(), truth.objectives().end());
    for (double& f : numbers) f += shift;
    for (const double r : truth.residuals()) numbers.push_back(r * std::exp(shift / (1 + std::abs(v))));
    const outcome told = numbers.empty()             ? v + shift
                         : truth.residuals().empty() ? objectives(numbers)
                                                     : residuals(numbers);
    return constrained(told, truth.constraints(), truth.equalities(), truth.parts ? truth.parts->tolerance : 0);
}

} // namespace detail

} // namespace starling::asyncopt
