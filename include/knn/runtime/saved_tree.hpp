#pragma once

#include <knn/detail/tree/file.hpp>
#include <knn/runtime/index_settings.hpp>
#include <knn/runtime/kinds.hpp>
#include <starling/support/mapped_file.hpp>

#include <Eigen/Core>

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>

namespace starling::knn {

/// What a tree file holds.
struct saved_tree_info {
    int version = 0;                            ///< of the file's format
    scalar_kind scalar = scalar_kind::float64;  ///< never `automatic`
    Eigen::Index size = 0;                      ///< the rows of the points
    Eigen::Index missing = 0;                   ///< those of them without data
    Eigen::Index dimension = 0;                 ///< the columns of the points
    int bucket_size = 0;                        ///< the most points in a leaf
    bool skip_missing = false;                  ///< whether it was built with that option
    std::string metric_name = {};               ///< `custom` for a user's own, and `euclidean` in version 1
    std::optional<metric_settings> metric = {}; ///< none if the name is not that of a metric_kind
};

/// Whether a file starts as a saved tree does. It may still be truncated or corrupt.
[[nodiscard]] inline bool is_saved_tree(const support::mapped_file& file) {
    return file.bytes().starts_with(detail::tree_magic);
}

/// The same by path. False for an empty file, and a file_error for one that cannot be read.
[[nodiscard]] inline bool is_saved_tree(const std::filesystem::path& path) {
    std::error_code unknown;
    return std::filesystem::file_size(path, unknown) != 0 && is_saved_tree(support::mapped_file(path));
}

/// Reads and checks a tree's header and settings, but not its points. Throws a file_error if they are not sound.
[[nodiscard]] inline saved_tree_info describe_saved_tree(const support::mapped_file& file) {
    const detail::tree_header header = detail::read_tree_header(file);
    const detail::tree_settings saved = detail::read_tree_settings(file);
    const std::size_t columns = detail::given_columns(detail::saved_embedding(saved.metric), header.dimension);
    saved_tree_info info{.version = static_cast<int>(header.version),
                         .scalar = header.scalar_bytes == sizeof(float) ? scalar_kind::float32 : scalar_kind::float64,
                         .size = static_cast<Eigen::Index>(saved.rows),
                         .missing = static_cast<Eigen::Index>(saved.rows - header.size),
                         .dimension = static_cast<Eigen::Index>(columns),
                         .bucket_size = static_cast<int>(header.bucket_size),
                         .skip_missing = saved.skip_missing,
                         .metric_name = saved.metric.name.empty() ? "euclidean" : saved.metric.name};
    const std::optional<metric_kind> kind = find_kind<metric_kind>(info.metric_name);
    if (kind == metric_kind::periodic_box) {
        info.metric = {metric_kind::periodic_box, detail::restored_metric<periodic_box>(file, saved.metric).sizes()};
    } else if (kind == metric_kind::great_circle) {
        info.metric = metric_settings{metric_kind::great_circle};
        if (const auto radius = detail::restored_metric<great_circle>(file, saved.metric).radius)
            info.metric->parameters = {*radius};
    } else if (kind == metric_kind::minkowski) {
        info.metric = {*kind, detail::record_of(detail::restored_metric<minkowski>(file, saved.metric)).parameters};
    } else if (kind) {
        info.metric = metric_settings{*kind};
    }
    return info;
}

/// The same by path.
[[nodiscard]] inline saved_tree_info describe_saved_tree(const std::filesystem::path& path) {
    return describe_saved_tree(support::mapped_file(path));
}

} // namespace starling::knn
