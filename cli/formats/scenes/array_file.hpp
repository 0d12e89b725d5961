#pragma once

#include "formats/scenes/raster.hpp"

#include <starling/support/mapped_file.hpp>

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace starling::cli {

/// A file of named arrays: .mat, HDF5 or netCDF.
struct array_file {
    std::map<std::string, stored_array> arrays; ///< those of real numbers, without their data
    std::vector<std::string> layers;            ///< if all are matrices of one kind on one grid: their order

    /// Several names must be matrices of one shape and type, and become bands.
    std::function<raster(const std::vector<std::string>& names)> read;
    bool joins = false; ///< whether `read` takes several
};

/// Reads the arrays that are `wanted`, with commas between them; or else the only one with several numbers, or the
/// layers. A matrix of bands by pixels beside the scalars nRow and nCol, as is usual in spectral unmixing, is a cube.
raster pick_array(const support::mapped_file& file, const array_file& contents, const std::string& wanted);

} // namespace starling::cli
