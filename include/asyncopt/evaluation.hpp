#pragma once

#include <asyncopt/job.hpp>
#include <asyncopt/outcome.hpp>
#include <asyncopt/solution.hpp>

#include <concepts>
#include <cstdint>
#include <optional>

namespace starling::asyncopt {

/// What an observer is shown after each evaluation. The references last as long as its call.
template <std::semiregular Genome>
struct evaluation {
    // NOLINTBEGIN(*-ref-data-members): a view, made for one call
    std::int64_t number; ///< the evaluations so far; it falls back when failures are excused
    std::uint64_t job_id;
    worker_id worker;
    const Genome& x;
    const outcome& result;
    const std::optional<solution<Genome>>& best;
    bool improved; ///< this result changed `best`; under noise, that includes revising its mean
    // NOLINTEND(*-ref-data-members)
};

} // namespace starling::asyncopt
