#pragma once

#include <starling/detail/output_file.hpp>

namespace starling::support {

/// A file that appears whole at `commit()`, after any number of `write(bytes or text)`, or not at all.
using output_file = detail::output_file;

} // namespace starling::support
