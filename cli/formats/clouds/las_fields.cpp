#include "formats/clouds/las_fields.hpp"

#include "formats/clouds/binary.hpp"
#include "formats/text.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>

namespace starling::cli {
namespace {

/// Lays out fields one after another.
struct las_layout {
    std::vector<las_field> fields;
    std::size_t bytes = 0;

    stored_column& add(std::string name, char kind, std::size_t size) {
        fields.push_back({std::move(name), bytes, {.format = {kind, size, std::endian::little}}});
        bytes += size;
        return fields.back().column;
    }

    void add_each(std::initializer_list<const char*> names, char kind, std::size_t size) {
        for (const char* const name : names) add(name, kind, size);
    }

    /// The fields that share a byte, each with its width, from the lowest bit.
    void add_bits(std::initializer_list<std::pair<const char*, unsigned>> parts) {
        for (unsigned used = 0; const auto& [name, width] : parts) {
            const auto bits = static_cast<std::uint8_t>(((1U << width) - 1) << used);
            fields.push_back({name, bytes, {.format = {'u', 1}, .bits = bits}});
            used += width;
        }
        ++bytes;
    }
};

void add_legacy_core(las_layout& layout) {
    layout.add_bits(
        {{"return_number", 3}, {"number_of_returns", 3}, {"scan_direction_flag", 1}, {"edge_of_flight_line", 1}});
    layout.add_bits({{"classification", 5}, {"synthetic", 1}, {"key_point", 1}, {"withheld", 1}});
    layout.add("scan_angle_rank", 'i', 1);
    layout.add("user_data", 'u', 1);
}

void add_extended_core(las_layout& layout) {
    layout.add_bits({{"return_number", 4}, {"number_of_returns", 4}});
    layout.add_bits({{"synthetic", 1},
                     {"key_point", 1},
                     {"withheld", 1},
                     {"overlap", 1},
                     {"scanner_channel", 2},
                     {"scan_direction_flag", 1},
                     {"edge_of_flight_line", 1}});
    layout.add_each({"classification", "user_data"}, 'u', 1);
    layout.add("scan_angle", 'i', 2);
}

/// Applies what a descriptor of extra bytes says of its i-th number.
void describe_extra_number(std::string_view descriptor, std::size_t i, stored_column& column) {
    const unsigned options = little_endian_at<std::uint8_t>(descriptor, 3);
    if ((options & 8U) != 0) column.scale = little_endian_at<double>(descriptor, 112 + 8 * i);
    if ((options & 16U) != 0) column.offset = little_endian_at<double>(descriptor, 136 + 8 * i);
    if ((options & 1U) == 0) return;
    with_reader({column.format.kind, 8, std::endian::little},
                [&](auto read) { column.no_data = static_cast<double>(read(&descriptor[40 + 8 * i])); });
    if (column.no_data && column.format.kind == 'f' && column.format.bytes == 4)
        column.no_data = static_cast<float>(*column.no_data);
}

/// Type 0 is bytes without meaning, 1 to 10 are numbers, and 11 to 30 are pairs and triples of those. A description
/// that outlasted its bytes, as some filters leave it, is passed over.
void add_extra_fields(las_layout& layout, const las_header& header) {
    constexpr std::size_t descriptor_bytes = 192;
    constexpr std::string_view kinds = "uiuiuiuiff";
    constexpr std::array<std::size_t, 10> sizes{1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    for (auto rest = header.extra_fields; rest.size() >= descriptor_bytes; rest.remove_prefix(descriptor_bytes)) {
        const std::size_t type = little_endian_at<std::uint8_t>(rest, 2);
        if (type == 0) {
            layout.bytes += little_endian_at<std::uint8_t>(rest, 3);
            continue;
        }
        const std::size_t base = (type - 1) % 10;
        const std::size_t count = (type - 1) / 10 + 1;
        if (count > 3 || layout.bytes + count * sizes.at(base) > header.record_bytes) return;
        const std::string_view padded = rest.substr(4, 32);
        const std::string_view name = trimmed(padded.substr(0, padded.find('\0')));
        for (std::size_t i = 0; i < count; ++i) {
            const std::string own = count == 1 ? std::string(name) : support::concat(name, "_", i);
            describe_extra_number(rest, i, layout.add(own, kinds[base], sizes.at(base)));
        }
    }
}

} // namespace

std::vector<las_field> fields_of(const las_header& header) {
    las_layout layout;
    layout.add_each({"x", "y", "z"}, 'i', 4);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        layout.fields[axis].column.scale = header.scale.at(axis);
        layout.fields[axis].column.offset = header.offset.at(axis);
    }
    layout.add("intensity", 'u', 2);
    header.format.is_extended ? add_extended_core(layout) : add_legacy_core(layout);
    layout.add("point_source_id", 'u', 2);
    if (header.format.has_time) layout.add("gps_time", 'f', 8);
    if (header.format.has_color) layout.add_each({"red", "green", "blue"}, 'u', 2);
    if (header.format.has_infrared) layout.add("nir", 'u', 2);
    if (header.format.has_waveform) {
        layout.add("wavepacket_index", 'u', 1);
        layout.add("wavepacket_offset", 'u', 8);
        layout.add("wavepacket_size", 'u', 4);
        layout.add_each({"return_point_wave_location", "x_t", "y_t", "z_t"}, 'f', 4);
    }
    add_extra_fields(layout, header);
    return std::move(layout.fields);
}

} // namespace starling::cli
