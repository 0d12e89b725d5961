#include "formats/clouds/las_header.hpp"

#include "formats/clouds/binary.hpp"

#include <cmath>
#include <concepts>
#include <cstdint>

// The places and sizes are those of the ASPRS specification, LAS 1.4 R15.
namespace starling::cli {
namespace {

constexpr std::size_t shortest_las_header = 227;

las_format las_format_numbered(unsigned number) {
    const auto among = [number](auto... numbers) { return ((number == numbers) || ...); };
    return {.is_extended = number >= 6,
            .has_time = !among(0U, 2U),
            .has_color = among(2U, 3U, 5U, 7U, 8U, 10U),
            .has_infrared = among(8U, 10U),
            .has_waveform = among(4U, 5U, 9U, 10U)};
}

/// Takes from some variable-length records the two that bear on the points. `Length` is the type of their lengths.
/// Many writers miscount them, so they end where `bytes` do.
template <std::unsigned_integral Length>
void scan_las_records(std::string_view bytes, std::size_t count, las_header& header) {
    constexpr std::size_t head = 52 + sizeof(Length);
    for (; count > 0 && bytes.size() >= head; --count) {
        const std::string_view user = bytes.substr(2, 16);
        const auto number = little_endian_at<std::uint16_t>(bytes, 18);
        const std::string_view body = bytes.substr(head, little_endian_at<Length>(bytes, 20));
        if (user.starts_with("LASF_Spec") && number == 4) header.extra_fields = body;
        if (user.starts_with("laszip encoded") && number == 22204) header.compression = body;
        bytes.remove_prefix(head + body.size());
    }
}

void read_las_format(const support::mapped_file& file, las_header& header) {
    const std::string_view bytes = file.bytes();
    const unsigned code = little_endian_at<std::uint8_t>(bytes, 104);
    const unsigned number = code & 0x3fU;
    file.require(number <= 10, "the point format is ", number, ", but LAS has only 0 to 10; export the cloud again");
    header.is_compressed = code != number;
    header.format = las_format_numbered(number);
    header.record_bytes = little_endian_at<std::uint16_t>(bytes, 105);
    file.require(header.record_bytes >= header.format.bytes(), "the file is corrupt: its points have ",
                 header.record_bytes, " bytes, but format ", number, " needs ", header.format.bytes());
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double scale = header.scale.at(axis) = little_endian_at<double>(bytes, 131 + 8 * axis);
        const double offset = header.offset.at(axis) = little_endian_at<double>(bytes, 155 + 8 * axis);
        file.require(std::isfinite(scale) && std::isfinite(offset) && (scale != 0 || axis == 2),
                     "the file is corrupt: ", std::string_view("xyz").substr(axis, 1), " has the scale ", scale,
                     " and the offset ", offset);
    }
}

} // namespace

las_header read_las_header(const support::mapped_file& file) {
    const std::string_view bytes = file.bytes();
    file.require(bytes.size() >= shortest_las_header, "the file is truncated: it ends within its header");
    const unsigned major = little_endian_at<std::uint8_t>(bytes, 24);
    const unsigned minor = little_endian_at<std::uint8_t>(bytes, 25);
    file.require(major == 1 && minor <= 5, "this is LAS ", major, ".", minor, "; convert it to LAS 1.4");
    const std::size_t size = little_endian_at<std::uint16_t>(bytes, 94);
    const std::size_t first_point = little_endian_at<std::uint32_t>(bytes, 96);
    file.require(size >= shortest_las_header && size <= first_point, "the file is corrupt: its header has ", size,
                 " bytes, and its points start at byte ", first_point);
    file.require(first_point <= bytes.size(), "the file is truncated: its points should start at byte ", first_point,
                 ", but it has only ", bytes.size(), "; copy or export it again");

    las_header header;
    read_las_format(file, header);
    header.points = little_endian_at<std::uint32_t>(bytes, 107);
    header.point_bytes = bytes.substr(first_point);
    scan_las_records<std::uint16_t>(bytes.substr(size, first_point - size), little_endian_at<std::uint32_t>(bytes, 100),
                                    header);
    const auto end_points_at = [&](std::size_t place) {
        if (place >= first_point) header.point_bytes = header.point_bytes.substr(0, place - first_point);
    };
    const bool holds_waveforms = minor >= 3 && size >= 235 && (little_endian_at<std::uint16_t>(bytes, 6) & 2U) != 0;
    if (holds_waveforms && !header.is_compressed) end_points_at(little_endian_at<std::uint64_t>(bytes, 227));
    if (minor < 4 || size < 375) return header;

    if (const auto points = little_endian_at<std::uint64_t>(bytes, 247); points > 0) header.points = points;
    const auto extended = little_endian_at<std::uint64_t>(bytes, 235);
    const auto count = little_endian_at<std::uint32_t>(bytes, 243);
    if (count > 0 && extended >= first_point && extended <= bytes.size()) {
        end_points_at(extended);
        scan_las_records<std::uint64_t>(bytes.substr(extended), count, header);
    }
    return header;
}

} // namespace starling::cli
