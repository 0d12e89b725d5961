#pragma once

#include <graphml/detail/features/transforms.hpp>
#include <graphml/detail/input/feature_rows.hpp>
#include <graphml/detail/spatial/grid_pixel.hpp>
#include <graphml/image_shape.hpp>
#include <starling/random.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

// What some images themselves say of the use of place.
namespace starling::graphml::detail {

/// The ranges that `fit` chooses among.
inline constexpr std::array spatial_ranges{0.0, 1.0, 4.0};

/// The spread of the edges' squared distances is taken from below their median, where no boundary lies.
inline spatial_weights weights_for(std::span<const grid_pixel> grid, double range) {
    std::vector<double> squares;
    for (const grid_pixel& p : grid) {
        for (const float square : {p.left, p.up}) {
            if (square > 0 && square < grid_pixel::no_edge) squares.push_back(square);
        }
    }
    if (squares.empty()) return {range};
    const double median = median_of(squares);
    std::nth_element(squares.begin(), squares.begin() + std::ssize(squares) / 4, squares.end());
    const double spread = std::max(12 * (median - squares[squares.size() / 4]), 0.01 * median);
    return {range, static_cast<float>(median), std::max(static_cast<float>(spread), 1e-30F)};
}

/// The pixel that lies `lag` below this one, or to its right; -1 if that is outside its image.
inline Index pixel_at_lag(Index pixel, Index lag, bool down, image_shape image) {
    if (down) return pixel / image.width % image.height + lag < image.height ? pixel + lag * image.width : -1;
    return pixel % image.width + lag < image.width ? pixel + lag : -1;
}

/// Whether the scene is one of gradual mixtures, or has no noise: there is then no speckle to remove, and only detail
/// to lose. The variogram of fields with noise is concave. This one is convex from 2 to 4 pixels, and near 0 there.
template <lazy = void>
bool varies_smoothly(row_matrix<float> x, image_shape image, std::uint64_t seed, const run_context& run) {
    scale_columns(x, standard_scaling(x, run), run);
    random_stream random(seed);
    const auto median_square = [&](Index lag) {
        std::vector<double> squares;
        for (int trial = 0; trial < 100'000 && squares.size() < 4000; ++trial) {
            const Index i = random.below(x.rows());
            const Index j = lag > 0 ? pixel_at_lag(i, lag, trial % 2 == 0, image) : random.below(x.rows());
            if (j >= 0 && has_data(x, i) && has_data(x, j)) squares.push_back((x.row(i) - x.row(j)).squaredNorm());
        }
        return squares.empty() ? 0 : median_of(std::move(squares));
    };
    const double near = median_square(2);
    return median_square(4) >= 2 * near && near <= 0.05 * median_square(0);
}

/// Cohen's kappa between the classes of pixels that lie `lag` apart.
inline double class_coherence(std::span<const grid_pixel> grid, image_shape image, Index lag) {
    std::map<int, std::array<double, 2>> counts;
    double pairs = 0;
    double alike = 0;
    for (Index i = 0; i < std::ssize(grid); ++i) {
        for (const bool down : {false, true}) {
            const Index j = pixel_at_lag(i, lag, down, image);
            const int a = grid[static_cast<std::size_t>(i)].code;
            const int b = j < 0 ? -1 : grid[static_cast<std::size_t>(j)].code;
            if (a < 0 || b < 0) continue;
            ++counts[a][0];
            ++counts[b][1];
            ++pairs;
            alike += a == b ? 1 : 0;
        }
    }
    double by_chance = 0;
    for (const auto& [code, count] : counts) by_chance += count[0] * count[1] / pairs;
    return by_chance < pairs ? (alike - by_chance) / (pairs - by_chance) : 0;
}

/// None if the classes of neighbours have nothing to do with each other, and a short one if they form small patches.
inline double range_by_coherence(std::span<const grid_pixel> grid, image_shape image) {
    const double adjacent = class_coherence(grid, image, 1);
    if (adjacent < 0.01 + 3 / std::sqrt(static_cast<double>(grid.size()))) return spatial_ranges[0];
    return class_coherence(grid, image, 4) < 0.3 * adjacent ? spatial_ranges[1] : spatial_ranges[2];
}

/// Whether the borders that the spatial step removes are real ones, such as those of roads and single trees: most are
/// longer edges than 95% of those within a class. Around speckle they are ordinary. `after` are the labels it leaves.
inline bool removes_real_borders(std::span<const grid_pixel> grid, Index width, const Eigen::VectorXi& after) {
    std::vector<double> within;
    std::vector<double> removed;
    for (Index i = 0; i < std::ssize(grid); ++i) {
        const grid_pixel& p = grid[static_cast<std::size_t>(i)];
        for (const auto& [square, other] : {std::pair(p.left, i - 1), std::pair(p.up, i - width)}) {
            if (!(square > 0 && square < grid_pixel::no_edge) || after[i] != after[other]) continue;
            (p.code == grid[static_cast<std::size_t>(other)].code ? within : removed).push_back(square);
        }
    }
    if (removed.empty()) return false;
    const double median = median_of(std::move(removed));
    const auto shorter = std::count_if(within.begin(), within.end(), [&](double square) { return square < median; });
    return static_cast<double>(shorter) > 0.95 * static_cast<double>(within.size());
}

} // namespace starling::graphml::detail
