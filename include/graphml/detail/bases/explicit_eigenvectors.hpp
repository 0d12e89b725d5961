#pragma once

#include <graphml/basis.hpp>
#include <graphml/detail/bases/content_hash.hpp>
#include <graphml/detail/bases/tall_matrix.hpp>
#include <graphml/detail/input/feature_rows.hpp>
#include <graphml/detail/input/row_copier.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <memory>

// From a basis's factors to a matrix of eigenvectors, and back.
namespace starling::graphml::detail {

inline Eigen::MatrixXd identity_matrix(Index size) {
    Eigen::MatrixXd identity = Eigen::MatrixXd::Zero(size, size);
    for (Index i = 0; i < size; ++i) identity(i, i) = 1;
    return identity;
}

template <lazy>
row_matrix<float> multiply_factors(const basis_factors& basis) {
    const panel<float> mixing(basis.mixing);
    row_matrix<float> all = row_matrix<float>::Zero(basis.size, mixing.columns());
    for_chunks(basis.points.size(), {}, [&](chunk_queue& chunks) {
        const panel<float> some(chunk_rows, mixing.columns());
        for (chunk c; chunks.take(c);) {
            multiply<float>(basis.factor->rows(c), mixing, some);
            for (Index i = 0; i < c.size; ++i)
                std::copy_n(some.data(i), all.cols(), all.data() + basis.points[c.first + i] * all.cols());
        }
    });
    return all;
}

template <lazy>
shared_factors factors_from_pairs(std::string_view call, const Eigen::VectorXd& values, const feature_view& vectors) {
    const Index count = vectors.columns;
    const feature_rows rows(vectors, /*unit_length=*/true, {call});
    rows.require_data(call);
    const auto is_finite = [](double value) { return std::isfinite(value); };
    require(values.size() == count && std::all_of(values.data(), values.data() + count, is_finite), call,
            ": the basis has ", count, " eigenvectors, and needs as many finite eigenvalues");
    const auto made = std::make_shared<basis_factors>();
    made->size = rows.size();
    made->points = rows.with_data();
    made->eigenvalues = values;
    for (Index j = 0; j < count; ++j) made->eigenvalues[j] = std::max(values[j], 0.0);
    made->mixing = identity_matrix(count);
    made->factor = std::make_shared<tall_matrix>(call, made->points.size(), count);
    row_copier copier(vectors);
    for (Index i = 0; i < made->points.size(); ++i) copier.copy(made->points[i], made->factor->data(i));
    made->id = hash_bytes(hash_without_factor(*made), made->factor->data(),
                          static_cast<std::size_t>(made->points.size() * count) * sizeof(float));
    return made;
}

} // namespace starling::graphml::detail
