#pragma once

#include <asyncopt/topologies/topology.hpp>
#include <starling/detail/require.hpp>

#include <bit>
#include <cstdint>
#include <string_view>

namespace starling::asyncopt::detail {

/// Rows of cells that wrap around in both directions. Cell `y * width + x` is at (x, y).
class lattice : public sound_topology {
public:
    [[nodiscard]] int width() const { return width_; }
    [[nodiscard]] int height() const { return size_ / width_; }
    [[nodiscard]] int size() const { return size_; }

protected:
    lattice(std::string_view call, std::int64_t width, std::int64_t height)
        : width_(checked_width(call, width, height)), size_(checked_cells(call, width * height)),
          shift_(30 + static_cast<int>(std::bit_width(static_cast<unsigned>(width_ - 1)))),
          inverse_(static_cast<std::uint32_t>((std::uint64_t{1} << shift_) / static_cast<unsigned>(width_) + 1)) {}

    /// Steps by -1, 0 or 1 along each axis. It has no branch or division, so that loops over it are vectorised.
    [[nodiscard]] int step(int cell, int dx, int dy) const {
        // cell / width, exactly, for cells below 2^30 (Granlund and Montgomery)
        const auto row = static_cast<int>((std::uint64_t{static_cast<std::uint32_t>(cell)} * inverse_) >> shift_);
        const int x = cell - row * width_ + dx;
        const int next = cell + dx + (x < 0 ? width_ : 0) - (x >= width_ ? width_ : 0) + dy * width_;
        return next + (next < 0 ? size_ : 0) - (next >= size_ ? size_ : 0);
    }

private:
    static int checked_width(std::string_view call, std::int64_t width, std::int64_t height) {
        starling::detail::require_between(call, "width", width, 1, max_cells);
        starling::detail::require_between(call, "height", height, 1, max_cells);
        return static_cast<int>(width);
    }

    int width_;
    int size_;
    int shift_;
    std::uint32_t inverse_;
};

} // namespace starling::asyncopt::detail
