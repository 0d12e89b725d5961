#pragma once

#include <asyncopt/detail/search/scoring.hpp>
#include <asyncopt/observation.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace starling::asyncopt::detail {

/// How large a fitness's value and each of its constraints and objectives usually are: their median size in the first
/// nine results. A sum that cancels near 0 keeps the rounding errors of terms of about that size.
class typical_size {
public:
    [[nodiscard]] bool settled() const { return results_ == 9; }

    /// Gives the sizes so far, the value's first.
    std::vector<double> add(const observation& result) {
        ++results_;
        keep(0, value_of(result, 1));
        std::size_t i = 0;
        for (const double g : result.constraints) keep(++i, g);
        for (const double f : result.objectives()) keep(++i, f);
        std::vector<double> sizes;
        sizes.reserve(seen_.size());
        for (const std::vector<double>& numbers : seen_)
            sizes.push_back(numbers.empty() ? 0 : numbers[numbers.size() / 2]);
        return sizes;
    }

private:
    void keep(std::size_t i, double number) {
        if (seen_.size() <= i) seen_.resize(i + 1);
        if (std::isfinite(number))
            seen_[i].insert(std::ranges::upper_bound(seen_[i], std::abs(number)), std::abs(number));
    }

    std::vector<std::vector<double>> seen_; ///< each in rising order
    int results_ = 0;
};

} // namespace starling::asyncopt::detail
