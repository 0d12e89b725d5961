#include "formats/text.hpp"
#include "gdal/envi_header.hpp"
#include "gdal/readers.hpp"

#include <starling/support/notes.hpp>

#include <algorithm>
#include <bit>
#include <filesystem>

namespace starling::cli {
namespace {

/// A key without a `fallback` must be there.
std::size_t whole_entry(const support::mapped_file& file, const envi_header& header, const std::string& key,
                        std::optional<std::size_t> fallback = {}) {
    const auto found = header.entries.find(key);
    const auto number = found != header.entries.end() ? support::parse_number<std::size_t>(found->second) : fallback;
    if (number) return *number;
    if (found == header.entries.end()) file.fail("the header has no '", key, "'");
    file.fail("'", key, "' is ", shown(found->second), ", which is not a whole number from 0");
}

std::vector<double> listed_numbers(const support::mapped_file& file, const envi_header& header,
                                   const std::string& key) {
    std::vector<double> all;
    if (!header.entries.contains(key)) return all;
    for (const std::string_view word : support::words(header.entries.at(key), ", \t\r\n")) {
        const auto number = support::parse_number<double>(word);
        if (!number) file.fail("'", key, "' holds ", shown(word), ", which is not a number");
        all.push_back(*number);
    }
    return all;
}

/// Refuses what GDAL would guess at, and returns the array without its data.
stored_array promised_array(const support::mapped_file& file, envi_header& header) {
    const auto whole = [&](const std::string& key) { return whole_entry(file, header, key); };
    const std::map<std::size_t, element_type> types{{1, {'u', 1}},  {2, {'i', 2}},  {3, {'i', 4}},
                                                    {4, {'f', 4}},  {5, {'f', 8}},  {12, {'u', 2}},
                                                    {13, {'u', 4}}, {14, {'i', 8}}, {15, {'u', 8}}};
    file.require(types.contains(whole("data type")), "'data type' is ", whole("data type"),
                 "; only the real types 1 to 5 and 12 to 15 can be read");
    stored_array a{nullptr, types.at(whole("data type")), {whole("lines"), whole("samples"), whole("bands")}, {}, {}};
    file.require(a.bytes() > 0, "the array is ", text_of(a.shape), ", and so is empty");
    if (a.format.bytes == 8) header.entries["data type"] = "5"; // GDAL 3.6 knows no other of that size
    if (header.entries.emplace("byte order", "0").second && a.format.bytes > 1)
        support::note(file.name(), ": there is no 'byte order', so it is taken as 0, little-endian");
    file.require(whole("byte order") <= 1, "'byte order' is ", whole("byte order"), "; it must be 0 or 1");
    const std::string order =
        lower_case(header.entries.emplace("interleave", a.shape[2] == 1 ? "bsq" : "").first->second);
    file.require(order == "bip" || order == "bil" || order == "bsq", "'interleave' is ", shown(order),
                 "; it must be bsq, bil or bip");
    for (const char* const key : {"major frame offsets", "minor frame offsets"}) {
        file.require(std::ranges::all_of(listed_numbers(file, header, key), [](double x) { return x == 0; }),
                     "data with '", key, "' cannot be read; save it without");
    }
    for (const char* const key : {"bbl", "data gain values", "data offset values"}) {
        const std::size_t count = listed_numbers(file, header, key).size();
        file.require(count == 0 || count == a.shape[2], "'", key, "' has ", count, " entries for ", a.shape[2],
                     " bands");
    }
    file.require(listed_numbers(file, header, "data ignore value").size() <= 1,
                 "'data ignore value' must be one number, with a decimal point");
    header.entries.erase("file type"); // GDAL refuses some whose data are plain
    return a;
}

/// GDAL would fill up a short file with zeros.
void require_length(const support::mapped_file& data, const stored_array& a, std::size_t offset) {
    const std::size_t length = data.bytes().size();
    const double excess = static_cast<double>(length) - static_cast<double>(offset) - a.bytes();
    // Less than a line or a band too much is padding. More means that the header is wrong.
    const double padding = a.bytes() / static_cast<double>(std::max(a.shape[0], a.shape[2]));
    data.require(excess >= 0 && excess < padding, "the file is ", excess < 0 ? "truncated" : "too long",
                 ": its header promises ", text_of(a.shape), " numbers of ", a.format.bytes, " bytes after ", offset,
                 " bytes, but it has ", length, " bytes");
    if (excess > 0)
        support::note(data.name(), ": ", excess, " bytes are left over; if they lie at its start, set 'header offset'");
}

/// The numbers are used where they lie, which is several times as quick as GDAL's copy.
void map_array(raster& r, GDALDataset& image, const support::mapped_file& data) {
    GDALDataset::RawBinaryLayout layout;
    data.require(image.GetRawBinaryLayout(layout), "GDAL cannot tell where its numbers lie");
    r.array.data = data.bytes().data() + layout.nImageOffset;
    r.array.format.order = layout.bLittleEndianOrder ? std::endian::little : std::endian::big;
    r.array.steps = {static_cast<std::size_t>(layout.nLineOffset), static_cast<std::size_t>(layout.nPixelOffset),
                     static_cast<std::size_t>(layout.nBandOffset)};
    r.array.owner = data.owner();
    r.mapped = data;
    r.open_tiles = {};
}

} // namespace

raster read_envi(const support::mapped_file& header_file, support::mapped_file data, const file_opener& unpack) {
    envi_header header(header_file);
    const stored_array promised = promised_array(header_file, header);
    if (whole_entry(header_file, header, "file compression", 0) != 0) data = unpack(data.name());
    header.entries.erase("file compression");
    const std::size_t offset = whole_entry(header_file, header, "header offset", 0);
    require_length(data, promised, offset);

    const gdal_file source = gdal_file_for(data, /*through_memory=*/true);
    const auto text = std::make_shared<const std::string>(header.text());
    source.folder->add("input.hdr", *text, text);
    std::vector<std::string> files{header_file.name(), data.name()};
    for (const std::string ending : {".aux.xml", ".msk"}) {
        if (!std::filesystem::is_regular_file(data.name() + ending)) continue;
        const support::mapped_file sidecar(files.emplace_back(data.name() + ending));
        source.folder->add("input" + ending, sidecar.bytes(), sidecar.owner());
    }
    const dataset image = source.open(GDAL_OF_RASTER, {"ENVI"});
    raster r = tiled_image(source, {"ENVI"}, *image);
    const bool long_whole = promised.format.kind != r.array.format.kind;
    r.array.format = promised.format;
    if (!r.has_mask || long_whole) map_array(r, *image, data);
    if (long_whole) r.resample = {};
    r.name = header_file.name();
    r.files = files;
    r.is_band_file = r.place.is_placed();
    if (const auto entry = header.entries.find("wavelength"); entry != header.entries.end()) {
        const auto listed = support::words(entry->second, ", \t\r\n");
        r.band_names.assign(listed.begin(), listed.end());
    }
    const std::vector<double> good = listed_numbers(header_file, header, "bbl");
    for (std::size_t band = 0; band < good.size(); ++band) r.coding[band].is_bad = good[band] == 0;
    for (const std::string key : {"map info", "projection info", "coordinate system string"}) {
        const auto entry = header.entries.find(key);
        if (entry != header.entries.end() && entry->second.find('}') == std::string::npos)
            r.place.envi_entries += support::concat(key, " = {", entry->second, "}\n");
    }
    return r;
}

} // namespace starling::cli
