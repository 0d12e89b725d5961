#pragma once

#include <asyncopt/outcome.hpp>

#include <Eigen/Core>

namespace starling::asyncopt {

/// A point that has been evaluated before the run.
struct old_result {
    Eigen::VectorXd x;
    outcome result;
};

} // namespace starling::asyncopt
