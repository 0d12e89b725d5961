#pragma once

#include <asyncopt/detail/search/scoring.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/observation.hpp>
#include <asyncopt/score.hpp>
#include <starling/detail/compiled.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace starling::asyncopt::detail {

/// One evaluation of a point that is evaluated many times.
struct sample {
    observation judged{};
    worker_id worker = anonymous;
    std::uint64_t seed = 0;

    std::vector<worker_id> quorum{}; ///< all that have given it
};

/// How far two results for one point are apart, in value or in violation.
inline double difference(score a, score b) {
    const double in_value = a.value == no_value || b.value == no_value ? 0 : std::abs(a.value - b.value);
    return std::max(in_value, std::abs(a.violation - b.violation));
}

/// The same, with any constraint that differs by more than 1e-3 max(1, |g|), though it may hold in both, and any
/// further objective that differs by more than a thousandth.
inline double difference(const sample& a, const sample& b) {
    double most = difference(a.judged, b.judged);
    for (std::size_t i = 0; i < std::min(a.judged.constraints.size(), b.judged.constraints.size()); ++i) {
        const double gap = std::abs(a.judged.constraints[i] - b.judged.constraints[i]);
        if (gap > 1e-3 * std::max(1.0, std::abs(a.judged.constraints[i]))) most = std::max(most, gap);
    }
    for (std::size_t k = 1; k < std::min(a.judged.objectives().size(), b.judged.objectives().size()); ++k) {
        const double gap = std::abs(a.judged.objectives()[k] - b.judged.objectives()[k]);
        if (gap > 1e-3 * std::abs(a.judged.objectives()[k])) most = std::max(most, gap);
    }
    return most;
}

/// Whether two values are the same, as coarse ones often are, and continuous noise never.
template <starling::detail::lazy = void>
bool has_ties(std::span<const sample> samples) {
    return std::ranges::any_of(samples, [&](const sample& one) {
        return std::ranges::count(samples, one.judged.value, [](const sample& other) { return other.judged.value; }) >
               1;
    });
}

} // namespace starling::asyncopt::detail
