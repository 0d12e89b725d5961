#include "formats/foreign.hpp"

#include "formats/text.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string_view>

namespace starling::cli {
namespace {

using namespace std::string_view_literals;

/// A file is of the format if it has the `start`, and has `also` somewhere. A zero byte there tells a binary format
/// from a table whose first name happens to be the same.
struct signature {
    std::string_view start;
    std::string_view also;
    std::string_view format;
    std::string_view remedy;
};

constexpr std::string_view zero_byte = "\0"sv;
constexpr std::string_view save_sheet = "save the sheet as CSV";
constexpr std::string_view export_table = "export its table as CSV";
constexpr std::string_view export_cloud = "save its points as PLY, as CloudCompare and MeshLab can";
constexpr std::string_view unpack_first = "unpack it, and name the file that is wanted";
constexpr std::string_view from_shapes = "convert it with ogr2ogr labels.gpkg FILE";
constexpr std::string_view from_feather = "convert it with pandas.read_feather(FILE).to_csv('table.csv')";
constexpr std::string_view from_stata = "convert it with pandas.read_stata(FILE).to_csv('table.csv')";
constexpr std::string_view from_sas = "convert it with pandas.read_sas(FILE).to_csv('table.csv')";
constexpr std::string_view for_segment = "it is for `starling segment`; to search it, save its points with numpy.save";

constexpr auto foreign_signatures = std::to_array<signature>({
    {"PK\3\4", "xl/workbook", "an Excel workbook (.xlsx)", save_sheet},
    {"PK\3\4", "opendocument.spreadsheet", "an OpenDocument spreadsheet (.ods)", save_sheet},
    {"PK\3\4", "word/document", "a Word document (.docx)", export_table},
    {"PK\3\4", ".npyPK", "a NumPy archive (.npz) of several arrays", "save one of them with numpy.save"},
    {"PK\3\4", "/data.pkl", "a PyTorch file", "save the tensor with numpy.save"},
    {"PK\3\4", "", "a zip archive that does not hold just one file", unpack_first},
    {"PK\5\6", zero_byte, "an empty zip archive", "make it again"},
    {"7z\xBC\xAF", "", "a 7-Zip archive", unpack_first},
    {"Rar!\x1A", "", "a RAR archive", unpack_first},
    {"\x04\x22\x4D\x18", "", "compressed by LZ4", unpack_first},
    {"\xD0\xCF\x11\xE0", "", "an Excel workbook (.xls), or another Office file", save_sheet},
    {"PAR1", zero_byte, "a Parquet file", "convert it with pandas.read_parquet(FILE).to_csv('table.csv')"},
    {"ARROW1\0"sv, "", "a Feather (Arrow) file", from_feather},
    {"FEA1", zero_byte, "a Feather (Arrow) file", from_feather},
    {"ORC", "\3ORC", "an ORC file", "convert it with pandas.read_orc(FILE).to_csv('table.csv')"},
    {"RDX", "\nX\n\0"sv, "an R workspace (.RData)", "load it in R, and save the table with write.csv"},
    {"X\n\0\0\0"sv, "", "an R object (.rds)", "convert it in R with write.csv(readRDS(FILE), 'table.csv')"},
    {"SQLite format 3\0"sv, "", "an SQLite database", "export a table with sqlite3 -header -csv FILE 'select ...'"},
    {"<stata_dta>", "", "a Stata file (.dta)", from_stata},
    {"\x72\2\1\0"sv, "", "a Stata file (.dta)", from_stata},
    {"\x73\2\1\0"sv, "", "a Stata file (.dta)", from_stata},
    {"$FL", "SPSS", "an SPSS file (.sav)", export_table},
    {"\0\0\0\0\0\0\0\0\0\0\0\0\xC2\xEA\x81\x60"sv, "", "a SAS file (.sas7bdat)", from_sas},
    {"HEADER RECORD*******", "", "a SAS transport file (.xpt)", from_sas},
    {"SIMPLE  =", "BITPIX", "a FITS file", "read it with astropy, and save a table as CSV or an image as .npy"},
    {"%%MatrixMarket", "", "a Matrix Market file", "read it with scipy.io.mmread, and save a dense array as .npy"},
    {"%PDF-", "", "a PDF document", "export the table as CSV from the program that made it"},
    {"ASTM-E57", "", "an E57 scan", "save its points as PLY or LAS, as CloudCompare can"},
    {"solid", "facet normal", "an STL mesh", export_cloud},
    {"OFF\n", "\n3 ", "an OFF mesh", export_cloud},
    {"OFF\r", "\n3 ", "an OFF mesh", export_cloud},
    {"glTF", zero_byte, "a glTF model", export_cloud},
    {"# vtk DataFile", "DATASET", "a VTK file", "save its points as PLY or CSV, as ParaView can"},
    {"<VRTDataset", "", "a virtual raster, which may name any file or address",
     "convert it with gdal_translate FILE scene.tif"},
    {"<", "<kml", "a KML file", from_shapes},
    {"fgb\3fgb", "", "a FlatGeobuf file", from_shapes},
    {"EHFA_HEADER_TAG", "", "an Erdas Imagine image", "convert it with gdal_translate FILE scene.tif"},
    {"<", "</table>", "an HTML page", "convert it with pandas.read_html(FILE)[0].to_csv('table.csv')"},
    {"<", "</html>", "an HTML page", "if it was downloaded, fetch the raw file and not the page that shows it"},
    {"<?xml", "", "an XML file", export_table},
    {"<", "</", "an XML or HTML file", export_table},
    {"version https://git-lfs", "", "a Git LFS pointer", "fetch the file itself with git lfs pull"},
});

constexpr auto raster_signatures = std::to_array<signature>({
    {"II*\0"sv, "", "a TIFF image", for_segment},
    {"MM\0*"sv, "", "a TIFF image", for_segment},
    {"II+\0"sv, "", "a TIFF image", for_segment},
    {"MM\0+"sv, "", "a TIFF image", for_segment},
    {"\x89PNG", "", "a PNG image", for_segment},
    {"\xFF\xD8\xFF", "", "a JPEG image", for_segment},
    {"\x89HDF", "", "an HDF5 or netCDF file", for_segment},
    {"CDF", zero_byte, "a netCDF file", for_segment},
    {"MATLAB ", zero_byte, "a MATLAB file (.mat)", for_segment},
    {"ENVI", "\nsamples", "an ENVI header", for_segment},
    {"ncols ", "\nnrows ", "an Esri ASCII grid", "convert it with gdal_translate -of XYZ FILE points.xyz"},
    {"NCOLS ", "\nNROWS ", "an Esri ASCII grid", "convert it with gdal_translate -of XYZ FILE points.xyz"},
});

bool is_pickle(std::string_view bytes) {
    return bytes.size() > 2 && bytes[0] == '\x80' && bytes[1] >= 2 && bytes[1] <= 5 && bytes.ends_with('.');
}

bool is_json(std::string_view bytes) {
    const std::string_view text = trimmed(bytes);
    if (text.size() < 3 || (text.back() != '}' && text.back() != ']')) return false;
    const std::string_view openings = text[0] == '{' ? "\"" : "\"{[-0123456789";
    return (text[0] == '{' || text[0] == '[') && trimmed(text.substr(1)).find_first_of(openings) == 0;
}

/// It has no mark, but counts its triangles, of 50 bytes each, after a header of 80.
bool is_binary_stl(std::string_view bytes) {
    if (bytes.size() <= 84) return false;
    std::size_t triangles = 0;
    for (std::size_t i = 4; i-- > 0;) triangles = triangles * 256 + static_cast<unsigned char>(bytes[80 + i]);
    return bytes.size() == 84 + 50 * triangles;
}

bool is_wavefront(std::string_view bytes) {
    std::string_view line;
    for (std::string_view rest = bytes; !rest.empty() && (line.empty() || line[0] == '#');) line = take_line(rest);
    const auto starts = [&](std::string_view keyword) { return line.starts_with(keyword); };
    const auto has = [&](std::string_view keyword) { return bytes.find(keyword) != std::string_view::npos; };
    return std::ranges::any_of(std::array{"v ", "vn ", "o ", "g ", "mtllib "}, starts) && has("\nv ") &&
           (has("\nf ") || has("\nvn "));
}

bool is_tar(std::string_view bytes) {
    return bytes.size() > 512 && bytes.substr(257, 5) == "ustar" && bytes[511] == '\0';
}

void refuse_signatures(const support::mapped_file& file, std::span<const signature> signatures) {
    const std::string_view bytes = without_byte_order_mark(file.bytes());
    for (const signature& s : signatures) {
        if (bytes.starts_with(s.start) && bytes.find(s.also) != std::string_view::npos)
            file.fail("this is ", s.format, "; ", s.remedy);
    }
}

} // namespace

void refuse_foreign(const support::mapped_file& file) {
    refuse_signatures(file, foreign_signatures);
    const std::string_view bytes = without_byte_order_mark(file.bytes());
    file.require(!is_pickle(bytes), "this is a Python pickle; if you trust it, load it in Python, and save it with ",
                 "to_csv or numpy.save");
    file.require(!is_json(bytes), "this is JSON; convert it with pandas.read_json(FILE).to_csv('table.csv'), adding ",
                 "lines=True if each line is a record");
    file.require(extension_of(file.name()) != ".ptx", "this is a PTX scan; ", export_cloud);
    file.require(!is_binary_stl(bytes), "this is an STL mesh; ", export_cloud);
    file.require(!is_wavefront(bytes), "this is a Wavefront OBJ mesh; ", export_cloud);
    file.require(!is_tar(bytes), "this is a tar archive that does not hold just one file; ", unpack_first);
}

void refuse_raster(const support::mapped_file& file) {
    refuse_signatures(file, raster_signatures);
}

} // namespace starling::cli
