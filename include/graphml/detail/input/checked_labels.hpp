#pragma once

#include <graphml/classifiers/result.hpp>
#include <graphml/detail/run_context.hpp>

#include <Eigen/Core>

#include <concepts>
#include <limits>
#include <string_view>

namespace starling::graphml::detail {

/// A caller's labels as ints, one for each of the `points`.
template <class Derived>
Eigen::VectorXi checked_labels(std::string_view call, const Eigen::DenseBase<Derived>& labels, Index points) {
    static_assert(std::signed_integral<typename Derived::Scalar>,
                  "graphml: labels must be signed whole numbers, with -1 for none; cast them to int");
    require(labels.size() == points && (labels.rows() == 1 || labels.cols() == 1), call, ": the labels are ",
            labels.rows(), " by ", labels.cols(), ", but there are ", points,
            " points; give a vector with one for each");
    const auto& given = labels.derived().eval();
    Eigen::VectorXi checked(points);
    for (Index i = 0; i < points; ++i) {
        const auto label = static_cast<double>(given.data()[i]);
        require(label >= unlabeled && label <= std::numeric_limits<int>::max(), call, ": the label in row ", i, " is ",
                label, "; use an int from 0, or graphml::unlabeled (-1)");
        checked[i] = static_cast<int>(label);
    }
    return checked;
}

} // namespace starling::graphml::detail
