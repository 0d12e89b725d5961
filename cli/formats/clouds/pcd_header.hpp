#pragma once

#include "formats/stored_array.hpp"
#include <starling/support/mapped_file.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace starling::cli {

struct pcd_field {
    std::string_view name;
    element_type format; ///< one that can be read, except in padding
    std::size_t count = 1;

    [[nodiscard]] bool is_padding() const { return name == "_"; }
    [[nodiscard]] std::size_t bytes() const { return count * format.bytes; }
};

enum class pcd_encoding : std::uint8_t { ascii, binary, binary_compressed };

struct pcd_header {
    std::vector<pcd_field> fields;
    std::size_t points = 0;
    pcd_encoding encoding = pcd_encoding::ascii;
    std::size_t lines = 0;
    std::string_view body;
};

bool is_pcd(const support::mapped_file& file);

pcd_header read_pcd_header(const support::mapped_file& file);

} // namespace starling::cli
