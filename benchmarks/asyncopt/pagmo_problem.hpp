#pragma once

#include <asyncopt/spaces/box.hpp>

#include <pagmo/types.hpp>

#include <Eigen/Core>

#include <concepts>
#include <utility>

namespace bench {

/// A function and a box, as pagmo wants them.
template <std::invocable<Eigen::Map<const Eigen::VectorXd>> Function>
struct pagmo_problem {
    Function* function = nullptr;
    const starling::asyncopt::box* space = nullptr;

    [[nodiscard]] pagmo::vector_double fitness(const pagmo::vector_double& x) const {
        return {(*function)(Eigen::Map<const Eigen::VectorXd>(x.data(), std::ssize(x)))};
    }

    [[nodiscard]] std::pair<pagmo::vector_double, pagmo::vector_double> get_bounds() const {
        std::pair<pagmo::vector_double, pagmo::vector_double> bounds;
        for (Eigen::Index i = 0; i < space->dimension(); ++i) {
            bounds.first.push_back((*space)[i].lower);
            bounds.second.push_back((*space)[i].upper);
        }
        return bounds;
    }
};

} // namespace bench
