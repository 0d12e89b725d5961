#pragma once

#include "formats/scenes/array_file.hpp"

#include <starling/support/mapped_file.hpp>

namespace starling::cli {

/// A MATLAB file of version 4 to 7. Version 7.3 is HDF5.
array_file open_mat(const support::mapped_file& file);

} // namespace starling::cli
