#pragma once

#include <asyncopt/site.hpp>

#include <concepts>
#include <cstdint>

namespace starling::asyncopt {

using worker_id = std::int64_t;

/// The worker of an ask or tell that names none.
inline constexpr worker_id anonymous = -1;

/// Why a job is handed out.
enum class purpose : std::uint8_t {
    explore,  ///< a new point, or under noise one more sample of a leading one
    check,    ///< a validator's second opinion on a result
    repeat,   ///< the best point again, to see whether its value holds
    probe,    ///< a point that is known to work, for a worker that keeps failing
    recovery, ///< the same for a worker that has failed its probe; outside the budget
    appeal,   ///< a point on which another was outvoted, for a worker that is being shut out
};

/// One evaluation to make.
template <std::semiregular Genome>
struct job {
    std::uint64_t id = 0; ///< counts up from 0
    Genome x{};
    std::uint64_t seed = 0; ///< for the fitness's own random numbers; a check has that of the job it repeats
    asyncopt::site site{};
    asyncopt::purpose purpose = purpose::explore;
    double delay = 0; ///< seconds to wait before starting it, so that a model that is down can recover
    int patience = 0; ///< it has hung before; allow it 4 to this power times the usual time
};

/// What a search did with a result. Only an accepted one changes anything but a counter.
enum class receipt : std::uint8_t {
    accepted,
    repeated,   ///< the job has been answered or abandoned
    expired,    ///< the job is no newer than one that was pushed out by `max_in_flight`
    unknown,    ///< no such job was handed out
    shut_out,   ///< a validator has proven this worker wrong too often
    self_check, ///< the job is another worker's check of this worker's result, and stays open
};

} // namespace starling::asyncopt
