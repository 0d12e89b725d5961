#pragma once

#include <starling/detail/mapped_file.hpp>

#include <string>

namespace starling::cli {

/// The bytes of an input that the user has named.
detail::mapped_file open_input(const std::string& name);

} // namespace starling::cli
