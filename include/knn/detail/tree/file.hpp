#pragma once

#include <knn/detail/query/checked_metric.hpp>
#include <knn/detail/query/point_store.hpp>
#include <knn/detail/query/validation.hpp>
#include <knn/detail/tree/file_settings.hpp>
#include <knn/detail/tree/layout.hpp>
#include <knn/detail/tree/well_formed.hpp>
#include <starling/detail/compiled.hpp>
#include <starling/detail/simd/crc32c.hpp>
#include <starling/support/mapped_file.hpp>
#include <starling/support/output_file.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

// A tree in a file; docs/formats.md describes the format.
namespace starling::knn::detail {

inline constexpr std::string_view tree_magic = "STARTREE";
inline constexpr std::uint32_t tree_version = 2;

struct tree_header {
    std::array<char, 8> magic{};
    std::uint32_t version = 0;
    std::uint32_t scalar_bytes = 0;
    std::uint64_t size = 0;
    std::uint32_t dimension = 0;
    std::uint32_t bucket_size = 0;
    std::uint32_t slots = 0;
    std::uint32_t nodes = 0;
    std::array<std::uint32_t, 4> checksums{}; ///< of the coordinates, rows, boxes and nodes, which follow in that order
    std::uint32_t settings_bytes = 0;         ///< they end the file; version 1 has none
    std::uint32_t own_checksum = 0;

    [[nodiscard]] std::uint32_t checksum() const {
        return simd::crc32c(std::as_bytes(std::span(this, 1)).first(offsetof(tree_header, own_checksum)));
    }

