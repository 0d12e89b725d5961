#include "formats/clouds/cloud.hpp"

#include "formats/clouds/ply.hpp"
#include "formats/text.hpp"

namespace starling::cli {

std::optional<table> read_cloud(const detail::mapped_file& file, const table_options& options) {
    const std::string_view bytes = file.bytes();
    if (bytes.starts_with("ply\n") || bytes.starts_with("ply\r") || extension_of(file.name()) == ".ply")
        return read_ply(file, options);
    return std::nullopt;
}

} // namespace starling::cli
