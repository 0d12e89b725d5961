#pragma once

#include <starling/support/text.hpp>

#include <Eigen/Core>

#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace starling::asyncopt {

/// How well the data determine the parameters of a least-squares fit, from the covariance s² (JᵀJ)⁻¹ at the best point.
/// J is the residuals' Jacobian, and s² their sum of squares over the degrees of freedom.
struct fit_statistics {
    /// For each parameter: infinity if the residuals do not depend on it apart from others; NaN if it is fixed,
    /// discrete or inactive, or there are no degrees of freedom.
    Eigen::VectorXd standard_errors;
    Eigen::MatrixXd correlations;
    std::vector<std::string> undetermined; ///< the parameters whose error is infinite, or over half of their range
    std::int64_t degrees_of_freedom = 0;
    bool converged = false; ///< a Gauss-Newton step from here would move less than one standard error
};

/// Such as " +- 0.25", to follow a parameter's value; empty for NaN.
inline std::string standard_error_text(double error) {
    return std::isnan(error) ? "" : " +- " + support::to_text(error, std::chars_format::general, 3);
}

} // namespace starling::asyncopt
