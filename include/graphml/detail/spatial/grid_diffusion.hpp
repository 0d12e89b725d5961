#pragma once

#include <graphml/detail/chunks.hpp>
#include <graphml/detail/spatial/grid_pixel.hpp>
#include <starling/detail/simd/pack.hpp>
#include <starling/matrix.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>

// The diffusion of an MBO step on the pixel grid, by locally one-dimensional splitting, which takes one implicit step
// along each axis:
//
//     v = (I + L_down)^-1 (I + L_across)^-1 u
//
// u holds each pixel's votes for its class, and each L is the Laplacian of the edges along one axis. Every line is then
// a tridiagonal system, so the cost is linear in the pixels, and there is no iteration to converge.
namespace starling::graphml::detail {

inline constexpr Index spatial_tile_lines = 64;
inline constexpr Index spatial_tile_columns = 192;

/// A rectangle of a grid.
struct grid_window {
    chunk lines;
    chunk columns;
};

/// One thread's room for diffusing 16 classes at a time in a tile with its halo.
class tile_diffusion {
    using strip = simd::pack<float>;
    static constexpr auto lanes = static_cast<Index>(simd::lanes);

public:
    tile_diffusion(std::span<const grid_pixel> grid, Index width, const spatial_weights& weights)
        : grid_(grid), width_(width), weights_(weights) {}

    /// Writes v of a tile's pixels to `votes`, whose first row is that of the pixel `first`.
    void operator()(grid_window tile, Index first, row_matrix<float>& votes) {
        const auto widened = [&](chunk c, Index size) {
            const Index start = std::max<Index>(c.first - weights_.halo(), 0);
            return chunk{start, std::min(c.end() + weights_.halo(), size) - start};
        };
        all_ = {widened(tile.lines, std::ssize(grid_) / width_), widened(tile.columns, width_)};
        const Index across = all_.columns.size;
        values_.resize(across * all_.lines.size, lanes);
        left_.resize(values_.rows());
        up_.resize(values_.rows());
        ratios_.resize(values_.rows());
        Eigen::VectorXi is_present = Eigen::VectorXi::Zero(votes.cols() / lanes + 1);
        for_each_pixel(all_, [&](Index pixel, Index i) {
            const grid_pixel& p = grid_[static_cast<std::size_t>(pixel)];
            left_[i] = weights_(p.left);
            up_[i] = weights_(p.up);
            for (const int code : {p.code, p.previous}) {
                if (code >= 0) is_present[code / lanes] = 1;
            }
        });
        for (Index lowest = 0; lowest < votes.cols(); lowest += lanes) {
            if (is_present[lowest / lanes] == 0) continue;
            values_.setConstant(1e-20F); // far from any vote, zeros would turn subnormal, and slow
            for_each_pixel(all_, [&](Index pixel, Index i) {
                const grid_pixel& p = grid_[static_cast<std::size_t>(pixel)];
                if (p.code >= lowest && p.code < lowest + lanes) values_(i, p.code - lowest) += p.votes;
                if (p.previous >= lowest && p.previous < lowest + lanes) values_(i, p.previous - lowest) += 1;
            });
            for (Index y = 0; y < all_.lines.size; y += 4)
                solve(left_, y * across, {across, 1}, {std::min<Index>(4, all_.lines.size - y), across});
            solve(up_, tile.columns.first - all_.columns.first, {all_.lines.size, across}, {tile.columns.size, 1});
            for_each_pixel(tile, [&](Index pixel, Index i) {
                std::copy_n(&values_(i, 0), std::min(lanes, votes.cols() - lowest), &votes(pixel - first, lowest));
            });
        }
    }

private:
    struct axis {
        Index size;
        Index step;
    };

    /// Calls `visit` with each pixel's number in the grid and in the tile.
    template <std::invocable<Index, Index> Visit>
    void for_each_pixel(grid_window w, const Visit& visit) const {
        for (Index y = w.lines.first; y < w.lines.end(); ++y) {
            const Index start = (y - all_.lines.first) * all_.columns.size - all_.columns.first;
            for (Index x = w.columns.first; x < w.columns.end(); ++x) visit(y * width_ + x, start + x);
        }
    }

    /// The Thomas algorithm on several `paths` side by side, so that their divisions overlap. `weights` are those of
    /// each pixel's edge to the one before it.
    void solve(const Eigen::VectorXf& weights, Index first, axis along, axis paths) {
        const auto at = [&](Index i) { return strip::load(&values_(i, 0)); };
        for (Index n = 0; n < along.size; ++n) {
            for (Index path = 0, i = first + n * along.step; path < paths.size; ++path, i += paths.step) {
                const Index previous = n > 0 ? i - along.step : i;
                const float before = n > 0 ? weights[i] : 0;
                const float after = n + 1 < along.size ? weights[i + along.step] : 0;
                const float inverse = 1 / (1 + after + (n > 0 ? before * (1 - ratios_[previous]) : 0));
                ratios_[i] = after * inverse;
                ((at(i) + strip(before) * at(previous)) * strip(inverse)).store(&values_(i, 0));
            }
        }
        for (Index n = along.size - 2; n >= 0; --n) {
            for (Index path = 0, i = first + n * along.step; path < paths.size; ++path, i += paths.step)
                (at(i) + strip(ratios_[i]) * at(i + along.step)).store(&values_(i, 0));
        }
    }

    std::span<const grid_pixel> grid_;
    Index width_;
    spatial_weights weights_;
    grid_window all_;
    row_matrix<float> values_;
    Eigen::VectorXf left_;
    Eigen::VectorXf up_;
    Eigen::VectorXf ratios_;
};

/// v for some `lines` of a grid, with a row for each of their pixels. The others serve as the halo.
template <lazy = void>
row_matrix<float> diffused_votes(std::span<const grid_pixel> grid, Index width, chunk lines, Index classes,
                                 const spatial_weights& weights, const run_context& run) {
    require_memory(static_cast<double>(lines.size * width * classes) * sizeof(float), run.call, ": the scores");
    row_matrix<float> votes = row_matrix<float>::Zero(lines.size * width, classes);
    const Index across = (width - 1) / spatial_tile_columns + 1;
    const Index tiles = across * ((lines.size - 1) / spatial_tile_lines + 1);
    share_pieces(static_cast<std::size_t>(tiles), 1, run.threads, [&](piece_queue& queue) {
        tile_diffusion diffuse(grid, width, weights);
        for (piece next; queue.take(next);) {
            throw_if_stopped(run.call, run.stop);
            const Index top = lines.first + static_cast<Index>(next.number) / across * spatial_tile_lines;
            const Index left = static_cast<Index>(next.number) % across * spatial_tile_columns;
            diffuse({{top, std::min(spatial_tile_lines, lines.end() - top)},
                     {left, std::min(spatial_tile_columns, width - left)}},
                    lines.first * width, votes);
        }
    });
    return votes;
}

} // namespace starling::graphml::detail
