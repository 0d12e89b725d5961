#pragma once

#include "formats/scenes/grid.hpp"
#include "gdal/dataset.hpp"

#include <ogr_spatialref.h>

#include <memory>
#include <string>
#include <vector>

namespace starling::cli {

/// Empty for none.
std::string wkt_of(const OGRSpatialReference* crs);

grid grid_of(GDALDataset& data);

void set_grid(GDALDataset& data, const grid& place);

/// For a message, such as "x 0 to 30, y 0 to 20 in WGS 84".
std::string extent_text(const OGREnvelope& box, const std::string& crs);
std::string extent_text(const grid& place);

/// Maps the pixels of one grid to those of another. Where either has no coordinate system, the two share one.
class pixel_mapping {
public:
    pixel_mapping(const support::mapped_file& file, grid from, grid to);

    /// False where the point has no place on the other grid.
    bool operator()(double& column, double& row) const;

    /// For GDALGenImgProjTransform.
    [[nodiscard]] void* transformer() const { return transformer_.get(); }

private:
    std::shared_ptr<void> transformer_;
};

/// Some `bands` of a dataset that lies on one grid, counted from 1, on another grid: see `raster::resample`.
stored_array resampled(const support::mapped_file& file, GDALDataset& data, std::vector<int> bands, int alpha,
                       const grid& from, const grid& to);

} // namespace starling::cli
