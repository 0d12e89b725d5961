// Label maps as GeoTIFF, ENVI or PNG, made in memory.

#include "gdal/class_names.hpp"
#include "gdal/georeference.hpp"
#include "gdal/readers.hpp"

#include <algorithm>
#include <vector>

namespace starling::cli {
namespace {

void require_encoded(bool worked) {
    if (!worked) throw file_error("the map cannot be encoded: " + gdal_complaint());
}

GDALDataType type_for(int highest) {
    if (highest < 256) return GDT_Byte;
    return highest < 65'536 ? GDT_UInt16 : GDT_Int32;
}

/// A band for each frame.
void write_numbers(GDALDataset& to, const class_array& numbers, bool flipped) {
    const int columns = to.GetRasterXSize();
    const int rows = to.GetRasterYSize();
    std::vector<int> line(static_cast<std::size_t>(columns));
    for (int n = 0; n < rows * to.GetRasterCount(); ++n) {
        const int row = n % rows;
        numbers.copy(static_cast<std::size_t>(flipped ? n - row + rows - 1 - row : n) * line.size(), line);
        require_encoded(
            to.GetRasterBand(1 + n / rows)
                ->RasterIO(GF_Write, 0, row, columns, 1, line.data(), columns, 1, GDT_Int32, 0, 0, nullptr) == CE_None);
    }
}

void set_colors(GDALRasterBand& band, int highest, const std::function<color(int)>& color_of) {
    GDALColorTable table;
    for (int number = 0; number <= highest; ++number) {
        const color c = color_of(number);
        const GDALColorEntry entry{c[0], c[1], c[2], 255};
        table.SetColorEntry(number, &entry);
    }
    require_encoded(band.SetColorTable(&table) == CE_None);
}

/// An ENVI list has no way to quote.
std::string envi_spelling(std::string name) {
    std::ranges::replace_if(
        name, [](char c) { return std::string_view(",{}\r\n").find(c) != std::string_view::npos; }, ' ');
    return name;
}

void set_names(GDALRasterBand& band, int highest, const map_image& image, map_format format) {
    CPLStringList names;
    for (int number = 0; number <= highest; ++number) {
        const std::string name = image.names.contains(number) ? image.names.at(number) : default_class_name(number);
        names.AddString((format == map_format::envi ? envi_spelling(name) : name).c_str());
    }
    require_encoded(band.SetCategoryNames(names.List()) == CE_None);
}

void encode_georeferenced(const std::string& path, map_format format, const map_image& image) {
    const int highest = image.numbers->highest();
    const grid place = image.place.shown_flipped ? image.place.flipped() : image.place;
    const auto frames = static_cast<int>(image.numbers->size() / (place.rows * place.columns));
    const bool is_envi = format == map_format::envi;
    const std::array<const char*, 5> tiff{"COMPRESS=DEFLATE", "ZLEVEL=3", "INTERLEAVE=BAND",
                                          frames > 1 ? "PHOTOMETRIC=MINISBLACK" : nullptr, nullptr};
    GDALDriver* const driver = GetGDALDriverManager()->GetDriverByName(is_envi ? "ENVI" : "GTiff");
    const GDALDatasetUniquePtr data(driver->Create(path.c_str(), static_cast<int>(place.columns),
                                                   static_cast<int>(place.rows), frames, type_for(highest),
                                                   is_envi ? nullptr : const_cast<char**>(tiff.data())));
    require_encoded(data != nullptr);
    if (!is_envi || place.envi_entries.empty()) set_grid(*data, place);
    if (!image.names.empty()) data->SetMetadataItem(legend_item, legend_text(image.names, {}).c_str());
    for (GDALRasterBand* const band : data->GetBands()) band->SetNoDataValue(0);
    if (highest < 65'536 && (is_envi || frames == 1)) set_colors(*data->GetRasterBand(1), highest, image.color_of);
    if (highest < 65'536 && (is_envi || !image.names.empty()))
        set_names(*data->GetRasterBand(1), highest, image, format);
    write_numbers(*data, *image.numbers, image.place.shown_flipped);
}

/// Frames lie one below the other. Class numbers that no palette reaches get the places from 1.
void encode_picture(const std::string& path, const map_image& image) {
    class_array places;
    std::map<int, int> numbers;
    if (image.numbers->highest() > 255) {
        std::map<int, int> place_of;
        numbers[0] = 0;
        for (const int number : image.numbers->distinct())
            numbers[place_of[number] = static_cast<int>(numbers.size())] = number;
        places = class_array(image.numbers->size());
        image.numbers->for_each([&](std::size_t pixel, int number) { places.set(pixel, place_of[number]); });
    }
    const class_array& pixels = numbers.empty() ? *image.numbers : places;
    const int highest = pixels.highest();
    const dataset data = empty_dataset({pixels.size() / image.place.columns, image.place.columns});
    require_encoded(data->AddBand(type_for(highest), nullptr) == CE_None);
    write_numbers(*data, pixels, false);
    const auto color_at = [&](int place) { return image.color_of(numbers.empty() ? place : numbers.at(place)); };
    if (highest < 256) set_colors(*data->GetRasterBand(1), highest, color_at);
    CPLStringList options;
    if (!numbers.empty() || !image.names.empty())
        options.SetNameValue("COMMENT", legend_text(image.names, numbers).c_str());
    const GDALDatasetUniquePtr copy(GetGDALDriverManager()->GetDriverByName("PNG")->CreateCopy(
        path.c_str(), data.get(), TRUE, options.List(), nullptr, nullptr));
    require_encoded(copy != nullptr);
}

} // namespace

std::map<std::string, std::string> encode_map(map_format format, const map_image& image) {
    const memory_folder folder;
    const std::string path = folder.path_of("classes");
    CPLErrorReset();
    format == map_format::png ? encode_picture(path, image) : encode_georeferenced(path, format, image);
    require_encoded(CPLGetLastErrorType() < CE_Failure);
    std::map<std::string, std::string> files;
    for (const auto& [role, ending] : {std::pair{"data", ""}, {"header", ".hdr"}, {"sidecar", ".aux.xml"}}) {
        vsi_l_offset size = 0;
        const GByte* const bytes = VSIGetMemFileBuffer((path + ending).c_str(), &size, FALSE);
        if (bytes != nullptr) files[role].assign(bytes, bytes + size);
    }
    if (format != map_format::envi) return files;
    // The driver describes a file by its path, and repeats the header in a sidecar.
    if (const std::size_t at = files["header"].find(path); at != std::string::npos)
        files["header"].replace(at, path.size(), "Classes found by Starling");
    files["header"] += image.place.envi_entries;
    const auto is_altered = [](const auto& entry) { return envi_spelling(entry.second) != entry.second; };
    if (image.place.control_points.empty() && std::ranges::none_of(image.names, is_altered)) files.erase("sidecar");
    return files;
}

} // namespace starling::cli
