#pragma once

#include <asyncopt/site.hpp>

#include <concepts>
#include <cstdint>

namespace starling::asyncopt {

using worker_id = std::int64_t;

/// The worker of an ask or tell that names none.
inline constexpr worker_id anonymous = -1;

/// One evaluation to make.
template <std::semiregular Genome>
struct job {
    std::uint64_t id = 0; ///< counts up from 0
    Genome x{};
    std::uint64_t seed = 0; ///< for the fitness's own random numbers; a check has that of the job it repeats
    asyncopt::site site{};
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
