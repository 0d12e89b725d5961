#pragma once

#include "formats/clouds/las_header.hpp"
#include "formats/clouds/stored_column.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace starling::cli {

struct las_field {
    std::string name;
    std::size_t place = 0; ///< within a record
    stored_column column;  ///< without its data and step
};

/// The fields of a point, by laspy's names, and then those that its extra bytes are said to hold.
std::vector<las_field> fields_of(const las_header& header);

} // namespace starling::cli
