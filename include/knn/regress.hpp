#pragma once

#include <knn/detail/query/weights.hpp>
#include <knn/neighbors.hpp>
#include <knn/options.hpp>
#include <knn/weighting.hpp>
#include <starling/support/stop.hpp>

#include <Eigen/Core>

#include <cmath>
#include <optional>

namespace starling::knn {

/// For each query, the weighted mean of its neighbours' values. `values` has a row for each point of the index, with
/// any number of columns, and the result has a row for each query. A query without neighbours gets the
/// `fallback`, such as NaN, or else is an error.
template <search_result Result, class Derived>
[[nodiscard]] Eigen::Matrix<double, Eigen::Dynamic, Derived::ColsAtCompileTime>
regress(const Result& found, const Eigen::DenseBase<Derived>& values, weighting weights = weighting::uniform,
        std::optional<double> fallback = {}, const prediction_options& options = {}) {
    const auto& known = values.eval();
    Eigen::Matrix<double, Eigen::Dynamic, Derived::ColsAtCompileTime> means;
    means.setZero(detail::queries_in(found), values.cols());
    for (Eigen::Index i = 0; i < means.rows(); ++i) {
        support::throw_if_stopped("knn::regress", options.stop);
        double total = 0;
        detail::for_each_weight("knn::regress", found, i, values.rows(), weights, fallback.has_value(),
                                [&](Eigen::Index row, double weight) {
                                    total += weight;
                                    for (Eigen::Index column = 0; column < values.cols(); ++column) {
                                        const auto value = static_cast<double>(known(row, column));
                                        support::require(std::isfinite(value), "knn::regress: the value in row ", row,
                                                         " is ", value, "; leave that point out of the index");
                                        means(i, column) += weight * value;
                                    }
                                });
        if (total > 0) {
            means.row(i) /= total;
        } else if (fallback) {
            means.row(i).setConstant(*fallback);
        }
    }
    return means;
}

} // namespace starling::knn
