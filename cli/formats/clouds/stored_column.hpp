#pragma once

#include <starling/detail/stored_array.hpp>
#include <starling/matrix.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <optional>

namespace starling::cli {

/// A column of binary numbers, as they lie in a file.
struct stored_column {
    const char* data = nullptr;
    std::size_t step = 0; ///< in bytes
    detail::number_format format;

    [[nodiscard]] bool is_single_precision() const { return format.kind == 'f' && format.bytes <= 4; }

    /// Fills `count` numbers, `to_step` apart, from the rows that start at `first`. Returns the first row whose whole
    /// number a double cannot hold.
    template <real Scalar>
    [[nodiscard]] std::optional<std::size_t> convert(std::size_t first, std::size_t count, Scalar* to,
                                                     std::size_t to_step) const {
        std::optional<std::size_t> too_long;
        detail::with_reader(format, [&](auto read) {
            for (std::size_t i = 0; i < count; ++i) {
                const auto value = read(data + (first + i) * step);
                to[i * to_step] = static_cast<Scalar>(value);
                if constexpr (std::integral<decltype(value)> && sizeof value == 8) {
                    if (std::abs(static_cast<double>(value)) >= 0x1p53 && !too_long) too_long = first + i;
                }
            }
        });
        return too_long;
    }
};

} // namespace starling::cli
