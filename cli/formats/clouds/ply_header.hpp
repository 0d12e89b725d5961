#pragma once

#include "formats/stored_array.hpp"
#include <starling/support/mapped_file.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace starling::cli {

struct ply_property {
    std::string name;
    std::string type;
    element_type format;                ///< not a known one if `type` is not
    std::optional<element_type> length; ///< a list starts with its length
};

struct ply_element {
    std::string name;
    std::size_t count = 0;
    std::vector<ply_property> properties;
};

struct ply_header {
    bool is_text = false;
    std::vector<ply_element> elements;
    std::size_t lines = 0;
    std::string_view body;
};

ply_header read_ply_header(const support::mapped_file& file);

} // namespace starling::cli
