#pragma once

#include <array>

namespace starling::graphml {

/// The numbers that mark a raster's gaps by custom, also where its file has lost the mark that says so.
inline constexpr std::array<double, 3> customary_fill_values{-9999, -32768, -99999};

} // namespace starling::graphml
