#pragma once

#include <starling/support/mapped_file.hpp>

namespace starling::cli {

/// What gzip, bzip2, xz or zstd has compressed, or the only file of a zip or tar archive. Anything else, an archive of
/// several files included, is returned as it is. Throws if it is damaged, or swells past the limit.
support::mapped_file unpacked(const support::mapped_file& file);

} // namespace starling::cli
