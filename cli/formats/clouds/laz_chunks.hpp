#pragma once

#include "formats/clouds/las_header.hpp"

#include <starling/support/mapped_file.hpp>

#include <cstddef>
#include <optional>

namespace starling::cli {

/// Refuses a LAZ file whose chunks cannot hold the points that it promises, or that would swell past the limit.
/// LASzip takes these numbers on trust. Returns the place in the file where the chunks end, if it has chunks.
std::optional<std::size_t> check_laz_chunks(const support::mapped_file& file, const las_header& header);

} // namespace starling::cli
