#pragma once

#include "formats/scenes/band_coding.hpp"
#include "formats/scenes/grid.hpp"
#include "formats/scenes/legend.hpp"

#include "formats/stored_array.hpp"
#include <starling/support/mapped_file.hpp>
#include <starling/support/text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace starling::cli {

using shape = std::vector<std::size_t>;

/// Such as "145 x 145 x 200".
inline std::string text_of(std::span<const std::size_t> lengths) {
    std::string text;
    for (const std::size_t length : lengths) text += support::concat(text.empty() ? "" : " x ", length);
    return text.empty() ? "a single number" : text;
}

struct window {
    std::size_t top = 0;
    std::size_t left = 0;
    std::size_t rows = 0;
    std::size_t columns = 0;
};

/// A window of an image, as rows x columns x bands.
struct tile {
    stored_array values;
    std::vector<std::uint8_t> mask = {}; ///< 0 for each pixel without data; empty if the file has no mask
};

/// For one thread. A tile's values last until the next call.
using tile_reader = std::function<tile(const window&)>;

/// An array from a file, whatever its format. In an image the axes are rows, columns and bands, after any frames.
struct raster {
    std::string name;
    stored_array array;                              ///< without data, if that comes in tiles
    std::optional<support::mapped_file> mapped = {}; ///< the file, if the array lies in it
    std::vector<std::string> files = {};             ///< all that were read

    std::function<tile_reader()> open_tiles = {};
    window tile_size = {}; ///< that suits the file

    bool is_image = false;     ///< whether the format says what the axes are
    bool is_picture = false;   ///< its bands are colours or a grey
    bool is_band_file = false; ///< several such files, of one band each, are one image rather than a video
    bool was_folded = false;   ///< from a list of pixels that runs down the columns
    bool is_table = false;
    bool marks_gaps = false; ///< the format's writers declare what has no data, as those of ENVI and .npy often do not
    bool has_mask = false;
    std::shared_ptr<const std::vector<std::uint8_t>> mask = {}; ///< as a tile's, for all frames of an array with data

    std::vector<band_coding> coding = {band_coding{}}; ///< for each band, or one for all
    std::vector<std::string> band_names = {};          ///< if the file has any
    legend classes = {};

    grid place = {};
    /// The nearest pixel to each of another grid's, and NaN where there is none.
    std::function<stored_array(const grid&)> resample = {};

    [[nodiscard]] const band_coding& coding_of(std::size_t band) const {
        return coding[std::min(band, coding.size() - 1)];
    }
};

/// Refuses an array whose file is too short to hold it, however well it were compressed.
inline void require_plausible_size(const support::mapped_file& file, const stored_array& array) {
    constexpr double ratio = 2000;
    file.require(array.bytes() <= std::max(0x1p28, ratio * static_cast<double>(file.bytes().size())),
                 "the file is truncated, or swells past the limit of ", ratio, " times its size: it promises ",
                 text_of(array.shape), " numbers in ", file.bytes().size(), " bytes");
}

} // namespace starling::cli
