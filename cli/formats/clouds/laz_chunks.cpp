#include "formats/clouds/laz_chunks.hpp"

#include "formats/clouds/binary.hpp"

#include <cstdint>
#include <string_view>

// The points of a LAZ file start with the place of a table of its chunks, which follows them.
namespace starling::cli {
namespace {

constexpr std::size_t max_laz_ratio = 1000;
constexpr double laz_bytes_at_any_ratio = 256e6;

void require_promise_kept(const support::mapped_file& file, const las_header& header, bool kept) {
    file.require(kept, "the file is truncated or corrupt: its chunks do not hold the ", header.points,
                 " points that its header promises; copy or export it again");
}

/// A chunk of formats 6 to 10 is its first point, its count of points, the size of each layer, and the layers.
std::size_t points_in_layered_chunks(const las_header& header, std::string_view chunks) {
    const las_format& format = header.format;
    const std::size_t layers = 9U + (format.has_color ? 1U : 0U) + (format.has_infrared ? 1U : 0U) +
                               (format.has_waveform ? 1U : 0U) + header.record_bytes - format.bytes();
    const std::size_t head = header.record_bytes + 4 + 4 * layers;
    std::size_t points = 0;
    while (chunks.size() >= head) {
        std::size_t bytes = head;
        for (std::size_t layer = 1; layer <= layers; ++layer)
            bytes += little_endian_at<std::uint32_t>(chunks, header.record_bytes + 4 * layer);
        if (bytes > chunks.size()) break;
        points += little_endian_at<std::uint32_t>(chunks, header.record_bytes);
        chunks.remove_prefix(bytes);
    }
    return points;
}

std::size_t checked_end_of_chunks(const support::mapped_file& file, const las_header& header) {
    const std::string_view bytes = file.bytes();
    require_promise_kept(file, header, header.point_bytes.size() >= 16);
    const std::size_t first = static_cast<std::size_t>(header.point_bytes.data() - bytes.data()) + 8;
    auto end = little_endian_at<std::uint64_t>(header.point_bytes, 0);
    if (end == ~std::uint64_t{0}) end = little_endian_at<std::uint64_t>(bytes, bytes.size() - 8); // written to a pipe
    require_promise_kept(file, header, end >= first && end <= bytes.size() - 8);

    const std::size_t chunks = little_endian_at<std::uint32_t>(bytes, end + 4);
    const std::size_t chunk_points = little_endian_at<std::uint32_t>(header.compression, 12);
    require_promise_kept(file, header,
                         little_endian_at<std::uint32_t>(bytes, end) == 0 &&
                             chunks <= (end - first) / header.record_bytes + 1 &&
                             header.points <= chunks * chunk_points);
    if (header.format.is_extended)
        require_promise_kept(file, header,
                             points_in_layered_chunks(header, bytes.substr(first, end - first)) == header.points);
    return end;
}

} // namespace

std::optional<std::size_t> check_laz_chunks(const support::mapped_file& file, const las_header& header) {
    constexpr unsigned pointwise = 1; // the first versions of LASzip made no chunks
    constexpr unsigned chunked = 2;
    constexpr unsigned layered = 3;
    file.require(header.compression.size() >= 34,
                 "the file is corrupt: its points are compressed, but it has no record that says how");
    const unsigned compressor = little_endian_at<std::uint16_t>(header.compression, 0);
    file.require(header.format.is_extended ? compressor == layered : compressor == pointwise || compressor == chunked,
                 "LASzip's compressor ", compressor, " does not suit its point format; export the cloud again");
    std::optional<std::size_t> end;
    if (compressor != pointwise) end = checked_end_of_chunks(file, header);

    const double unpacked = static_cast<double>(header.points) * static_cast<double>(header.record_bytes);
    file.require(unpacked <= laz_bytes_at_any_ratio ||
                     unpacked <= static_cast<double>(max_laz_ratio * file.bytes().size()),
                 "its ", header.points, " points would swell to over ", max_laz_ratio,
                 " times its size, which is the limit; if they are real, unpack it to LAS first");
    require_room_to_unpack(file, unpacked);
    return end;
}

} // namespace starling::cli
