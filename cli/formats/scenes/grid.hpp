#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace starling::cli {

struct control_point {
    double column = 0;
    double row = 0;
    std::array<double, 3> place{};

    bool operator==(const control_point&) const = default;
};

/// Where an image's pixels lie on the ground.
struct grid {
    std::size_t rows = 0;
    std::size_t columns = 0;

    /// The corner of a pixel is at x = t0 + t1 column + t2 row, y = t3 + t4 column + t5 row.
    std::optional<std::array<double, 6>> transform = {};
    std::vector<control_point> control_points = {}; ///< in the place of a transform
    std::string crs = {};                           ///< as WKT; empty if it is not known
    bool shown_flipped = false;                     ///< the rows run northwards, and GDAL shows the last at the top

    /// As an ENVI header had it. GDAL takes a datum that it does not know for WGS 84.
    std::string envi_entries = {};

    [[nodiscard]] bool is_placed() const { return transform || !control_points.empty(); }

    /// The same ground, with the rows in reverse.
    [[nodiscard]] grid flipped() const {
        grid other{rows, columns, transform, {}, crs};
        if (auto& t = other.transform) {
            const auto height = static_cast<double>(rows);
            t = {(*t)[0] + (*t)[2] * height, (*t)[1], -(*t)[2], (*t)[3] + (*t)[5] * height, (*t)[4], -(*t)[5]};
        }
        return other;
    }

    bool operator==(const grid&) const = default;
};

} // namespace starling::cli
