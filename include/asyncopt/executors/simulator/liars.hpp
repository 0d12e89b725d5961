#pragma once

#include <asyncopt/outcome.hpp>
#include <starling/random.hpp>

#include <cmath>
#include <cstdint>
#include <limits>

namespace starling::asyncopt {

/// What a simulated liar reports for a true value v. An *error* is (1 + |v|) times 0.001 to 10, log-uniform.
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
    switch (kind) {
    case lie::too_bad: return constrained(v - better * error, truth.constraints());
    case lie::colluding: return constrained(v + better * (1 + std::abs(v)), truth.constraints());
    case lie::not_a_number: return std::numeric_limits<double>::quiet_NaN();
    case lie::minus_infinity: return -std::numeric_limits<double>::infinity();
    default: return constrained(v + better * error, truth.constraints());
    }
}

} // namespace detail

} // namespace starling::asyncopt
