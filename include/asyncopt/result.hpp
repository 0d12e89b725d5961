#pragma once

#include <asyncopt/audit.hpp>
#include <asyncopt/fit_statistics.hpp>
#include <asyncopt/solution.hpp>
#include <asyncopt/stop_reason.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

namespace starling::asyncopt {

/// A moment at which the best changed.
struct improvement {
    std::int64_t evaluations = 0;
    double seconds = 0;
    double value = 0;
    double violation = 0;
};

/// The best point of a run, and how the run went. If it was stopped before any evaluation succeeded, `x` is empty
/// and `value` is NaN.
template <std::semiregular Genome>
struct result : solution<Genome> {
    std::int64_t evaluations = 0; ///< failures included
    std::int64_t failures = 0;
    std::string first_failure{};
    stop_reason reason = stop_reason::budget;
    double seconds = 0;
    std::vector<improvement> history{}; ///< if `options.history` asked for it
    asyncopt::audit audit{};
    std::int64_t resumed = 0; ///< those of the evaluations that came from the journal
    bool confirmed = false;   ///< the best was evaluated again before it was reported, and its value held
    bool noisy = false;       ///< as declared, or as found
    double jitter = 0;        ///< the largest difference between repeats that was too small to count as noise
    std::int64_t excused = 0; ///< failures of a worker or in an outage, which are not among the evaluations

    std::vector<std::string> at_bounds{}; ///< the parameters of a box that lie on a bound
    /// Of residuals. Empty if the run was stopped, or its budget was too small, to measure the Jacobian at the best.
    std::optional<fit_statistics> fit{};
    std::vector<solution<Genome>> front{}; ///< of objectives: the Pareto front, in order of the first
    std::int64_t taken_up = 0;             ///< of `options.from`
    std::int64_t left_out = 0;             ///< those that are failures, or no points of the space

    friend std::ostream& operator<<(std::ostream& out, const result& r) {
        out << "value " << r.value;
        if (r.samples > 1) out << " (mean of " << r.samples << ")";
        if (r.samples > 0 && !r.confirmed) out << " (unconfirmed)";
        if (r.violation > 0) out << " (infeasible by " << r.violation << ")";
        if constexpr (requires { out << *r.x.begin(); }) {
            out << " at [";
            for (const char* gap = ""; const auto& entry : r.x) out << std::exchange(gap, ", ") << entry;
            out << "]";
        } else if constexpr (requires { out << r.x; }) {
            out << " at " << r.x;
        }
        if (r.front.size() > 1) out << ", one end of a front of " << r.front.size() << " points,";
        if (r.fit && !r.fit->converged) out << " (not converged)";
        out << " after " << r.evaluations << " evaluations";
        if (r.failures > 0) out << " (" << r.failures << " failed)";
        if (r.audit.checks > 0) out << " (" << r.audit.checks << " were checks)";
        return out << "; stopped by: " << r.reason;
    }
};

} // namespace starling::asyncopt
