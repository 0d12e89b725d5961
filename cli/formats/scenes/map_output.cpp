#include "formats/scenes/map_output.hpp"

#include "formats/confusion.hpp"
#include "formats/scenes/gdal.hpp"
#include "formats/tables/csv.hpp"
#include "formats/text.hpp"

#include <starling/support/require.hpp>

#include <filesystem>
#include <limits>

namespace starling::cli {
namespace {

using support::require;

std::optional<map_format> image_format_of(const std::string& path) {
    const std::string extension = extension_of(path);
    if (extension == ".tif" || extension == ".tiff") return map_format::geotiff;
    if (extension == ".hdr" || extension == ".img") return map_format::envi;
    if (extension == ".png") return map_format::png;
    return std::nullopt;
}

/// By the roles that `gdal_module::encode` gives them.
std::map<std::string, std::string> image_files(const std::string& path, map_format format) {
    const auto with = [&](const char* ending) {
        return extension_of(path) == ending ? path : std::filesystem::path(path).replace_extension(ending).string();
    };
    const std::string data = format == map_format::envi ? with(".img") : path;
    std::map<std::string, std::string> files{{"data", data}, {"sidecar", data + ".aux.xml"}};
    if (format == map_format::envi) files["header"] = with(".hdr");
    return files;
}

void write_image(outputs& out, const std::string& path, map_format format, const map_image& image) {
    std::map<std::string, std::string> encoded = gdal(path).encode(format, image);
    const auto files = image_files(path, format);
    for (const auto& [role, file] : files) {
        encoded.contains(role) ? out.open(file).write(encoded[role]) : out.remove(file);
    }
    // GDAL would show an earlier map's overviews and mask with this one.
    for (const char* const ending : {".ovr", ".msk"}) out.remove(files.at("data") + ending);
}

/// The classes themselves, with NaN for none.
void write_class_values(outputs& out, const std::string& path, const label_map& map, const shape& lengths) {
    std::map<int, double> value_of{{0, std::numeric_limits<double>::quiet_NaN()}};
    for (const auto& [number, name] : map.classes.names)
        value_of[number] = support::parse_number<double>(name).value_or(0);
    out.array<double>(path, lengths, [&](std::size_t point) { return value_of[map.numbers[point]]; });
}

} // namespace

std::vector<std::string> label_map_files(const std::string& path, const scene_layout& scene, const label_map& given) {
    const std::string extension = extension_of(path);
    const auto format = image_format_of(path);
    require(format || extension == ".npy" || extension == ".csv" || extension == ".txt" || extension.empty(), path,
            ": that format cannot be written; name a .tif, .hdr, .png, .npy or .csv file");
    require(extension != ".npy" || scene.lengths.size() > 1 || !given.classes.is_renumbered ||
                !given.classes.has_text(),
            path, ": the classes are text, so name a .csv file");
    if (!format) return {path};
    require(scene.lengths.size() > 1, path, ": the input is a table, not an image; name a .npy or .csv file");
    gdal(path);
    auto files = image_files(path, *format);
    if (format == map_format::envi) {
        const int highest = given.numbers.highest();
        require(highest <= 65'535, path, ": there is a class ", highest, ", but ENVI's end at 65535; name a .tif file");
        // One half of a pair belongs to something else.
        const std::string& other = path == files["data"] ? files["header"] : files["data"];
        require(std::filesystem::exists(path) || !std::filesystem::exists(other), path, ": that would replace ", other,
                "; choose another name");
    }
    return {files["data"], files["header"], files["sidecar"]};
}

void write_label_map(outputs& out, const std::string& path, const label_map& map, const shape& lengths,
                     const grid& place, const std::string& heading) {
    const class_array& all = map.numbers;
    if (const auto format = image_format_of(path)) {
        const auto color_of = [&](int number) { return map.classes.color_of(number); };
        return write_image(out, path, *format, {&all, place, map.classes.names, color_of});
    }
    const bool by_name = lengths.size() == 1 && map.classes.is_renumbered;
    if (map.classes.is_renumbered && !map.classes.has_text() && (wants_npy(path) || !by_name))
        return write_class_values(out, path, map, lengths);
    if (wants_npy(path) || lengths.size() > 1 || (!by_name && heading.empty()))
        return out.array<int>(path, lengths, [&](std::size_t point) { return all[point]; });
    out.text(path, csv_field(heading.empty() ? "class" : heading) + "\n", all.size(),
             [&](std::size_t i, std::string& to) {
                 to.append(all[i] == 0 ? "NA" : class_field(map.classes.label_of(all[i]))).push_back('\n');
             });
}

} // namespace starling::cli
