#pragma once

#include <graphml/detail/bases/any_kernel.hpp>
#include <graphml/detail/bases/landmark_map.hpp>
#include <graphml/detail/chunks.hpp>
#include <graphml/detail/input/feature_rows.hpp>
#include <graphml/detail/numerics/centre_distances.hpp>
#include <starling/detail/linalg/dense.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

// Makes a landmark_map, and applies it to chunks of points.
namespace starling::graphml::detail {

/// Cholesky's method with diagonal pivoting, which stops at a pivot of 1e-5: copies of a landmark would make the
/// weights singular, and near copies would magnify a float's rounding. Leaves the pivots' landmarks in the map, in
/// their order, and L^-T.
template <lazy = void>
void pivoted_cholesky(const Eigen::MatrixXd& weights, landmark_map& map, const run_context& run) {
    const Index size = weights.rows();
    Eigen::VectorXd residual(size); // the diagonal of the Schur complement
    for (Index i = 0; i < size; ++i) residual[i] = weights(i, i);
    Eigen::MatrixXd columns(size, size);
    row_list pivots(size);
    Index rank = 0;
    for (;; ++rank) {
        throw_if_stopped(run.call, run.stop);
        const Index next = std::max_element(residual.data(), residual.data() + size) - residual.data();
        if (!(residual[next] > 1e-5)) break;
        double* const column = &columns(0, rank);
        std::copy_n(&weights(0, next), size, column);
        dense::add_product(columns.col(rank), -1, columns.leftCols(rank), columns.row(next).head(rank).transpose());
        const double root = std::sqrt(residual[next]);
        for (Index i = 0; i < size; ++i) column[i] /= root;
        residual -= columns.col(rank).cwiseAbs2();
        residual[next] = 0;
        pivots[rank] = static_cast<int>(next);
    }
    require(rank > 0 && *std::min_element(residual.data(), residual.data() + size) > -1e-2, run.call,
            ": the kernel is not positive semi-definite on the landmarks");

    row_matrix<float> chosen(rank, map.landmarks.cols());
    Eigen::MatrixXd lower(rank, rank);
    for (Index i = 0; i < rank; ++i) {
        std::copy_n(&map.landmarks(pivots[i], 0), chosen.cols(), &chosen(i, 0));
        for (Index j = 0; j < rank; ++j) lower(i, j) = columns(pivots[i], j);
    }
    map.landmarks.swap(chosen);
    map.inverse = dense::inverse_transposed(lower);
}

/// The largest entry on a minimum spanning tree, by Prim's method.
inline double bottleneck_of(const Eigen::MatrixXd& squares) {
    constexpr double joined = std::numeric_limits<double>::infinity();
    std::vector<double> gaps(squares.data(), squares.data() + squares.rows()); // of each landmark to the tree
    double widest = 0;
    for (auto next = gaps.begin(); *next < joined; next = std::min_element(gaps.begin(), gaps.end())) {
        widest = std::max(widest, std::exchange(*next, joined));
        const double* const from = &squares(0, next - gaps.begin());
        for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i] = gaps[i] < joined ? std::min(gaps[i], from[i]) : joined;
    }
    return widest;
}

/// 12 times the mean squared distance from a landmark to its nearest, but at least an eighth of the bottleneck, across
/// which a tight cluster could otherwise not be reached, and at most half of the median between any two. It is 0 if
/// all are one point. Copies of a landmark do not count.
inline double default_width(const Eigen::MatrixXd& squares) {
    std::vector<double> all;
    double nearest_sum = 0;
    for (Index j = 0; j < squares.cols(); ++j) {
        double nearest = std::numeric_limits<double>::infinity();
        for (Index i = 0; i < squares.rows(); ++i) {
            if (squares(i, j) <= 1e-10) continue;
            nearest = std::min(nearest, squares(i, j));
            all.push_back(squares(i, j));
        }
        nearest_sum += nearest;
    }
    if (all.empty()) return 0;
    const double local = 12 * (nearest_sum / static_cast<double>(squares.cols()));
    return std::min(std::max(local, bottleneck_of(squares) / 8), median_of(std::move(all)) / 2);
}

/// Completes a map that has landmarks, for exp(-|x - z|^2 / width). Its coordinates are shrunk until that width is 1.
template <lazy = void>
void factor_built_in_kernel(double asked_width, landmark_map& map, const run_context& run) {
    const row_matrix<float>& z = map.landmarks;
    Eigen::MatrixXd squares(z.rows(), z.rows());
    for (Index i = 0; i < z.rows(); ++i) {
        throw_if_stopped(run.call, run.stop);
        for (Index j = 0; j <= i; ++j) squares(i, j) = squares(j, i) = (z.row(i) - z.row(j)).squaredNorm();
    }
    const double scale = map.coordinates.scale;
    const double usual = default_width(squares);
    const double width = asked_width > 0 ? asked_width * scale * scale : usual > 0 ? usual : 1;
    require_setting(width >= 1e-4 * usual, run.call, "width", asked_width,
                    " is too narrow for the landmarks to reach any point; use about ", usual / scale / scale, ", or 0");
    for (Index i = 0; i < squares.size(); ++i) squares.data()[i] = -squares.data()[i] / width;
    pivoted_cholesky(squares.array().exp(), map, run);
    const auto root = static_cast<float>(std::sqrt(width));
    for (Index i = 0; i < z.size(); ++i) map.landmarks.data()[i] = std::clamp(z.data()[i] / root, -1e15F, 1e15F);
    map.coordinates.scale = scale / std::sqrt(width);
    map.width = width / scale / scale;
}

