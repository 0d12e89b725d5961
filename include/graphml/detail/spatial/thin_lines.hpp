#pragma once

#include <graphml/detail/spatial/grid_pixel.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <bitset>
#include <cstddef>
#include <cstdlib>
#include <span>

namespace starling::graphml::detail {

/// Finds roads, streams and hedges, which diffusion would remove like speckle, by a path opening of the ridges.
///
/// A pixel is on a *ridge* if, along its line or its column, it is in a short run of its class with a sharp edge at
/// each end. It is on a *thin line* if ridge pixels of its class lead from it to one that is `length` away.
class thin_lines {
    using Index = Eigen::Index;

public:
    static constexpr Index length = 12;
    static constexpr Index widest = 4;

    /// How many lines it looks beyond a pixel's own.
    static constexpr Index margin = length + widest + 2;

    thin_lines(std::span<const grid_pixel> grid, Index width, const spatial_weights& weights)
        : grid_(grid), width_(width), sharp_(weights.median + weights.spread / 10) {}

    [[nodiscard]] bool contains(Index pixel) const {
        if (!on_ridge(pixel)) return false;
        constexpr Index side = 2 * length + 1;
        std::bitset<side * side> seen;
        std::array<std::array<signed char, 2>, side * side> stack; // NOLINT(*-member-init): of offsets, written first
        stack[0] = {0, 0};
        for (std::size_t size = 1; size > 0;) {
            const auto [down, right] = stack[--size];
            for (int n = 0; n < 9; ++n) {
                const Index y = down + n / 3 - 1;
                const Index x = right + n % 3 - 1;
                const Index other = pixel + y * width_ + x;
                const auto place = static_cast<std::size_t>((y + length) * side + x + length);
                if (seen[place] || !lies_in_grid(other, pixel % width_ + x)) continue;
                seen.set(place);
                if (at(other).code != at(pixel).code || !on_ridge(other)) continue;
                if (std::max(std::abs(y), std::abs(x)) == length) return true;
                stack[size++] = {static_cast<signed char>(y), static_cast<signed char>(x)};
            }
        }
        return false;
    }

private:
    [[nodiscard]] const grid_pixel& at(Index pixel) const { return grid_[static_cast<std::size_t>(pixel)]; }

    [[nodiscard]] bool lies_in_grid(Index pixel, Index column) const {
        return pixel >= 0 && pixel < std::ssize(grid_) && column >= 0 && column < width_;
    }

    [[nodiscard]] bool on_ridge(Index pixel) const {
        return on_ridge(pixel, 1, &grid_pixel::left) || on_ridge(pixel, width_, &grid_pixel::up);
    }

    /// Mixed pixels blur an edge, so the ones before and after it count too.
    [[nodiscard]] bool on_ridge(Index pixel, Index step, float grid_pixel::* edge) const {
        const auto square = [&](Index i) {
            return i >= step && i < std::ssize(grid_) ? at(i).*edge : grid_pixel::no_edge;
        };
        const auto within = [&](Index i) { return square(i) < grid_pixel::no_edge && at(i).code == at(i - step).code; };
        Index first = pixel;
        Index end = pixel + step;
        while (end - first <= widest * step && within(first)) first -= step;
        while (end - first <= widest * step && within(end)) end += step;
        if (end - first > widest * step) return false;
        const auto sharp = [&](Index i, Index outer) {
            const auto finite = [&](Index j) { return square(j) < grid_pixel::no_edge ? square(j) : 0; };
            return square(i) < grid_pixel::no_edge && std::max(finite(i), finite(outer)) > sharp_;
        };
        return sharp(first, first - step) && sharp(end, end + step);
    }

    std::span<const grid_pixel> grid_;
    Index width_;
    float sharp_; ///< the squared distance above which an edge is sharp
};

} // namespace starling::graphml::detail
