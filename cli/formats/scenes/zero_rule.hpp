#pragma once

#include "formats/scenes/layout.hpp"

#include <algorithm>
#include <cstddef>

// 0 is both a fair reading and the commonest fill value.
namespace starling::cli {

/// Whether a no-data value of 0 counts only where it is in every band, so that a dark band or a pure colour is data.
inline bool zero_must_fill_pixel(const raster& r, const band_coding& coding) {
    return coding.ignored == 0 && coding.offset == 0 && (!r.marks_gaps || (r.is_picture && r.array.shape.back() > 1));
}

/// Whether a pixel that is 0 in every band has no data. In a few bands it may well be a reading, and so it is where
/// a file marks its gaps in another way.
inline bool blank_has_no_data(const scene_layout& layout, std::size_t bands) {
    if (layout.lengths.size() == 1) return bands >= 4;
    return std::ranges::any_of(layout.parts, [&](const raster& r) {
        if (zero_must_fill_pixel(r, r.coding[0])) return true;
        return !r.has_mask && !r.is_picture && (!r.marks_gaps || (bands >= 4 && !r.coding[0].ignored));
    });
}

} // namespace starling::cli
