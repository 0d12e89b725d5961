#pragma once

#include "formats/stored_array.hpp"
#include <starling/matrix.hpp>

#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

namespace starling::cli {

/// A column of binary numbers, as they lie in a file. Each stands for `number * scale + offset`.
struct stored_column {
    const char* data = nullptr;
    std::size_t step = 0; ///< in bytes
    element_type format;
    std::uint8_t bits = 0; ///< unless 0, the number is these bits of a byte
    double scale = 1;
    double offset = 0;
    std::optional<double> no_data = {}; ///< the number that stands for NaN
    bool was_whole = false;             ///< doubles that were made from whole numbers, and may have lost digits

    [[nodiscard]] bool is_single_precision() const { return format.kind == 'f' && format.bytes <= 4 && !is_scaled(); }

    /// Fills `count` numbers, `to_step` apart, from the rows that start at `first`. Returns the first row whose whole
    /// number a double cannot hold.
    template <real Scalar>
    [[nodiscard]] std::optional<std::size_t> convert(std::size_t first, std::size_t count, Scalar* to,
                                                     std::size_t to_step) const {
        std::optional<std::size_t> too_long;
        const bool may_be_long = was_whole || (format.kind != 'f' && format.bytes == 8);
        const auto fill = [&](const auto& read, const auto& meaning) {
            const char* const from = data + first * step;
            for (std::size_t i = 0, apart = step; i < count; ++i)
                to[i * to_step] = static_cast<Scalar>(meaning(read(from + i * apart)));
            for (std::size_t i = 0; may_be_long && !too_long && i < count; ++i) {
                const auto number = static_cast<double>(read(from + i * step));
                if (std::abs(number) >= 0x1p53 && number != no_data) too_long = first + i;
            }
        };
        if (bits != 0) {
            fill(number_reader<std::uint8_t, false>{},
                 [this](std::uint8_t byte) { return (byte & bits) >> std::countr_zero(bits); });
        } else if (is_scaled() || no_data) {
            const auto meaning = [column = *this](auto number) { return column.decoded(static_cast<double>(number)); };
            with_reader(format, [&](auto read) { fill(read, meaning); });
        } else {
            with_reader(format, [&](auto read) { fill(read, [](auto number) { return number; }); });
        }
        return too_long;
    }

private:
    [[nodiscard]] bool is_scaled() const { return scale != 1 || offset != 0; }

    [[nodiscard]] double decoded(double number) const {
        if (number == no_data) return std::numeric_limits<double>::quiet_NaN();
        const volatile double product = number * scale; // a fused multiply-add would round otherwise than NumPy
        return product + offset;
    }
};

} // namespace starling::cli
