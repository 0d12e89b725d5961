#pragma once

#include "formats/scenes/layout.hpp"
#include "formats/scenes/pixel_copy.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace starling::cli {

/// Which bands of a scene's parts go into which column of the features.
struct band_plan {
    std::vector<std::vector<band_route>> routes; ///< for each part
    std::vector<std::size_t> bands;              ///< of each column, among all of the scene's
    std::vector<float> blank;                    ///< a pixel whose stored numbers are all 0

    /// What is taken from each column, so that a float holds the digits that differ. It is 0 but for such columns of a
    /// table as Unix times.
    std::vector<double> origin;
};

/// The name of each of a scene's bands, which is empty if its file gives none.
std::vector<std::string> band_names(const scene_layout& layout);

/// Those that numbers and ranges such as 3-9 name, in their order; with none, all.
std::vector<std::size_t> bands_in_ranges(const scene_layout& layout, const std::vector<std::string>& ranges);

/// Takes them from the lowest, and leaves out those of the `wanted` bands that are marked as bad.
band_plan plan_bands(const scene_layout& layout, const std::vector<std::size_t>& wanted);

} // namespace starling::cli
