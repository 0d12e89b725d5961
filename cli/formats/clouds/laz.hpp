#pragma once

#include "formats/clouds/las_header.hpp"

#include <starling/support/mapped_file.hpp>
#include <starling/support/memory.hpp>

namespace starling::cli {

/// The records of a LAZ file as a LAS file holds them. In a build without LASzip, it throws and says so.
support::shared_array<char> unpack_laz(const support::mapped_file& file, const las_header& header, bool show_progress);

} // namespace starling::cli
