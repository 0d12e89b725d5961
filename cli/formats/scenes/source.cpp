#include "formats/scenes/source.hpp"

#include "formats/input.hpp"
#include "formats/scenes/envi_files.hpp"
#include "formats/scenes/gdal.hpp"
#include "formats/scenes/mat.hpp"
#include "formats/text.hpp"

#include "formats/npy.hpp"

#include <algorithm>
#include <filesystem>

namespace starling::cli {
namespace {

using support::mapped_file;
using namespace std::string_view_literals;

bool starts_with_any(const mapped_file& file, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return file.bytes().starts_with(start); });
}

bool is_image_file(const mapped_file& file) {
    return starts_with_any(file, {"II*\0"sv, "MM\0*"sv, "II+\0\10\0"sv, "MM\0+\0\10"sv, "\x89PNG\r\n", "\xFF\xD8\xFF",
                                  "\0\0\0\14jP  "sv, "\xFF\x4F\xFF\x51"});
}

/// HDF5 may follow a block of the user's, as it does in MATLAB 7.3.
bool is_array_file(const mapped_file& file) {
    const std::string_view bytes = file.bytes();
    for (std::size_t at = 0; at < bytes.size(); at = std::max<std::size_t>(512, 2 * at)) {
        if (bytes.substr(at).starts_with("\x89HDF\r\n\x1A\n")) return true;
    }
    return starts_with_any(file, {"CDF\1", "CDF\2", "CDF\5"});
}

bool is_feature_file(const mapped_file& file) {
    const std::string_view start = trimmed(without_byte_order_mark(file.bytes()).substr(0, 8192));
    return file.bytes().starts_with("\0\0\x27\n\0\0\0\0"sv) ||
           (start.starts_with("SQLite format 3") && start.find("\0GP"sv) == 67) ||
           extension_of(file.name()) == ".gpkg" ||
           (start.starts_with('{') && start.find("\"Feature") != std::string_view::npos);
}

shape_table read_shapes(const mapped_file& file, const std::string& layer) {
    shape_table found{gdal(file.name()).read_features(file, layer), {file}};
    table& t = found.attributes;
    t.rows = found.layer.values.size();
    t.columns = found.layer.attributes.size();
    t.names = found.layer.attributes;
    for (const auto& row : found.layer.values) {
        for (const std::string& value : row) t.cells.starts.push_back(t.cells.text.append(value).size());
    }
    t.cells.quoted.assign(t.cells.size(), true); // NA is then a word
    return found;
}

/// The file, and what follows the last colon if no file has the whole name.
std::pair<std::string, std::string> split_name(const std::string& name) {
    const std::size_t colon = name.rfind(':');
    std::error_code absent;
    if (colon == std::string::npos || std::filesystem::exists(name, absent) ||
        !std::filesystem::exists(name.substr(0, colon), absent)) {
        return {name, ""};
    }
    return {name.substr(0, colon), name.substr(colon + 1)};
}

scene_source read_content(const mapped_file& file, const std::string& part, const table_options& options) {
    const std::string extension = extension_of(file.name());
    if (is_feature_file(file)) return read_shapes(file, part);
    if (is_array_file(file)) return pick_array(file, gdal(file.name()).open_arrays(file), part);
    if (extension == ".mat" || file.bytes().starts_with("MATLAB")) return pick_array(file, open_mat(file), part);
    file.require(part.empty(), "this format has no named parts, so leave out ':", part, "'");
    if (is_image_file(file)) return gdal(file.name()).read_image(file, options.holds_labels);
    if (extension == ".npy" || file.bytes().starts_with(npy_magic)) {
        raster r{.name = file.name(), .array = read_npy(file), .mapped = file};
        file.require(r.array.bytes() > 0, "the array is ", text_of(r.array.shape), ", and so is empty");
        return r;
    }
    file.require(!is_envi_data_name(file.name()) || file.bytes().substr(0, 4096).find('\0') == std::string_view::npos,
                 "these are raw numbers, and no ENVI .hdr lies beside them");
    return read_table(file, options);
}

/// Its own content describes it better than a header that lies beside it.
bool describes_itself(const mapped_file& file) {
    const std::string extension = extension_of(file.name());
    // JPEG's marks are short enough to be the first numbers of raw data.
    if (file.bytes().starts_with("\xFF"))
        return extension.starts_with(".j") || extension == ".txt" || extension == ".csv" || extension == ".tsv";
    return is_image_file(file) || is_array_file(file) || is_feature_file(file) ||
           starts_with_any(file, {npy_magic, "MATLAB", "LASF", "ply\n", "ply\r"}) || extension == ".npy" ||
           extension == ".mat" || extension == ".csv" || extension == ".tsv" || extension == ".txt";
}

} // namespace

scene_source open_source(const std::string& name, const table_options& options) {
    auto [path, part] = split_name(name);
    const bool names_header = extension_of(path) == ".hdr";
    const std::string data = names_header ? envi_data_beside(path) : path;
    std::error_code absent;
    if (std::filesystem::is_regular_file(data, absent)) {
        const mapped_file file(data);
        const std::string header = describes_itself(file) ? "" : (names_header ? path : envi_header_beside(path));
        if (!header.empty()) return gdal(name).read_envi(mapped_file(header), file, open_input);
    }
    scene_source opened = read_content(open_input(data), part, options);
    if (raster* const r = std::get_if<raster>(&opened)) r->files.insert(r->files.end(), {path, data});
    return opened;
}

std::vector<std::string> files_of(const scene_source& opened) {
    if (const auto* const r = std::get_if<raster>(&opened)) return r->files;
    if (const auto* const shapes = std::get_if<shape_table>(&opened)) return shapes->layer.files;
    return {std::get<table>(opened).file.name()};
}

} // namespace starling::cli
