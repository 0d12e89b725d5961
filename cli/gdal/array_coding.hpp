#pragma once

#include "formats/scenes/band_coding.hpp"

#include <gdal_priv.h>

#include <span>

// Packed and missing values by the CF conventions of netCDF, which HDF5 files borrow.
namespace starling::cli {

band_coding coding_of(const GDALMDArray& v, bool is_netcdf);

/// A variable may list missing values beside its fill value. Among its numbers, read as `type`, they become that.
void fill_missing_values(const GDALMDArray& v, GDALDataType type, std::span<char> bytes);

} // namespace starling::cli
