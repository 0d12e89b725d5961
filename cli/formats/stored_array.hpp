#pragma once

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <type_traits>
#include <vector>

namespace starling::cli {

/// How a file spells a number.
struct element_type {
    char kind = 'f'; ///< 'i' signed, 'u' unsigned or 'f' floating
    std::size_t bytes = 8;
    std::endian order = std::endian::native;

    template <class T>
        requires std::is_arithmetic_v<T>
    static constexpr element_type of() {
        return {std::floating_point<T> ? 'f' : (std::is_signed_v<T> ? 'i' : 'u'), sizeof(T)};
    }

    [[nodiscard]] bool is_known() const {
        return (kind == 'i' || kind == 'u' || (kind == 'f' && bytes > 1)) && std::has_single_bit(bytes) && bytes <= 8;
    }
};

/// Reads a T from bytes that need no alignment. A half-precision number comes as a float.
template <class T, bool Swapped>
struct number_reader {
    static constexpr std::size_t bytes = sizeof(T);

    auto operator()(const char* from) const {
        std::array<char, bytes> copy{};
        std::memcpy(copy.data(), from, bytes);
        if constexpr (Swapped) std::ranges::reverse(copy);
        return static_cast<std::conditional_t<std::same_as<T, Eigen::half>, float, T>>(std::bit_cast<T>(copy));
    }
};

/// Calls `use(read)` with the number_reader for a known format.
template <std::invocable<number_reader<float, false>> Use>
void with_reader(const element_type& format, const Use& use) {
    const auto as = [&]<class T>(char kind, T /*example*/) {
        if (format.kind != kind || format.bytes != sizeof(T)) return;
        if (format.order == std::endian::native) return use(number_reader<T, false>{});
        use(number_reader<T, (sizeof(T) > 1)>{});
    };
    const auto as_each = [&](char kind, auto... examples) { (as(kind, examples), ...); };
    as_each('i', std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{});
    as_each('u', std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
    as_each('f', Eigen::half{}, float{}, double{});
}

/// An array as it lies in a file.
struct stored_array {
    const char* data = nullptr;
    element_type format;
    std::vector<std::size_t> shape;
    std::vector<std::size_t> steps; ///< bytes from one number to the next along each axis
    std::shared_ptr<const void> owner;

    /// Sets the steps of an array without gaps, in which either the first or the last index changes fastest.
    void pack(bool first_fastest) {
        steps.resize(shape.size());
        std::size_t step = format.bytes;
        for (std::size_t i = 0; i < shape.size(); ++i) {
            const std::size_t axis = first_fastest ? i : shape.size() - 1 - i;
            steps[axis] = step;
            step *= shape[axis];
        }
    }

    /// As a double, which a false shape cannot overflow.
    [[nodiscard]] double bytes() const {
        auto total = static_cast<double>(format.bytes);
        for (const std::size_t length : shape) total *= static_cast<double>(length);
        return total;
    }
};

} // namespace starling::cli
