#pragma once

#include <asyncopt/point.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <concepts>

namespace starling::asyncopt {

/// One child, halfway between two parents.
struct average {
    /// The children, one per row, of parents that come best first.
    template <std::convertible_to<points> Parents = points>
    Eigen::MatrixXd operator()(const Parents& parents, random_stream& /*random*/) const {
        return (parents.row(0) + parents.row(1)) / 2;
    }
};

} // namespace starling::asyncopt
