#pragma once

#include <graphml/detail/run_context.hpp>

#include <Eigen/Core>

#include <algorithm>

namespace starling::graphml::detail {

/// The column that has not been reached and has the least cost.
inline Index cheapest_column(const Eigen::VectorXd& cost, const Eigen::VectorXi& reached) {
    Index best = -1;
    for (Index column = 0; column < cost.size(); ++column) {
        if (reached[column] == 0 && (best < 0 || cost[column] < cost[best])) best = column;
    }
    return best;
}

/// The Hungarian method: the row for each column of a square matrix that gives the highest sum. Rows join one at a
/// time, along the shortest augmenting path to a free column; the potentials keep every step's cost from being
/// negative.
template <lazy = void>
Eigen::VectorXi best_assignment(const Eigen::MatrixXd& gain) {
    const Index size = gain.rows();
    Eigen::VectorXi row_of = Eigen::VectorXi::Constant(size, -1);
    Eigen::VectorXd potential = Eigen::VectorXd::Zero(size);
    Eigen::VectorXd cost(size);
    for (int row = 0; row < size; ++row) {
        for (Index j = 0; j < size; ++j) cost[j] = potential[j] - gain(row, j);
        Eigen::VectorXi before = Eigen::VectorXi::Constant(size, -1);
        Eigen::VectorXi reached = Eigen::VectorXi::Constant(size, 0);
        Index column = cheapest_column(cost, reached);
        for (; row_of[column] >= 0; column = cheapest_column(cost, reached)) {
            reached[column] = 1;
            const double so_far = cost[column] + gain(row_of[column], column) - potential[column];
            for (Index next = 0; next < size; ++next) {
                const double through = so_far + potential[next] - gain(row_of[column], next);
                if (reached[next] != 0 || through >= cost[next]) continue;
                cost[next] = through;
                before[next] = static_cast<int>(column);
            }
        }
        for (Index j = 0; j < size; ++j) potential[j] += reached[j] != 0 ? cost[column] - cost[j] : 0;
        for (; column >= 0; column = before[column]) row_of[column] = before[column] < 0 ? row : row_of[before[column]];
    }
    return row_of;
}

} // namespace starling::graphml::detail
