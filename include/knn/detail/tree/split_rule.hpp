#pragma once

#include <knn/detail/query/checked_metric.hpp>
#include <knn/detail/query/points.hpp>
#include <knn/splits/cell.hpp>
#include <knn/splits/largest_range.hpp>
#include <knn/splits/sampled_median.hpp>
#include <starling/detail/function_ref.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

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

/// Chooses the plane that splits a cell. The call is indirect, so a tree's construction is compiled once for all
/// policies.
template <real Scalar>
using split_rule = function_ref<plane<Scalar>(const cell<Scalar>&)>;

/// Two policies as a split_rule. Whatever they choose, both sides get points.
template <real Scalar, split_axis<Scalar> Axis = largest_range, split_value<Scalar> Value = sampled_median>
struct split_policies {
    Axis choose_axis = {};
    Value choose_value = {};

    plane<Scalar> operator()(const cell<Scalar>& c) const {
        auto axis = static_cast<Eigen::Index>(choose_axis(c));
        require_between("knn::kd_tree", "the split policy's axis", axis, 0, c.lower.size() - 1);
        if (c.lower[axis] == c.upper[axis]) axis = largest_range{}(c);
        auto value = static_cast<Scalar>(choose_value(c, axis));
        if (value >= c.upper[axis]) value = std::nextafter(c.upper[axis], c.lower[axis]);
        return {static_cast<std::size_t>(axis), value >= c.lower[axis] ? value : c.lower[axis]};
    }
};

template <real Scalar, class Axis, class Value>
void refuse_splits() {
    if constexpr (!split_axis<Axis, Scalar>) {
        static_assert(always_false<Axis>, "knn: the first split policy must take (const cell&) and return an axis");
    } else {
        static_assert(always_false<Value>,
                      "knn: the second split policy must take (const cell&, Index axis) and return a real number");
    }
}

/// The policies to build with. Wrong ones give one compiler error, and are replaced by the defaults. After a wrong
/// metric, the error is not `Reported`, since the arguments may all be out of place.
template <real Scalar, bool Reported = true, class Axis, class Value>
auto checked_splits([[maybe_unused]] Axis axis, [[maybe_unused]] Value value) {
    if constexpr (split_axis<Axis, Scalar> && split_value<Value, Scalar>) {
        return split_policies<Scalar, Axis, Value>{std::move(axis), std::move(value)};
    } else {
        if constexpr (Reported) refuse_splits<Scalar, Axis, Value>();
        return split_policies<Scalar>{};
    }
}

} // namespace starling::knn::detail
