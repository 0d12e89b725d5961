#pragma once

#include <graphml/detail/chunks.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <limits>

namespace starling::graphml::detail {

/// |x - c|^2 - |x|^2 = |c|^2 - 2 x . c for a chunk of points x and some centres c, by a matrix product.
class centre_distances {
public:
    explicit centre_distances(const row_matrix<float>& centres)
        : factors_(centres.cols(), centres.rows()), norms_(1, centres.rows()) {
        std::fill_n(norms_.data(), norms_.padded_columns(), std::numeric_limits<float>::max());
        for (Index k = 0; k < centres.rows(); ++k) {
            for (Index j = 0; j < centres.cols(); ++j) factors_.data(j)[k] = -2 * centres(k, j);
            norms_.data()[k] = centres.row(k).squaredNorm();
        }
    }

    [[nodiscard]] panel<float> buffer() const { return {chunk_rows, factors_.columns()}; }

    /// Writes -2 x . c to `products`, for the two calls below.
    void multiply_by(const strided<float>& points, const panel<float>& products) const {
        multiply<float>(points, factors_, products);
    }

    /// The distances of point i, as an expression. Those in the padding are the largest float.
    [[nodiscard]] auto of(Index i, const panel<float>& products) const { return products.row(i) + norms_.row(0); }

    struct nearest_centre {
        int index;
        float distance;
    };

    /// The first of the nearest centres of point i. Its products are overwritten.
    [[nodiscard]] nearest_centre nearest(Index i, const panel<float>& products) const {
        const float least = (products.row(i) = of(i, products)).minCoeff();
        using strip = simd::pack<float>;
        const float* const all = products.data(i);
        Index first = 0;
        while (first + 16 < products.columns() && (strip::load(all + first) <= strip(least)) == 0) first += 16;
        return {static_cast<int>(std::find(all + first, all + products.columns() - 1, least) - all), least};
    }

private:
    panel<float> factors_;
    panel<float> norms_;
};

} // namespace starling::graphml::detail
