#pragma once

#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/search/scoring.hpp>
#include <asyncopt/score.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <vector>

namespace starling::asyncopt::detail {

/// ln(1 + (v - lowest) / (0.2 (median - lowest))) of each, which keeps a few huge values from hiding all that differs
/// among the good ones.
inline std::vector<double> compressed(std::vector<double> values) {
    if (values.empty()) return values;
    std::vector<double> sorted = values;
    std::ranges::sort(sorted);
    const auto above =
        std::max(std::ranges::upper_bound(sorted, sorted.front()), sorted.begin() + std::ssize(sorted) / 2);
    const double unit = above != sorted.end() ? 0.2 * (*above / 2 - sorted.front() / 2) : 1;
    for (double& v : values) v = std::log1p(std::min((v / 2 - sorted.front() / 2) / unit, 100.0));
    return values;
}

/// Scores as numbers for a model, in the same order: values, above them violations, and failures like the worst.
inline vector warped(const std::vector<score>& scores) {
    std::vector<double> values;
    std::vector<double> violations;
    for (const score& one : scores) {
        if (one.violation < no_value)
            (one.feasible() ? values : violations).push_back(one.feasible() ? one.value : one.violation);
    }
    values = compressed(std::move(values));
    violations = compressed(std::move(violations));
    const double infeasible = values.empty() ? 0 : std::ranges::max(values) + 0.2;
    const double failed = std::max(1.0, infeasible + (violations.empty() ? 0 : std::ranges::max(violations) / 2));
    vector all(std::ssize(scores));
    auto value = values.begin();
    auto violation = violations.begin();
    for (Eigen::Index i = 0; const score& one : scores)
        all[i++] = one.violation >= no_value ? failed : one.feasible() ? *value++ : infeasible + *violation++ / 2;
    return all;
}

} // namespace starling::asyncopt::detail
