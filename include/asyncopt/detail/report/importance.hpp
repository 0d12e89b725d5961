#pragma once

#include <asyncopt/detail/methods/bayesian/gaussian_process.hpp>
#include <asyncopt/detail/methods/common/dense.hpp>
#include <asyncopt/detail/report/tried_space.hpp>
#include <asyncopt/journal_table.hpp>
#include <asyncopt/report.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace starling::asyncopt {

namespace detail {

/// Up to `most` rows, evenly picked, that have a value and were not outvoted.
inline std::vector<std::size_t> usable_rows(const journal_table& table, std::size_t most) {
    std::vector<std::size_t> all;
    for (std::size_t row = 0; row < table.values.size(); ++row) {
        if (std::isfinite(table.values[row]) && table.seconded[row] >= 0) all.push_back(row);
    }
    if (all.size() <= most) return all;
    std::vector<std::size_t> picked(most);
    for (std::size_t i = 0; i < most; ++i) picked[i] = all[i * all.size() / most];
    return picked;
}

/// A parameter in those rows, as `to_features` would give it for the range that was tried.
inline vector features_of(const table_column& column, std::span<const std::size_t> rows) {
    vector all(std::ssize(rows));
    double low = INFINITY;
    double high = -low;
    for (Eigen::Index j = 0; const std::size_t row : rows) {
        const double place = all[j++] =
            column.log_scale ? std::log(column.numbers[row]) : column.numbers[row] / (column.labels.empty() ? 4 : 1);
        if (std::isfinite(place)) std::tie(low, high) = std::pair(std::min(low, place), std::max(high, place));
    }
    for (double& place : all) {
        if (!column.labels.empty()) {
            place = std::isfinite(place) ? place : -1;
        } else {
            place = std::isfinite(place) && low < high ? (place - low) / (high - low) : 0.5;
        }
    }
    return all;
}

/// Farthest-point sampling, since most results of a run lie around its best.
inline std::vector<Eigen::Index> spread_rows(const matrix& points, std::size_t most) {
    std::vector<Eigen::Index> picked;
    vector distances = vector::Constant(points.rows(), INFINITY);
    for (Eigen::Index next = 0; picked.size() < most && distances.maxCoeff(&next) > 1e-6;) {
        picked.push_back(next);
        for (Eigen::Index j = 0; j < points.rows(); ++j)
            distances[j] = std::min(distances[j], (points.row(j) - points.row(next)).cwiseAbs2().cwiseMin(1).sum());
    }
    return picked;
}

/// Scaled to about 1, with the worst tenth cut back, since one penalty would otherwise be all that varies.
inline vector winsorized(std::vector<double> values) {
    for (double& value : values) value = std::isfinite(value) ? value / 4 : std::numeric_limits<double>::max() / 4;
    std::vector<double> sorted = values;
    std::ranges::sort(sorted);
    const auto high =
        std::max(std::ranges::upper_bound(sorted, sorted.front()), sorted.begin() + std::ssize(sorted) * 9 / 10);
    const double unit = high != sorted.end() ? *high - sorted.front() : 1;
    vector scaled(std::ssize(values));
    for (Eigen::Index i = 0; const double value : values) scaled[i++] = std::min((value - sorted.front()) / unit, 2.0);
    return scaled;
}

/// By Jansen's estimator; scaled to a sum of 1.
inline vector total_effects(const gaussian_process& model, const tried_space& space) {
    random_stream random;
    vector effects = vector::Zero(space.dimension());
    vector x(space.dimension());
    for (int trial = 0; trial < 400; ++trial) {
        for (Eigen::Index i = 0; i < x.size(); ++i) x[i] = space.draw(i, random);
        const double here = model.mean(space.with_conditions(x));
        for (Eigen::Index i = 0; i < x.size(); ++i) {
            const double before = std::exchange(x[i], space.draw(i, random));
            effects[i] += std::pow(model.mean(space.with_conditions(x)) - here, 2);
            x[i] = before;
        }
    }
    return effects / (effects.sum() + 1e-20);
}

} // namespace detail

template <starling::detail::lazy>
std::vector<double> parameter_importance(const journal_table& table) {
    using detail::matrix;
    using detail::vector;
    const std::vector<std::size_t> rows = detail::usable_rows(table, 20'000);
    const Eigen::Index d = std::ssize(table.parameters);
    if (rows.size() < 10 || d == 0 || d > 200) return {};
    matrix all(std::ssize(rows), d);
    Eigen::VectorXi options(d);
    for (Eigen::Index i = 0; const table_column& column : table.parameters) {
        all.col(i) = detail::features_of(column, rows);
        options[i++] = static_cast<int>(column.labels.size());
    }
    const std::vector<Eigen::Index> picked = detail::spread_rows(all, 200);
    matrix spread(std::ssize(picked), d);
    for (Eigen::Index j = 0; const Eigen::Index row : picked) spread.row(j++) = all.row(row);
    const std::size_t outputs = std::clamp<std::size_t>(table.objectives.size(), 1, 8);
    const detail::tried_space space(table, rows, all);
    vector shares = vector::Zero(d);
    for (std::size_t k = 0; k < outputs; ++k) {
        const std::vector<double>& column = k == 0 ? table.values : table.objectives[k].numbers;
        std::vector<double> values;
        values.reserve(picked.size());
        for (const Eigen::Index row : picked)
            values.push_back((table.maximize ? -1 : 1) * column[rows[static_cast<std::size_t>(row)]]);
        detail::gaussian_process model(options);
        model.fit(spread, detail::winsorized(std::move(values)), 30);
        shares += detail::total_effects(model, space) / static_cast<double>(outputs);
    }
    return {shares.begin(), shares.end()};
}

} // namespace starling::asyncopt
