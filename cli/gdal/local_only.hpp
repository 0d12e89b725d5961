#pragma once

namespace starling::cli {

/// Starts GDAL with only the drivers and file systems that read local files, so that no input can open a connection.
void keep_gdal_local();

} // namespace starling::cli
