#pragma once

#include <knn/detail/points.hpp>
#include <knn/splits/cell.hpp>
#include <knn/splits/largest_range.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <type_traits>

namespace starling::knn::detail {

template <real Scalar>
struct plane {
    std::size_t axis = 0;
    Scalar value = infinity<Scalar>;
};

template <real Scalar>
bool is_one_point(const cell<Scalar>& c) {
    return std::equal(c.lower.data(), c.lower.data() + c.lower.size(), c.upper.data());
}

/// Two policies together. Whatever they choose, both sides get points.
template <real Scalar, split_axis<Scalar> Axis, split_value<Scalar> Value>
struct split_rule {
    Axis choose_axis;
    Value choose_value;

    plane<Scalar> operator()(const cell<Scalar>& c) const {
        auto axis = static_cast<Eigen::Index>(choose_axis(c));
        require_between("knn::kd_tree", "the split policy's axis", axis, 0, c.lower.size() - 1);
        if (c.lower[axis] == c.upper[axis]) axis = largest_range{}(c);
        auto value = static_cast<Scalar>(choose_value(c, axis));
        if (value >= c.upper[axis]) value = std::nextafter(c.upper[axis], c.lower[axis]);
        return {static_cast<std::size_t>(axis), value >= c.lower[axis] ? value : c.lower[axis]};
    }
};

template <class Rule, class Scalar>
concept splitting = std::is_invocable_r_v<plane<Scalar>, const Rule&, const cell<Scalar>&>;

} // namespace starling::knn::detail
