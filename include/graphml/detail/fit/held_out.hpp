#pragma once

#include <graphml/detail/chunks.hpp>
#include <graphml/detail/input/feature_view.hpp>
#include <graphml/detail/input/row_copier.hpp>
#include <starling/matrix.hpp>

#include <Eigen/Core>

#include <cmath>

// What the choices of `fit` share: samples, and the comparison of candidates on labels that they were not given.
namespace starling::graphml::detail {

/// For each held-out label, 1 if a candidate has found it, and otherwise 0.
using held_out_hits = Eigen::VectorXi;

/// By how many labels a challenger beats the candidate that is preferred, less `deviations` standard deviations of that
/// difference (McNemar's test).
inline double lead_of(const held_out_hits& challenger, const held_out_hits& preferred, double deviations) {
    return (challenger - preferred).sum() - deviations * std::sqrt((challenger - preferred).cwiseAbs().sum());
}

/// A copy of some rows, as they are.
template <lazy = void>
row_matrix<float> copy_of_rows(const feature_view& features, const row_list& rows) {
    row_matrix<float> x(rows.size(), features.columns);
    row_copier copier(features);
    for (Index i = 0; i < rows.size(); ++i) copier.copy(rows[i], &x(i, 0));
    return x;
}

} // namespace starling::graphml::detail
