#include "formats/clouds/cloud.hpp"

#include "formats/clouds/las.hpp"
#include "formats/clouds/pcd.hpp"
#include "formats/clouds/ply.hpp"

namespace starling::cli {

std::optional<table> read_cloud(const support::mapped_file& file, const table_options& options) {
    std::optional<table> cloud;
    if (is_las(file)) {
        cloud = read_las(file, options);
    } else if (is_pcd(file)) {
        cloud = read_pcd(file, options);
    } else if (is_ply(file)) {
        cloud = read_ply(file, options);
    }
    if (cloud) cloud->lacks_coordinates = cloud->coordinates.empty();
    return cloud;
}

} // namespace starling::cli
