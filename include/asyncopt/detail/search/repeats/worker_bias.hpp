#pragma once

#include <asyncopt/detail/search/repeats/samples.hpp>
#include <asyncopt/detail/search/scoring.hpp>
#include <asyncopt/job.hpp>
#include <starling/detail/compiled.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// One-way analysis of variance of one point's samples, over the workers that have two or more. It fails at
/// (n - k) log(total / within) > 16 + 4 k for k workers and the sums of squares, and gives the lowest and highest
/// sample.
template <starling::detail::lazy = void>
std::optional<std::pair<sample, sample>> worker_effect(std::span<const sample> samples) {
    if (has_ties(samples)) return std::nullopt;
    std::vector<sample> kept;
    std::ranges::copy_if(samples, std::back_inserter(kept), [&](const sample& one) {
        return one.judged.feasible() && std::ranges::count(samples, one.worker, &sample::worker) > 1;
    });
    double total = 0;
    double within = 0;
    double workers = 0;
    const auto count = static_cast<double>(kept.size());
    for (const sample& one : kept) {
        const auto group = static_cast<double>(std::ranges::count(kept, one.worker, &sample::worker));
        workers += 1 / group;
        for (const sample& other : kept) {
            const double half_square = std::pow(one.judged.value - other.judged.value, 2) / 2;
            total += half_square / count;
            within += one.worker == other.worker ? half_square / group : 0;
        }
    }
    if (within == 0 || (count - workers) * std::log(total / within) <= 16 + 4 * workers) return std::nullopt;
    const auto [low, high] = std::ranges::minmax(kept, {}, &sample::judged);
    return std::pair(low, high);
}

/// Finds a worker whose noisy values lie a little to one side of the others', by paired differences at the same point.
///
/// With n differences of mean m and variance s², a t test fails at (n - 1) log(1 + m² / s²) > c. A sign test,
/// for lies of any size, fails when one sign is ahead by more than sqrt(c n). For k workers c is 24 + 2 log k, which
/// chance passes with a probability of about 1e-6 / k at any one look.
class worker_bias {
public:
    /// Each sample may be in one pair only. True if `a`'s worker is now shown to be biased.
    bool add(const sample& a, const sample& b) {
        if (a.worker == b.worker || a.worker == anonymous || a.judged.value == no_value || b.judged.value == no_value)
            return false;
        differences& own = workers_[a.worker];
        const double gap = a.judged.value - b.judged.value;
        const double deviation = gap - own.mean;
        own.mean += deviation / ++own.count;
        own.squares += deviation * (gap - own.mean);
        if (gap != 0) {
            own.lead += std::copysign(1.0, gap);
            ++own.unequal;
        }
        // Coarse values can give the same difference several times by chance.
        const double signal = own.count * own.mean * own.mean;
        const double ratio = own.squares > 1e-12 * signal ? signal / own.squares : 0;
        const double critical = 24 + 2 * std::log(static_cast<double>(workers_.size()));
        return (own.count - 1) * std::log1p(ratio) > critical || own.lead * own.lead > critical * own.unequal;
    }

private:
    struct differences {
        double count = 0;
        double mean = 0;
        double squares = 0; ///< of the deviations from the mean
        double unequal = 0;
        double lead = 0; ///< of the positive over the negative
    };

    std::map<worker_id, differences> workers_;
};

} // namespace starling::asyncopt::detail