    /// Below 2^60, once the dimension and the scalar's size are known to be in range.
    [[nodiscard]] std::array<std::uint64_t, 4> section_bytes() const {
        const std::uint64_t point = std::uint64_t{dimension} * scalar_bytes;
        return {slots * point, slots * sizeof(std::uint32_t), nodes * point * 2 * lanes, nodes * sizeof(node)};
    }
};

static_assert(sizeof(tree_header) == 64 && sizeof(node) == 144);

template <real Scalar>
void save_tree(const tree_layout<Scalar>& tree, const metric_record& metric, const std::filesystem::path& path) {
    static_assert(std::endian::native == std::endian::little || sizeof(Scalar) == 0,
                  "knn: tree files are little-endian");
    const std::array sections{std::as_bytes(tree.store.coordinates.span()), std::as_bytes(tree.store.rows.span()),
                              std::as_bytes(tree.boxes.span()), std::as_bytes(tree.nodes.span())};
    const std::string settings =
        encoded_settings({tree.store.size + tree.store.missing, tree.store.skip_missing, metric});
    tree_header header{.version = tree_version,
                       .scalar_bytes = sizeof(Scalar),
                       .size = tree.store.size,
                       .dimension = static_cast<std::uint32_t>(tree.store.dimension),
                       .bucket_size = static_cast<std::uint32_t>(tree.bucket_size),
                       .slots = static_cast<std::uint32_t>(tree.store.rows.size()),
                       .nodes = static_cast<std::uint32_t>(tree.nodes.size()),
                       .settings_bytes = static_cast<std::uint32_t>(settings.size())};
    std::ranges::copy(tree_magic, header.magic.begin());
    std::ranges::transform(sections, header.checksums.begin(), simd::crc32c);
    header.own_checksum = header.checksum();

    output_file out(path);
    out.write(std::as_bytes(std::span(&header, 1)));
    for (const auto section : sections) out.write(section);
    out.write(std::as_bytes(std::span(settings)));
    out.commit();
}

/// The header of a file whose length agrees with it.
template <lazy = void>
tree_header read_tree_header(const mapped_file& file) {
    const std::string_view bytes = file.bytes();
    tree_header header;
    file.require(bytes.starts_with(tree_magic.substr(0, bytes.size())), "this is not a tree that Starling saved");
    file.require(bytes.size() >= sizeof header, "the file is truncated: it ends within its header");
    std::memcpy(&header, bytes.data(), sizeof header);
    file.require(header.version <= tree_version, "the tree has format version ", header.version,
                 ", which is newer than this Starling's ", tree_version, "; upgrade Starling");
    file.require(header.own_checksum == header.checksum(), "the file is corrupt: its header fails the checksum");
    file.require(header.version > 0 && (header.scalar_bytes == 4 || header.scalar_bytes == 8) && header.dimension > 0 &&
                     header.dimension <= max_dimension && header.slots % lanes == 0 && header.size <= header.slots &&
                     (header.size == 0) == (header.nodes == 0) && (header.version > 1 || header.settings_bytes == 0),
                 "the file is corrupt: its header describes no possible tree");
    std::uint64_t promised = sizeof header + header.settings_bytes;
    for (const std::uint64_t section : header.section_bytes()) promised += section;
    file.require(promised == bytes.size(), "the file is ", promised > bytes.size() ? "truncated" : "corrupt",
                 ": its header promises ", promised, " bytes, but it has ", bytes.size());
    return header;
}

template <lazy = void>
tree_settings read_tree_settings(const mapped_file& file) {
    const tree_header header = read_tree_header(file);
    if (header.version == 1) return {header.size, false, {}};
    tree_settings settings = decoded_settings(file, file.bytes().substr(file.bytes().size() - header.settings_bytes));
    file.require(settings.rows >= header.size && settings.rows <= max_points &&
                     (settings.skip_missing || settings.rows == header.size),
                 "the file is corrupt: it has ", header.size, " points in ", settings.rows, " rows");
    file.require(saved_embedding(settings.metric) != embedding::longitude_latitude ||
                     (header.dimension == 3 && header.scalar_bytes == sizeof(double)),
                 "the file is corrupt: a great_circle tree has 3 doubles for each point");
    return settings;
}

template <real Scalar>
tree_layout<Scalar> open_tree(const mapped_file& file) {
    const tree_header header = read_tree_header(file);
    file.require(header.scalar_bytes == sizeof(Scalar), "the tree was saved in ",
                 header.scalar_bytes == 4 ? "float" : "double", "; open it with that type");
    std::span rest = std::as_bytes(std::span(file.bytes())).subspan(sizeof header);
    const auto read = [&]<class T>(std::size_t section, shared_array<const T>& array) {
        const auto bytes = rest.first(header.section_bytes()[section]);
        rest = rest.subspan(bytes.size());
        file.require(simd::crc32c(bytes) == header.checksums[section], "the file is corrupt: it fails its checksum");
        array = {{reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)}, file.owner()};
    };
    const tree_settings settings = read_tree_settings(file);
    tree_layout<Scalar> tree;
    tree.store.size = header.size;
    tree.store.missing = settings.rows - header.size;
    tree.store.skip_missing = settings.skip_missing;
    tree.store.embedded = saved_embedding(settings.metric);
    tree.store.dimension = header.dimension;
    tree.bucket_size = header.bucket_size;
    read(0, tree.store.coordinates);
    read(1, tree.store.rows);
    read(2, tree.boxes);
    read(3, tree.nodes);
    file.require(is_well_formed(tree), "the file is corrupt: its nodes do not form a tree");
    tree.summarize();
    return tree;
}

/// `metric` adapted to the points of an opened tree, which must have its embedding, and lie in its periodic box if it
/// has one.
template <real Scalar, metric Metric>
Metric metric_for_saved_tree(const mapped_file& file, const tree_layout<Scalar>& tree, const Metric& metric) {
    require_same_embedding(file, tree.store.embedded, embedding_of(metric));
    Metric adapted = adapted_metric<Scalar>(file.name(), metric, tree.store.dimension);
    require_inside(file.name(), tree.store.box, periods_of(adapted));
    return adapted;
}

#ifdef STARLING_COMPILED
extern template void save_tree(const tree_layout<float>&, const metric_record&, const std::filesystem::path&);
extern template void save_tree(const tree_layout<double>&, const metric_record&, const std::filesystem::path&);
extern template tree_layout<float> open_tree(const mapped_file&);
extern template tree_layout<double> open_tree(const mapped_file&);
#endif

} // namespace starling::knn::detail
