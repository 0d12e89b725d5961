#pragma once

#include <asyncopt/point.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <concepts>

namespace starling::asyncopt {

/// Three children of parents a and b: their mean m, and the points 2a - m and 2b - m beyond each parent.
struct double_shot {
    /// The children, one per row, of parents that come best first.
    template <std::convertible_to<points> Parents = points>
    Eigen::MatrixXd operator()(const Parents& parents, random_stream& /*random*/) const {
        Eigen::MatrixXd children(3, parents.cols());
        children.row(0) = (parents.row(0) + parents.row(1)) / 2;
        children.row(1) = 2 * parents.row(0) - children.row(0);
        children.row(2) = 2 * parents.row(1) - children.row(0);
        return children;
    }
};

} // namespace starling::asyncopt
