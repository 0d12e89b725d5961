#pragma once

#include <cstdint>
#include <ostream>
#include <string_view>

namespace starling::asyncopt {

/// Why a run ended.
enum class stop_reason : std::uint8_t {
    budget,       ///< `max_evaluations` were made, less what a validator kept back and did not need
    target,       ///< a feasible value met `target`
    stall,        ///< `stall_evaluations` in a row did not improve the best
    time,         ///< `max_time` passed
    requested,    ///< the stop token was signalled
    failures,     ///< every evaluation failed; `minimize` throws instead
    no_quorum,    ///< too few workers are left to confirm a result, or their results never agree
    exhausted,    ///< every point of a finite space has been evaluated
    outage,       ///< the fitness has failed for `max_outage` at a point that is known to work
    inconsistent, ///< one point has values that cannot both be true; `minimize` throws instead
};

/// The enumerator's own name.
constexpr std::string_view to_string(stop_reason reason) {
    switch (reason) {
    case stop_reason::budget: return "budget";
    case stop_reason::target: return "target";
    case stop_reason::stall: return "stall";
    case stop_reason::time: return "time";
    case stop_reason::requested: return "requested";
    case stop_reason::failures: return "failures";
    case stop_reason::no_quorum: return "no_quorum";
    case stop_reason::exhausted: return "exhausted";
    case stop_reason::outage: return "outage";
    case stop_reason::inconsistent: return "inconsistent";
    }
    return "unknown";
}

inline std::ostream& operator<<(std::ostream& out, stop_reason reason) {
    return out << to_string(reason);
}

} // namespace starling::asyncopt
