// GeoTIFF, PNG, JPEG and JPEG 2000.

#include "gdal/palette.hpp"
#include "gdal/readers.hpp"

#include <starling/support/memory.hpp>

#include <algorithm>

namespace starling::cli {
namespace {

/// A cut file would otherwise be found out only when all before the cut had been read.
void require_last_block(const support::mapped_file& file, GDALDataset& data) {
    GDALRasterBand& band = *data.GetRasterBand(data.GetRasterCount());
    int columns = 0;
    int rows = 0;
    band.GetBlockSize(&columns, &rows);
    const std::string block = support::concat((band.GetXSize() - 1) / columns, "_", (band.GetYSize() - 1) / rows);
    const auto number = [&](const std::string& name) {
        return support::parse_number<double>(item_of(band, name + block, "TIFF")).value_or(0);
    };
    const double end = number("BLOCK_OFFSET_") + number("BLOCK_SIZE_");
    file.require(end <= static_cast<double>(file.bytes().size()), "the file is truncated: its header promises ",
                 support::to_text(end, std::chars_format::fixed), " bytes, but it has ", file.bytes().size());
}

/// A TIFF of several pages is an array with the pages as its first axis, as tifffile writes one. If it is placed, they
/// are its bands. A second page of another size is a thumbnail.
void join_pages(raster& r, const gdal_file& source, GDALDataset& first) {
    const auto pages = static_cast<std::size_t>(CSLCount(first.GetMetadata("SUBDATASETS")) / 2);
    if (pages < 2) return;
    source.file.require(pages <= 10'000, "it has ", pages, " pages; the limit is 10000");
    const auto page = [&](std::size_t number) {
        const gdal_file named{source.file, support::concat("GTIFF_DIR:", number + 1, ":", source.path), source.folder};
        return tiled_image(named, {"GTiff"}, *named.open(GDAL_OF_RASTER, {"GTiff"}));
    };
    const shape lengths = r.array.shape;
    if (page(1).array.shape != lengths) return;
    stored_array all = r.array;
    all.shape.insert(all.shape.begin(), pages);
    require_plausible_size(source.file, all);
    support::require_memory(all.bytes(), source.file.name());
    const auto values = std::make_shared<support::shared_array<char>>(static_cast<std::size_t>(all.bytes()));
    const auto size = static_cast<std::size_t>(r.array.bytes());
    const auto mask = std::make_shared<std::vector<std::uint8_t>>();
    for (std::size_t number = 0; number < pages; ++number) {
        const raster next = page(number);
        source.file.require(next.array.shape == lengths && next.array.bytes() == r.array.bytes() &&
                                next.array.format.kind == all.format.kind,
                            "page ", number + 1, " differs from the first in size or type; save one image in a file");
        const tile_reader read = next.open_tiles();
        const tile whole = read({0, 0, lengths[0], lengths[1]});
        source.file.require(number == 0 || whole.values.steps == r.array.steps, "its pages are not interleaved alike");
        r.array.steps = whole.values.steps;
        std::copy_n(whole.values.data, size, values->data() + number * size);
        if (whole.mask.empty()) continue;
        mask->resize(number * whole.mask.size(), 1);
        mask->insert(mask->end(), whole.mask.begin(), whole.mask.end());
    }
    const shape steps = r.array.steps;
    r.array = {values->data(), all.format, all.shape, {size, steps[0], steps[1], steps[2]}, values};
    r.open_tiles = {};
    r.resample = {};
    r.mask = mask;
    if (lengths[2] > 1 || !mask->empty()) return; // frames
    r.is_image = r.place.is_placed();
    r.array.shape = r.is_image ? shape{lengths[0], lengths[1], pages} : shape{pages, lengths[0], lengths[1]};
    r.array.steps = r.is_image ? shape{steps[0], steps[1], size} : shape{size, steps[0], steps[1]};
}

} // namespace

raster read_image(const support::mapped_file& file, bool as_labels) {
    const std::vector<const char*> drivers{"GTiff", "PNG", "JPEG", "JP2OpenJPEG"};
    const gdal_file source = gdal_file_for(file);
    const dataset data = source.open(GDAL_OF_RASTER, drivers);
    raster r = tiled_image(source, drivers, *data);
    const std::string_view driver = data->GetDriverName();
    file.require(!as_labels || driver != "JPEG", "JPEG blurs class numbers; save the labels as PNG or GeoTIFF");
    if (driver == "GTiff") require_last_block(file, *data);
    // Sparse labels shrink without limit. They are read only if they have the scene's size.
    if (!as_labels) require_plausible_size(file, r.array);

    r.is_band_file = driver != "PNG" && driver != "JPEG";
    r.is_picture =
        !r.is_band_file || (r.array.shape[2] == 3 && data->GetRasterBand(1)->GetColorInterpretation() == GCI_RedBand);
    join_pages(r, source, *data);
    if (r.open_tiles) apply_palette(r, *data, as_labels);
    r.marks_gaps = true;
    return r;
}

} // namespace starling::cli
