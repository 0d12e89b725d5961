#pragma once

#include <starling/support/mapped_file.hpp>

#include <array>
#include <cstddef>
#include <string_view>

namespace starling::cli {

/// The groups of fields in a point format, in the order in which they follow its core.
struct las_format {
    bool is_extended = false; ///< formats 6 to 10, which have a core of their own
    bool has_time = false;
    bool has_color = false;
    bool has_infrared = false;
    bool has_waveform = false;

    /// Of a record without extra bytes.
    [[nodiscard]] constexpr std::size_t bytes() const {
        return (is_extended ? 22U : 20U) + (has_time ? 8U : 0U) + (has_color ? 6U : 0U) + (has_infrared ? 2U : 0U) +
               (has_waveform ? 29U : 0U);
    }
};

struct las_header {
    las_format format;
    bool is_compressed = false;
    std::size_t record_bytes = 0; ///< at least the format's
    std::size_t points = 0;       ///< as promised
    std::array<double, 3> scale{};
    std::array<double, 3> offset{};
    std::string_view point_bytes;  ///< from the first point to whatever follows the points
    std::string_view extra_fields; ///< the variable-length record that describes the extra bytes, if there is one
    std::string_view compression;  ///< LASzip's record, likewise
};

las_header read_las_header(const support::mapped_file& file);

} // namespace starling::cli
