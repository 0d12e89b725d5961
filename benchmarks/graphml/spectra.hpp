#pragma once

#include <starling/matrix.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <cmath>

namespace bench {

/// Pixels that mix two of eight smooth spectra, under uneven light and with noise.
inline starling::row_matrix<float> mixed_spectra(Eigen::Index points, Eigen::Index bands) {
    starling::random_stream random(1);
    starling::row_matrix<double> materials(8, bands);
    for (auto material : materials.rowwise()) {
        material = 2 + Eigen::RowVectorXd::LinSpaced(bands, random.uniform(0, 6), random.uniform(6, 30)).array().sin();
    }
    starling::row_matrix<float> pixels(points, bands);
    for (auto pixel : pixels.rowwise()) {
        const double share = std::pow(random.uniform(), 4);
        const Eigen::Index first = random.below(materials.rows());
        const Eigen::Index second = random.below(materials.rows());
        pixel = (random.uniform(0.5, 1.5) * ((1 - share) * materials.row(first) + share * materials.row(second)))
                    .cast<float>();
        for (float& value : pixel) value += static_cast<float>(random.uniform(-0.2, 0.2));
    }
    return pixels;
}

} // namespace bench
