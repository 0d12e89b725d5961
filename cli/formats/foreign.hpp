#pragma once

#include <starling/support/mapped_file.hpp>

namespace starling::cli {

/// Throws, with the format's name and a way to convert it, if the content is of a format that no command reads.
void refuse_foreign(const support::mapped_file& file);

/// The same for an image or an array that only `starling segment` reads.
void refuse_raster(const support::mapped_file& file);

} // namespace starling::cli
