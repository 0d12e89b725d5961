#pragma once

#include "formats/scenes/raster.hpp"

#include <starling/detail/mapped_file.hpp>

#include <string>

namespace starling::cli {

/// Reads the array named `variable`, or else the only one with several real numbers. A matrix of bands by pixels beside
/// the scalars nRow and nCol, as is usual in spectral unmixing, becomes a cube.
raster read_mat(const detail::mapped_file& file, const std::string& variable);

} // namespace starling::cli
