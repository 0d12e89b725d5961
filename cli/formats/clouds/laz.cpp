#include "formats/clouds/laz.hpp"

#ifndef STARLING_LASZIP

starling::support::shared_array<char> starling::cli::unpack_laz(const support::mapped_file& file,
                                                                const las_header& /*header*/, bool /*show_progress*/) {
    file.fail("this is LAZ, and this starling was built without LASzip; unpack it to LAS first, as with "
              "'laszip -i in.laz -o out.las' or 'pdal translate in.laz out.las', or install LASzip and build again");
}

#else

#include "formats/clouds/binary.hpp"
#include "formats/clouds/isolated.hpp"
#include "formats/clouds/laz_chunks.hpp"

#include <starling/support/progress_count.hpp>

#include <boost/interprocess/streams/bufferstream.hpp>
#include <laszip/laszip_api.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace starling::cli {
namespace {

/// lazrs, which laspy writes with, marks its waveform packets as version 2, though they are coded as in version 1, the
/// only one that LASzip accepts. This is a copy of such a file with that mark corrected; for any other, it is empty.
std::string with_waveforms_relabeled(std::string_view bytes, std::string_view compression) {
    constexpr std::uint16_t waveform_item = 9;
    for (std::size_t item = 34; item + 6 <= compression.size(); item += 6) {
        if (little_endian_at<std::uint16_t>(compression, item) != waveform_item ||
            little_endian_at<std::uint16_t>(compression, item + 4) != 2)
            continue;
        std::string copy(bytes);
        copy[static_cast<std::size_t>(compression.data() - bytes.data()) + item + 4] = 1;
        return copy;
    }
    return {};
}

/// LASzip's reader, over a file's bytes.
class laz_reader {
public:
    laz_reader(const support::mapped_file& file, std::string_view bytes)
        : file_(&file), stream_(bytes.data(), bytes.size()) {
        laszip_POINTER handle = nullptr;
        if (laszip_create(&handle) != 0) throw std::bad_alloc();
        handle_.reset(handle);
        laszip_BOOL is_compressed = 0;
        check(laszip_open_reader_stream(handle, stream_, &is_compressed));
        check(laszip_get_point_pointer(handle, &point_));
    }

    const laszip_point& next() {
        check(laszip_read_point(handle_.get()));
        return *point_;
    }

    [[nodiscard]] std::size_t place() { return static_cast<std::size_t>(stream_.tellg()); }

private:
    struct closer {
        void operator()(laszip_POINTER handle) const {
            laszip_close_reader(handle);
            laszip_destroy(handle);
        }
    };

    void check(laszip_I32 status) const {
        if (status == 0) return;
        laszip_CHAR* message = nullptr;
        laszip_get_error(handle_.get(), &message);
        file_->fail("the file is truncated or corrupt, so copy or export it again; LASzip failed with: ",
                    message != nullptr ? message : "");
    }

    const support::mapped_file* file_;
    boost::interprocess::ibufferstream stream_;
    std::unique_ptr<void, closer> handle_;
    laszip_point* point_ = nullptr;
};

/// Appends numbers to a record, little-endian.
template <class... Numbers>
void put(char*& to, Numbers... numbers) {
    const auto put_one = [&](auto number) {
        auto bytes = std::bit_cast<std::array<char, sizeof number>>(number);
        if constexpr (std::endian::native != std::endian::little) std::ranges::reverse(bytes);
        to = std::ranges::copy(bytes, to).out;
    };
    (put_one(numbers), ...);
}

void write_record(const laszip_point& p, const las_header& header, char* to) {
    const auto byte = [](int bits) { return static_cast<std::uint8_t>(bits); };
    const int line_flags = p.scan_direction_flag << 6 | p.edge_of_flight_line << 7;
    put(to, p.X, p.Y, p.Z, p.intensity);
    if (header.format.is_extended) {
        put(to, byte(p.extended_return_number | p.extended_number_of_returns << 4),
            byte(p.extended_classification_flags | p.extended_scanner_channel << 4 | line_flags),
            p.extended_classification, p.user_data, p.extended_scan_angle);
    } else {
        put(to, byte(p.return_number | p.number_of_returns << 3 | line_flags),
            byte(p.classification | p.synthetic_flag << 5 | p.keypoint_flag << 6 | p.withheld_flag << 7),
            p.scan_angle_rank, p.user_data);
    }
    put(to, p.point_source_ID);
    if (header.format.has_time) put(to, p.gps_time);
    if (header.format.has_color) put(to, p.rgb[0], p.rgb[1], p.rgb[2]);
    if (header.format.has_infrared) put(to, p.rgb[3]);
    if (header.format.has_waveform) to = std::ranges::copy(p.wave_packet, to).out;
    std::copy_n(p.extra_bytes, header.record_bytes - header.format.bytes(), to);
}

void write_records(const support::mapped_file& file, const las_header& header, std::optional<std::size_t> end,
                   bool show_progress, char* records) {
    const std::string relabeled = with_waveforms_relabeled(file.bytes(), header.compression);
    laz_reader reader(file, relabeled.empty() ? file.bytes() : relabeled);
    support::progress_count progress(show_progress, "unpacking points", header.points);
    for (std::size_t row = 0; row < header.points; ++row, progress.add(1)) {
        const laszip_point& point = reader.next();
        file.require(std::cmp_equal(point.num_extra_bytes, header.record_bytes - header.format.bytes()),
                     "the file is corrupt: its compressed points are not of the format that its header gives");
        write_record(point, header, &records[row * header.record_bytes]);
    }
    // The decoder makes points of any bytes, and LASzip checks the end of every chunk but the last. Some writers add
    // an empty one.
    constexpr std::size_t empty_chunk = 4;
    file.require(!end || header.format.is_extended || *end - reader.place() <= empty_chunk,
                 "the file is corrupt: its last chunk does not end with the last of its ", header.points,
                 " points; copy or export it again");
}

} // namespace

support::shared_array<char> unpack_laz(const support::mapped_file& file, const las_header& header, bool show_progress) {
    if (header.points == 0) return {};
    const std::optional<std::size_t> end = check_laz_chunks(file, header);
    file.require(little_endian_at<std::uint32_t>(file.bytes(), 100) <= file.bytes().size() / 54,
                 "the file is corrupt: it promises more variable-length records than it can hold");
    const auto records = filled_in_isolation(header.points * header.record_bytes,
                                             [&](char* to) { write_records(file, header, end, show_progress, to); });
    if (!records)
        file.fail("LASzip crashed on it, or ran out of memory; the file may be corrupt, so copy or export it again");
    return *records;
}

} // namespace starling::cli

#endif
