#pragma once

#include <graphml/detail/bases/content_hash.hpp>
#include <graphml/detail/bases/landmark_weights.hpp>
#include <graphml/detail/bases/tall_matrix.hpp>
#include <graphml/detail/input/feature_rows.hpp>
#include <graphml/detail/numerics/dense_eigenpairs.hpp>
#include <graphml/nystrom.hpp>
#include <starling/support/progress_count.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <utility>

namespace starling::graphml::detail {

/// What the first pass finds beside F.
struct mapped_sums {
    Eigen::VectorXf of_columns; ///< of F
    Eigen::VectorXf of_weights; ///< of each point to the landmarks
};

/// The first pass, which gives the basis its points, and F as its factor.
template <lazy = void>
mapped_sums map_rows(const feature_rows& rows, const landmark_map& map, basis_factors& basis, const run_context& run,
                     progress_count& progress) {
    const landmark_mapper mapper(map, basis.kernel.custom);
    const Index rank = mapper.rank();
    basis.size = rows.size();
    basis.points = rows.with_data();
    basis.factor = std::make_shared<tall_matrix>(run.call, basis.points.size(), rank);
    const tall_matrix& factor = *basis.factor;
    factor.touch_pages(run.threads);
    mapped_sums sums{Eigen::VectorXf(rank), Eigen::VectorXf(basis.points.size())};
    const auto work = [&](chunk_queue& chunks, const panel<double>& column_sums) {
        const panel<float> x(chunk_rows, rows.dimension());
        const panel<float> k(chunk_rows, rank);
        const panel<float> f(chunk_rows, rank);
        const panel<float> sum(1, rank);
        for (chunk c; chunks.take(c); progress.add(static_cast<std::size_t>(c.size))) {
            rows.read(basis.points, c, map.coordinates, x);
            mapper.apply(x, c.size, k, f, factor.chunk_at(c.first));
            std::fill_n(sum.data(), sum.padded_columns(), 0.F);
            for (Index i = 0; i < c.size; ++i) {
                std::copy_n(f.data(i), rank, factor.data(c.first + i));
                sum.row(0) += f.row(i);
                sums.of_weights[c.first + i] = k.row(i).sum();
            }
            add_numbers(sum.data(), rank, column_sums.data());
        }
    };
    const panel<double> total = sum_chunks<double>(basis.points.size(), run, 1, rank, work);
    for (Index j = 0; j < rank; ++j) sums.of_columns[j] = static_cast<float>(total.data()[j]);
    return sums;
}

/// The second pass, which turns F into G and decomposes G^T G.
template <lazy = void>
void decompose(basis_factors& basis, const Eigen::VectorXf& weight_sums, const run_context& run,
               progress_count& progress) {
    const tall_matrix& factor = *basis.factor;
    const Index rank = factor.columns();
    const auto work = [&](chunk_queue& chunks, const panel<float>& gram) {
        const panel<float> g(chunk_rows, rank);
        for (chunk c; chunks.take(c); progress.add(static_cast<std::size_t>(c.size))) {
            divide_by_root_degrees(factor.data(c.first), c.size, rank, *basis.landmarks, &weight_sums[c.first]);
            for (Index i = 0; i < c.size; ++i) std::copy_n(factor.data(c.first + i), rank, g.data(i));
            multiply<float>(g.top(c.size).transposed(), g, gram, product_kind::add_upper_triangle,
                            factor.chunk_at(c.end()));
        }
    };
    dense_eigenpairs white = whitening_of(symmetric_sum<float>(basis.points.size(), run, rank, work), 1e-10, run);
    for (double& value : white.values) value = std::max(1 - value, 0.0);
    basis.eigenvalues = std::move(white.values);
    basis.mixing = std::move(white.vectors);
}

template <lazy>
shared_factors build_nystrom(const feature_view& features, const any_kernel& kernel, landmark_function choose,
                             const nystrom_options& options) {
    constexpr std::string_view call = "graphml::nystrom";
    require_between(call, "landmarks", options.landmarks, 1, 5000);
    require_between(call, "width", kernel.width, 0, 1e300);
    const run_context run = context_of(call, options);
    const feature_rows rows(features, kernel.unit_length, run);
    rows.require_data(call);
    const Index size = rows.with_data().size();
    const Index count = std::min<Index>(options.landmarks, size);
    // Beside the factor, about four square matrices of doubles are alive at once.
    require_memory(static_cast<double>(count * (size * Index{sizeof(float)} + 4 * count * Index{sizeof(double)})), call,
                   ": a basis of ", size, " by ", count);
    progress_count progress(options.progress, call, 2 * static_cast<std::size_t>(size));

    random_stream random(options.seed);
    const auto map = std::make_shared<landmark_map>();
    map->coordinates = kernel.custom ? rows.no_rescaling() : rows.median_rescaling(kernel.length_power);
    map->landmarks =
        choose(rows.gather(sample_of(rows.with_data(), 20 * count, random), map->coordinates, run), count, run);
    const row_matrix<float>& z = map->landmarks;
    require(z.rows() >= 1 && z.rows() <= count && z.cols() == rows.dimension() &&
                std::all_of(z.data(), z.data() + z.size(), [](float x) { return std::isfinite(x); }),
            call, ": the landmark policy gave ", z.rows(), " by ", z.cols(), "; it must give 1 to ", count,
            " finite rows of ", rows.dimension());
    if (kernel.custom) {
        factor_custom_kernel(kernel.custom, *map, run);
    } else {
        factor_built_in_kernel(kernel.width, *map, run);
    }

    const auto basis = std::make_shared<basis_factors>();
    basis->kernel = kernel;
    basis->kernel.width = map->width;
    basis->landmarks = map;
    mapped_sums sums = map_rows(rows, *map, *basis, run, progress);
    map->column_sums = std::move(sums.of_columns);
    decompose(*basis, sums.of_weights, run, progress);
    // The map and the points' weights stand for the factor, which is too large to read again.
    basis->id = hash_of(hash_without_factor(*basis), z, map->coordinates.centre, map->column_sums, sums.of_weights);
    basis->id = hash_bytes(basis->id, &map->coordinates.scale, sizeof(double));
    return basis;
}

template <lazy>
shared_factors extend_nystrom(const basis_factors& basis, const feature_view& features,
                              const nystrom_options& options) {
    const run_context run = context_of("graphml::nystrom::extend", options);
    const landmark_map& map = *basis.landmarks;
    require(features.columns == map.landmarks.cols(), run.call, ": the new points have ", features.columns,
            " columns, but the basis had ", map.landmarks.cols());
    progress_count progress(options.progress, run.call, static_cast<std::size_t>(features.rows));
    const auto extended = std::make_shared<basis_factors>();
    extended->kernel = basis.kernel;
    extended->mixing = basis.mixing;
    extended->eigenvalues = basis.eigenvalues;
    extended->id = basis.id;
    const mapped_sums sums =
        map_rows(feature_rows(features, basis.kernel.unit_length, run), map, *extended, run, progress);
    const tall_matrix& factor = *extended->factor;
    for_chunks(extended->points.size(), run, [&](chunk_queue& chunks) {
        for (chunk c; chunks.take(c);)
            divide_by_root_degrees(factor.data(c.first), c.size, factor.columns(), map, &sums.of_weights[c.first]);
    });
    return extended;
}

} // namespace starling::graphml::detail
