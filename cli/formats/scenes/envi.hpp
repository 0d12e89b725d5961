#pragma once

#include "formats/outputs.hpp"
#include "formats/scenes/raster.hpp"

#include <starling/detail/mapped_file.hpp>

#include <span>
#include <string>
#include <vector>

namespace starling::cli {

/// `named` is either the header or the data; the other lies beside it.
raster read_envi(const detail::mapped_file& named);

/// Where `write_envi` puts the data that goes with a header.
std::string envi_data_path(const std::string& header);

/// What a classification takes over from the inputs.
struct envi_extras {
    std::string georeference;
    std::vector<std::string> class_names;
};

/// Writes an ENVI classification of rows x columns, or of frames x rows x columns with a band for each frame.
void write_envi(outputs& out, const std::string& header, std::span<const int> labels, const shape& lengths,
                const envi_extras& extras);

} // namespace starling::cli
