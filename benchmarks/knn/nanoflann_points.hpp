#pragma once

#include <starling/matrix.hpp>

#include <cstddef>

namespace bench {

/// The rows of a row-major matrix, as nanoflann asks for them.
template <starling::real Scalar, int Dim>
struct nanoflann_points {
    const Scalar* data;
    std::size_t size;

    [[nodiscard]] std::size_t kdtree_get_point_count() const { return size; }
    [[nodiscard]] Scalar kdtree_get_pt(std::size_t i, std::size_t axis) const { return data[i * Dim + axis]; }

    template <class Box>
    bool kdtree_get_bbox(Box& /*box*/) const {
        return false;
    }
};

} // namespace bench
