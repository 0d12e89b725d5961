#pragma once

#include <graphml/detail/chunks.hpp>
#include <graphml/detail/classifiers/class_means.hpp>
#include <graphml/detail/numerics/centre_distances.hpp>

#include <algorithm>

namespace starling::graphml::detail {

/// class_means laid out for products.
class fidelity_term {
public:
    explicit fidelity_term(const class_means& means) : distances_(means.centres), weight_(means.weight) {}

    /// Takes weight * e from the scores of these points, where e = |x - c|^2 - min |x - c|^2 is left in `excess`.
    template <lazy = void>
    void subtract(const strided<float>& points, const panel<float>& scores, const panel<float>& excess) const {
        distances_.multiply_by(points, excess);
        for (Index i = 0; i < points.rows; ++i) {
            const float least = (excess.row(i) = distances_.of(i, excess)).minCoeff();
            excess.row(i) = (excess.row(i) - least).min(1e30F / std::max(weight_, 1.F));
            scores.row(i) -= weight_ * excess.row(i);
        }
    }

private:
    centre_distances distances_;
    float weight_;
};

} // namespace starling::graphml::detail
