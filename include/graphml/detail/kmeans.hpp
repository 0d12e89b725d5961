#pragma once

#include <graphml/detail/chunks.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/random.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <concepts>
#include <limits>

namespace starling::graphml::detail {

/// Squared distances from a chunk of points to some centres, by a matrix product.
class centre_set {
public:
    explicit centre_set(const row_matrix<float>& centres)
        : factors_(-2 * centres.transpose()), norms_(1, centres.rows()) {
        norms_.row(0).setConstant(std::numeric_limits<float>::max()); // the padding is far away
        norms_.view() = centres.rowwise().squaredNorm().transpose();
    }

    [[nodiscard]] panel<float> buffer() const { return {chunk_rows, factors_.columns()}; }

    /// Calls `use(i, distances)` for each point, with |x - c|^2 - |x|^2 for each centre and the padding.
    template <class Use>
    void measure(const strided<float>& points, const panel<float>& buffer, const Use& use) const {
        multiply<float>(points, factors_, buffer);
        for (Index i = 0; i < points.rows; ++i) use(i, buffer.row(i) + norms_.row(0));
    }

    /// Calls `use(i, centre, distance)` with the nearest centre of each point.
    template <std::invocable<Index, int, float> Use>
    void find_nearest(const strided<float>& points, const panel<float>& buffer, const Use& use) const {
        measure(points, buffer, [&](Index i, const auto& distances) {
            const float least = (buffer.row(i) = distances).minCoeff();
            using strip = simd::pack<float>;
            Index first = 0;
            for (; first + 16 < buffer.columns(); first += 16) {
                if ((strip::load(buffer.data(i) + first) <= strip(least)) != 0) break;
            }
            const float* const all = buffer.data(i);
            use(i, static_cast<int>(std::find(all + first, all + buffer.columns() - 1, least) - all), least);
        });
    }

private:
    panel<float> factors_;
    panel<float> norms_;
};

/// Moves each centre to the mean of the points nearest to it, up to `steps` times. Returns the sum of the squared
/// distances before the last move, less that of the points' squared lengths.
template <lazy = void>
double lloyd(const row_matrix<float>& points, row_matrix<float>& centres, int steps, int threads) {
    Eigen::VectorXi nearest = Eigen::VectorXi::Constant(points.rows(), -1);
    Eigen::VectorXf gaps = Eigen::VectorXf::Zero(points.rows());
    for (int step = 0; step < steps; ++step) {
        const Eigen::VectorXi before = nearest;
        const centre_set set(centres);
        for_chunks(points.rows(), threads, [&] {
            return [&, buffer = set.buffer()](chunk c) {
                set.find_nearest(points.middleRows(c.first, c.size), buffer, [&](Index i, int centre, float gap) {
                    nearest[c.first + i] = centre;
                    gaps[c.first + i] = gap;
                });
            };
        });
        if (nearest == before) break;
        row_matrix<double> sums = row_matrix<double>::Zero(centres.rows(), centres.cols());
        Eigen::VectorXd counts = Eigen::VectorXd::Zero(centres.rows());
        for (Index i = 0; i < points.rows(); ++i) {
            sums.row(nearest[i]) += points.row(i).cast<double>();
            ++counts[nearest[i]];
        }
        for (Index k = 0; k < centres.rows(); ++k) {
            if (counts[k] > 0) centres.row(k) = (sums.row(k) / counts[k]).cast<float>();
        }
    }
    return gaps.cast<double>().sum();
}

/// k-means++: each further centre is a point, drawn in proportion to its squared distance from the nearest so far.
template <lazy = void>
row_matrix<float> spread_centres(const row_matrix<float>& points, Index count, random_stream& random) {
    row_matrix<float> centres(count, points.cols());
    Eigen::VectorXd gaps = Eigen::VectorXd::Constant(points.rows(), std::numeric_limits<double>::infinity());
    for (Index k = 0, drawn = random.below(points.rows()); k < count; ++k) {
        centres.row(k) = points.row(drawn);
        for (Index i = 0; i < points.rows(); ++i) {
            gaps[i] = std::min<double>(gaps[i], (points.row(i) - centres.row(k)).squaredNorm());
        }
        double left = random.uniform() * gaps.sum();
        for (drawn = 0; drawn + 1 < points.rows() && (left -= gaps[drawn]) >= 0;) ++drawn;
    }
    return centres;
}

} // namespace starling::graphml::detail
