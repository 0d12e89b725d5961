#pragma once

#include <asyncopt/topologies/topology.hpp>
#include <starling/support/require.hpp>

#include <bit>
#include <cstdint>
#include <string_view>

namespace starling::asyncopt::detail {

/// The step along x and along y in direction k: the four along the axes, then the diagonals. Each is two bits of a
/// constant, plus 1, since nothing here may keep a loop from being vectorised.
constexpr int step_x(int k) {
    return ((0b10'00'10'00'01'01'10'00 >> (2 * k)) & 3) - 1;
}

constexpr int step_y(int k) {
    return ((0b10'10'00'00'10'00'01'01 >> (2 * k)) & 3) - 1;
}

/// `value` modulo `period`, for a value from -period to below twice that.
constexpr int wrapped(int value, int period) {
    const auto plain = static_cast<unsigned>(value);
    const auto modulus = static_cast<unsigned>(period);
    const unsigned raised = plain + modulus;
    const unsigned lowered = plain - modulus;
    const unsigned other = raised < lowered ? raised : lowered;
    return static_cast<int>(plain < other ? plain : other);
}

/// Rows of cells that wrap around in both directions. Cell `y * width + x` is at (x, y).
class lattice : public self_checked_topology {
public:
    [[nodiscard]] int width() const { return width_; }
    [[nodiscard]] int height() const { return size_ / width_; }
    [[nodiscard]] int size() const { return size_; }

    /// cell / width, exactly, for cells below 2^30 (Granlund and Montgomery).
    [[nodiscard]] int y(int cell) const {
        return static_cast<int>((std::uint64_t{static_cast<std::uint32_t>(cell)} * inverse_) >> shift_);
    }

    [[nodiscard]] int x(int cell) const { return cell - y(cell) * width_; }

    [[nodiscard]] int neighbor(int cell, int k) const {
        return wrapped(cell - x(cell) + step_y(k) * width_, size_) + wrapped(x(cell) + step_x(k), width_);
    }

protected:
    lattice(std::string_view call, std::int64_t width, std::int64_t height)
        : width_(checked_width(call, width, height)), size_(checked_cells(call, width * height)),
          shift_(30 + static_cast<int>(std::bit_width(static_cast<unsigned>(width_ - 1)))),
          inverse_(static_cast<std::uint32_t>((std::uint64_t{1} << shift_) / static_cast<unsigned>(width_) + 1)) {}

private:
    static int checked_width(std::string_view call, std::int64_t width, std::int64_t height) {
        support::require_between(call, "width", width, 1, max_cells);
        support::require_between(call, "height", height, 1, max_cells);
        return static_cast<int>(width);
    }

    int width_;
    int size_;
    int shift_;
    std::uint32_t inverse_;
};

} // namespace starling::asyncopt::detail