inline void call_kernel(const kernel_function& kernel, const float* x, const row_matrix<float>& landmarks, double* to) {
    kernel(x, landmarks, to);
    for (Index j = 0; j < landmarks.rows(); ++j) {
        require(to[j] >= 0 && to[j] < 1e30, "graphml::nystrom: the kernel gave ", to[j],
                "; a weight must be from 0 to 1e30");
    }
}

/// The same for a caller's kernel, which is scaled so that a landmark's weight to itself is at most 1.
template <lazy = void>
void factor_custom_kernel(const kernel_function& kernel, landmark_map& map, const run_context& run) {
    const Index size = map.landmarks.rows();
    Eigen::MatrixXd transposed(size, size);
    map.unit = 0;
    for (Index i = 0; i < size; ++i) {
        throw_if_stopped(run.call, run.stop);
        call_kernel(kernel, &map.landmarks(i, 0), map.landmarks, &transposed(0, i));
        map.unit = std::max(map.unit, transposed(i, i));
    }
    Eigen::MatrixXd weights = dense::transposed(transposed);
    double squares = 0;
    double asymmetry = 0;
    for (Index i = 0; i < weights.size(); ++i) {
        squares += std::pow(weights.data()[i], 2);
        asymmetry += std::pow(weights.data()[i] - transposed.data()[i], 2);
        weights.data()[i] /= map.unit;
    }
    require(map.unit > 0 && asymmetry <= 1e-8 * squares, run.call,
            ": the kernel must be symmetric, and give a point a weight above 0 to itself");
    pivoted_cholesky(weights, map, run);
}

/// Writes exp(-|x - z|^2) of the first `size` points and each landmark z to `weights`.
inline void gaussian_weights(const centre_distances& landmarks, const panel<float>& points, Index size,
                             const panel<float>& weights) {
    landmarks.multiply_by(points.top(size), weights);
    // Smaller weights would lead to subnormal products, which are slow.
    for (Index i = 0; i < size; ++i)
        weights.row(i) = (-points.row(i).square().sum() - landmarks.of(i, weights)).min(0.F).max(-30.F).exp();
}

/// A landmark_map laid out for products. The map and the kernel must outlive it.
class landmark_mapper {
public:
    landmark_mapper(const landmark_map& map, const kernel_function& custom)
        : map_(&map), custom_(&custom), distances_(map.landmarks), inverse_(map.inverse) {}

    [[nodiscard]] Index rank() const { return inverse_.columns(); }

    /// Writes k(x, Z) to `weights` and f to `rows`, for the first `size` points. `ahead` is as for `multiply`.
    void apply(const panel<float>& points, Index size, const panel<float>& weights, const panel<float>& rows,
               std::span<const float> ahead = {}) const {
        if (*custom_) {
            Eigen::VectorXd given(rank());
            for (Index i = 0; i < size; ++i) {
                call_kernel(*custom_, points.data(i), map_->landmarks, given.data());
                for (Index j = 0; j < rank(); ++j)
                    weights.data(i)[j] = static_cast<float>(std::clamp(given.data()[j] / map_->unit, 1e-13, 1e6));
            }
        } else {
            gaussian_weights(distances_, points, size, weights);
        }
        multiply<float>(weights.top(size), inverse_, rows, product_kind::by_upper_triangle, ahead);
    }

private:
    const landmark_map* map_;
    const kernel_function* custom_;
    centre_distances distances_;
    panel<float> inverse_;
};

/// The estimate of a degree can come out too low, even negative, so it is raised to 1, and to the sum of the point's
/// weights to the landmarks.
inline float inverse_root_degree(float estimate, float weight_sum) {
    return 1 / std::sqrt(std::max({estimate, weight_sum, 1.F}));
}

/// g = f / sqrt(degree), for up to a chunk of rows that lie `step` apart.
inline void divide_by_root_degrees(float* rows, Index size, Index step, const landmark_map& map,
                                   const float* weight_sums) {
    const auto row = [&](Index i) { return Eigen::Map<Eigen::VectorXf>(rows + i * step, map.column_sums.size()); };
    // Eigen's vector root rounds differently from its scalar one, and so would depend on a row's place in its chunk.
    Eigen::Array<float, Eigen::Dynamic, 1, 0, chunk_rows> roots(size);
    for (Index i = 0; i < size; ++i) roots[i] = inverse_root_degree(row(i).dot(map.column_sums), weight_sums[i]);
    for (Index i = 0; i < size; ++i) row(i) *= roots[i];
}

} // namespace starling::graphml::detail
