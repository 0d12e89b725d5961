#include "formats/clouds/cloud.hpp"

#include "formats/clouds/las.hpp"
#include "formats/clouds/pcd.hpp"
#include "formats/clouds/ply.hpp"
#include "formats/text.hpp"

#include <algorithm>

namespace starling::cli {

std::optional<table> read_cloud(const detail::mapped_file& file, const table_options& options) {
    if (is_las(file)) return read_las(file, options);
    if (is_pcd(file)) return read_pcd(file, options);
    if (is_ply(file)) return read_ply(file, options);
    return std::nullopt;
}

void require_coordinates(const table& t) {
    if (!t.coordinates.empty() || !(is_pcd(t.file) || is_ply(t.file))) return;
    constexpr std::size_t most_named = 30;
    std::string names;
    for (std::size_t i = 0; i < std::min(t.names.size(), most_named); ++i)
        names += (i > 0 ? ", " : "") + shown(t.names[i]);
    t.file.fail("the cloud has no x, y and z, only ", names, t.names.size() > most_named ? " and more" : "",
                "; export it with plain coordinates, or if these hold them, name them with --columns");
}

} // namespace starling::cli
