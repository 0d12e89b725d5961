#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <vector>

namespace starling::graphml {

/// What to take from a table's column before it is rounded to float, so that the digits which differ are kept: its
/// median, if that is over 16 times the range of the middle 80%, and otherwise 0. `value(row)` is called for about 500
/// of the rows. `fit` does this itself; see `fit_options::origin`.
template <std::invocable<std::size_t> Value>
[[nodiscard]] double column_origin(std::size_t rows, const Value& value) {
    std::vector<double> some;
    for (std::size_t row = 0; row < rows; row += 1 + (some.empty() ? 0 : rows / 500)) {
        if (const double number = value(row); std::isfinite(number)) some.push_back(number);
    }
    if (some.empty()) return 0;
    std::sort(some.begin(), some.end());
    const double median = some[some.size() / 2];
    const double range = some[some.size() - 1 - some.size() / 10] - some[some.size() / 10];
    return std::abs(median) > 16 * range ? median : 0;
}

} // namespace starling::graphml
