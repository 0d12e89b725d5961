#include "formats/clouds/pcd.hpp"

#include "formats/clouds/binary.hpp"
#include "formats/clouds/properties.hpp"
#include "formats/text.hpp"

#include <starling/support/progress_count.hpp>

#include <liblzf/lzf.h>

#include <cstdint>
#include <memory>
#include <utility>

namespace starling::cli {
namespace {

/// PCL pads its binary files with zeros, by up to a page of memory.
bool is_pcd_filler(std::string_view bytes) {
    return bytes.find_first_not_of(std::string_view("\0 \t\r\n", 5)) == std::string_view::npos;
}

void require_pcd_end(const table& t, std::string_view after) {
    t.file.require(is_pcd_filler(after), "the file goes on after the ", t.rows,
                   " points that its header declares; correct POINTS, WIDTH or the fields");
}

void require_pcd_room(const table& t, std::size_t held) {
    t.file.require(t.rows <= held, "the file is truncated: its header promises ", t.rows,
                   " points, but it holds at most ", held, "; copy or export it again");
}

std::size_t pcd_point_bytes(const std::vector<pcd_field>& fields) {
    std::size_t bytes = 0;
    for (const pcd_field& field : fields) bytes += field.bytes();
    return bytes;
}

/// Appends the numbers of a line, which may have words for the padding or not.
void parse_pcd_line(const table& t, const pcd_header& header, const std::vector<std::string_view>& words,
                    std::size_t line, std::vector<double>& values) {
    std::size_t with_padding = 0;
    for (const pcd_field& field : header.fields) with_padding += field.count;
    t.file.require(words.size() == t.columns || words.size() == with_padding, "line ", line, " has ", words.size(),
                   " numbers, but the header declares ", t.columns);
    for (std::size_t used = 0; const pcd_field& field : header.fields) {
        if (field.is_padding()) {
            used += words.size() == t.columns ? 0 : field.count;
            continue;
        }
        for (const std::size_t end = used + field.count; used < end; ++used) {
            const auto value = parse_property(words[used]);
            if (!value) t.file.fail("line ", line, ": ", shown(words[used]), " is not a number");
            values.push_back(*value);
        }
    }
}

void parse_pcd_text(table& t, const pcd_header& header, bool show_progress) {
    require_pcd_room(t, (header.body.size() + 1) / (2 * t.columns));
    require_room_to_unpack(t.file, static_cast<double>(t.rows * t.columns * sizeof(double)));
    std::vector<double> values;
    values.reserve(t.rows * t.columns);
    std::string_view rest = header.body;
    support::progress_count progress(show_progress, "reading points", t.rows);
    for (std::size_t row = 0, line = header.lines + 1; row < t.rows; ++line) {
        if (rest.empty()) require_pcd_room(t, row);
        const std::vector<std::string_view> words = support::words(take_line(rest));
        if (words.empty()) continue;
        parse_pcd_line(t, header, words, line, values);
        ++row;
        progress.add(1);
    }
    require_pcd_end(t, rest);
    std::vector<element_type> declared;
    for (const pcd_field& field : header.fields)
        declared.insert(declared.end(), field.is_padding() ? 0 : field.count, field.format);
    adopt_rows(t, std::move(values), declared);
}

/// Binary data goes point by point. Compressed data, once it is unpacked, goes field by field.
void view_pcd_fields(table& t, const std::vector<pcd_field>& fields, const char* data, bool by_field) {
    const std::size_t point = pcd_point_bytes(fields);
    for (std::size_t place = 0; const pcd_field& field : fields) {
        for (std::size_t i = 0; i < field.count && !field.is_padding(); ++i) {
            const char* const first = t.rows > 0 ? data + place + i * field.format.bytes : nullptr;
            t.stored.push_back({first, by_field ? field.bytes() : point, field.format});
        }
        place += field.bytes() * (by_field ? t.rows : 1);
    }
}

void view_pcd_binary(table& t, const pcd_header& header) {
    const std::size_t point = pcd_point_bytes(header.fields);
    require_pcd_room(t, header.body.size() / point);
    const std::size_t bytes = t.rows * point;
    const std::size_t spare = header.body.size() - bytes;
    // Early versions of PCL put the padding first, so that the points start on the second page.
    const bool padded_first = t.file.bytes().size() == 4096 + bytes && is_pcd_filler(header.body.substr(0, spare)) &&
                              !is_pcd_filler(header.body.substr(bytes));
    const std::string_view data = header.body.substr(padded_first ? spare : 0);
    require_pcd_end(t, data.substr(bytes));
    view_pcd_fields(t, header.fields, data.data(), false);
}

/// The data is its size packed, its size unpacked, and one block of LZF, in which 3 bytes give at most 264.
void unpack_pcd(table& t, const pcd_header& header) {
    constexpr std::size_t max_lzf_ratio = 88;
    const std::string_view body = header.body;
    t.file.require(body.size() >= 8 && little_endian_at<std::uint32_t>(body, 0) <= body.size() - 8,
                   "the file is truncated: it ends within its compressed points; copy or export it again");
    const auto packed = little_endian_at<std::uint32_t>(body, 0);
    const auto unpacked = little_endian_at<std::uint32_t>(body, 4);
    const auto fill_exactly = [&](const std::vector<pcd_field>& fields) {
        return unpacked % t.rows == 0 && unpacked / t.rows == pcd_point_bytes(fields);
    };
    std::vector<pcd_field> fields = header.fields;
    if (!fill_exactly(fields)) std::erase_if(fields, [](const pcd_field& field) { return field.is_padding(); });
    t.file.require(fill_exactly(fields) && unpacked <= packed * max_lzf_ratio, "the file is corrupt: ", packed,
                   " bytes that unpack to ", unpacked, " cannot be the ", t.rows, " points that its header promises");
    require_room_to_unpack(t.file, unpacked);
    const auto data = std::make_shared<support::shared_array<char>>(unpacked);
    t.file.require(lzf_decompress(&body[8], packed, data->data(), unpacked) == unpacked,
                   "the file is corrupt: its compressed points cannot be unpacked; copy or export it again");
    view_pcd_fields(t, fields, data->data(), true);
    t.owner = data;
}

} // namespace

table read_pcd(const support::mapped_file& file, const table_options& options) {
    const pcd_header header = read_pcd_header(file);
    table t{file, header.points};
    for (const pcd_field& field : header.fields) {
        for (std::size_t i = 0; i < field.count && !field.is_padding(); ++i)
            t.names.push_back(field.count == 1 ? std::string(field.name) : support::concat(field.name, "_", i));
    }
    t.columns = t.names.size();
    find_coordinates(t);
    if (header.encoding == pcd_encoding::ascii) {
        parse_pcd_text(t, header, options.progress);
    } else if (header.encoding == pcd_encoding::binary || t.rows == 0) {
        view_pcd_binary(t, header);
    } else {
        unpack_pcd(t, header);
    }
    return t;
}

} // namespace starling::cli
