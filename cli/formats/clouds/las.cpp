#include "formats/clouds/las.hpp"

#include "formats/clouds/las_fields.hpp"
#include "formats/clouds/las_header.hpp"
#include "formats/clouds/laz.hpp"

#include <starling/support/notes.hpp>

#include <memory>
#include <utility>

namespace starling::cli {
namespace {

void check_point_count(const support::mapped_file& file, const las_header& header) {
    const std::size_t held = header.point_bytes.size() / header.record_bytes;
    file.require(header.points <= held, "the file is truncated: its header promises ", header.points,
                 " points, but it holds only ", held, "; copy or export it again");
    file.require(header.points > 0 || held == 0, "its header counts no points, though there is room for ", held,
                 "; it was not closed when it was written, so repair its count or export it again");
    if (held > header.points) {
        support::note(file.name(), ": only the ", header.points, " points that its header counts are read, though ",
                      "there is room for ", held);
    }
}

} // namespace

bool is_las(const support::mapped_file& file) {
    // A table's first name may start with these letters too, but text has no byte as low as the major version.
    const std::string_view bytes = file.bytes();
    return bytes.starts_with("LASF") && (bytes.size() > 24 ? static_cast<unsigned char>(bytes[24]) < '\t'
                                                           : bytes.find('\0') != std::string_view::npos);
}

table read_las(const support::mapped_file& file, const table_options& options) {
    const las_header header = read_las_header(file);
    table t{file, header.points};
    const char* records = header.point_bytes.data();
    if (header.is_compressed) {
        const auto unpacked = std::make_shared<support::shared_array<char>>(unpack_laz(file, header, options.progress));
        records = unpacked->data();
        t.owner = unpacked;
    } else {
        check_point_count(file, header);
    }
    for (las_field& field : fields_of(header)) {
        field.column.data = t.rows > 0 ? records + field.place : nullptr;
        field.column.step = header.record_bytes;
        t.stored.push_back(field.column);
        t.names.push_back(std::move(field.name));
    }
    t.columns = t.stored.size();
    t.coordinates = {0, 1, 2};
    return t;
}

} // namespace starling::cli
