#pragma once

#include <asyncopt/detail/search/scoring.hpp>
#include <asyncopt/score.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace starling::asyncopt::detail {

/// How far two results for one point may differ before that is noise: 1e-4 of the differences that the search set out
/// to resolve, but at most 1e-3 max(1, |value|). Those are the range of the first eight results, but for the highest.
/// Until four are known, it is 1e-6 max(1, |value|).
class jitter_limit {
public:
    void add(score judged) {
        if (values_.size() == enough || judged.failed()) return;
        const double value = judged.value == no_value ? judged.violation : judged.value + judged.violation;
        const bool tie = std::ranges::find(values_, value) != values_.end();
        coarse_ = coarse_ || tie;
        if (!tie) values_.insert(std::ranges::upper_bound(values_, value), value);
    }

    /// Whether two of those results were the same.
    [[nodiscard]] bool coarse() const { return coarse_; }

    [[nodiscard]] double at(score judged) const {
        const double size = judged.value == no_value ? judged.violation : std::abs(judged.value);
        if (values_.size() < 4) return 1e-6 * std::max(1.0, size);
        const double range = values_[values_.size() - 2] - values_.front();
        return std::max(1e-12 * size, std::min(1e-4 * range, 1e-3 * std::max(1.0, size)));
    }

private:
    static constexpr std::size_t enough = 8;

    std::vector<double> values_; ///< in rising order
    bool coarse_ = false;
};

} // namespace starling::asyncopt::detail
