#pragma once

#include <string>

// An ENVI image is two files, of which the user names either.
namespace starling::cli {

/// Throws if there is none.
std::string envi_data_beside(const std::string& header);

/// Empty if there is none.
std::string envi_header_beside(const std::string& data);

/// Whether it ends as ENVI's data do.
bool is_envi_data_name(const std::string& path);

} // namespace starling::cli
