#pragma once

#include "formats/clouds/las_header.hpp"

#include <starling/detail/mapped_file.hpp>
#include <starling/detail/memory.hpp>

namespace starling::cli {

/// The records of a LAZ file as a LAS file holds them. In a build without LASzip, it throws and says so.
detail::shared_array<char> unpack_laz(const detail::mapped_file& file, const las_header& header, bool show_progress);

} // namespace starling::cli
