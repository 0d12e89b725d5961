#pragma once

#include <asyncopt/detail/judging.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/score.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace starling::asyncopt::detail {

/// One evaluation of a point that is evaluated many times.
struct sample {
    score judged{};
    worker_id worker = anonymous;
    std::uint64_t seed = 0;
};

/// How far two results for one point are apart, in value or in violation.
inline double difference(score a, score b) {
    const double in_value = a.value == no_value || b.value == no_value ? 0 : std::abs(a.value - b.value);
    return std::max(in_value, std::abs(a.violation - b.violation));
}

} // namespace starling::asyncopt::detail
