// Reads the bands of a dataset, tile by tile.

#include "gdal/class_names.hpp"
#include "gdal/georeference.hpp"
#include "gdal/readers.hpp"

#include <starling/support/memory.hpp>

#include <algorithm>

namespace starling::cli {
namespace {

/// Which of a dataset's bands are read, counted from 1.
struct band_roles {
    std::vector<int> values;
    int alpha = 0;
    bool has_mask = false;
};

/// GDAL calls the fourth band of any 8-bit GeoTIFF alpha unless it is told otherwise, and it is often near infrared. A
/// true alpha has one value in most of what it shows.
bool is_alpha(GDALDataset& data, GDALRasterBand& band) {
    if (band.GetColorInterpretation() != GCI_AlphaBand) return false;
    if (std::string_view(data.GetDriverName()) != "GTiff") return true;
    std::vector<float> line(static_cast<std::size_t>(std::min(band.GetXSize(), 4096)));
    std::map<float, int> counts;
    int shown = 0;
    const auto count = [&](float value) {
        if (!(value > 0)) return;
        ++counts[value];
        ++shown;
    };
    const int rows = band.GetYSize();
    for (int lines = 8; shown == 0 && lines <= 512; lines *= 8) {
        for (int part = 0; part < std::min(lines, rows); ++part) {
            const auto row = static_cast<int>((part + 0.5) / std::min(lines, rows) * rows);
            if (band.RasterIO(GF_Read, 0, row, band.GetXSize(), 1, line.data(), static_cast<int>(line.size()), 1,
                              GDT_Float32, 0, 0, nullptr) != CE_None) {
                return true; // reading the tiles will say why
            }
            std::ranges::for_each(line, count);
        }
    }
    return counts.empty() || 2 * counts.rbegin()->second > shown;
}

band_roles roles_of(GDALDataset& data) {
    band_roles roles;
    for (int band = 1; band <= data.GetRasterCount(); ++band) {
        if (band > 1 && roles.alpha == 0 && is_alpha(data, *data.GetRasterBand(band))) {
            roles.alpha = band;
        } else {
            roles.values.push_back(band);
        }
    }
    const auto flags = static_cast<unsigned>(data.GetRasterBand(1)->GetMaskFlags());
    roles.has_mask = (flags & (GMF_ALL_VALID | GMF_ALPHA)) == 0 && flags != GMF_NODATA;
    return roles;
}

/// GDAL 3.6 takes them for unsigned.
bool has_signed_bytes(GDALDataset& data) {
    return item_of(*data.GetRasterBand(1), "PIXELTYPE", "IMAGE_STRUCTURE") == "SIGNEDBYTE";
}

band_coding coding_of(GDALRasterBand& band) {
    band_coding coding{band.GetScale(), band.GetOffset()};
    int declared = 0;
    const double ignored = band.GetNoDataValue(&declared);
    if (declared != 0) coding.ignored = ignored;
    return coding;
}

/// Whole blocks, of about 4 MB together.
window tile_size_of(GDALDataset& data, const stored_array& a) {
    int columns = 0;
    int rows = 0;
    data.GetRasterBand(1)->GetBlockSize(&columns, &rows);
    window size{0, 0, static_cast<std::size_t>(rows), static_cast<std::size_t>(columns)};
    const auto room = [&] { return std::max<std::size_t>((4U << 20U) / (size.rows * size.columns * a.steps[1]), 1); };
    size.columns = std::min(size.columns * room(), a.shape[1]);
    size.rows = std::min(size.rows * room(), a.shape[0]);
    return size;
}

class band_reader {
public:
    band_reader(gdal_file source, dataset data, band_roles roles, const element_type& format)
        : source_(std::move(source)), data_(std::move(data)), roles_(std::move(roles)), format_(format) {}

    tile operator()(const window& w) {
        tile t{{nullptr, format_, {w.rows, w.columns, roles_.values.size()}, {}, {}}};
        stored_array& a = t.values;
        support::require_memory(a.bytes(), source_.file.name());
        if (a.bytes() > static_cast<double>(buffer_.size()))
            buffer_ = support::shared_array<char>(static_cast<std::size_t>(a.bytes()));
        a.data = buffer_.data();
        a.pack(false);
        if (item_of(*data_, "INTERLEAVE", "IMAGE_STRUCTURE") != "PIXEL")
            a.steps = {w.columns * format_.bytes, format_.bytes, w.rows * w.columns * format_.bytes};
        const auto whole = [](std::size_t n) { return static_cast<int>(n); };
        const auto step = [&](std::size_t axis) { return static_cast<GSpacing>(a.steps[axis]); };
        source_.check(data_->RasterIO(GF_Read, whole(w.left), whole(w.top), whole(w.columns), whole(w.rows),
                                      buffer_.data(), whole(w.columns), whole(w.rows),
                                      data_->GetRasterBand(1)->GetRasterDataType(), whole(a.shape[2]),
                                      roles_.values.data(), step(1), step(0), step(2), nullptr) == CE_None);
        if (roles_.alpha == 0 && !roles_.has_mask) return t;
        t.mask.resize(w.rows * w.columns);
        GDALRasterBand* const mask =
            roles_.has_mask ? data_->GetRasterBand(1)->GetMaskBand() : data_->GetRasterBand(roles_.alpha);
        source_.check(mask->RasterIO(GF_Read, whole(w.left), whole(w.top), whole(w.columns), whole(w.rows),
                                     t.mask.data(), whole(w.columns), whole(w.rows), GDT_Byte, 0, 0,
                                     nullptr) == CE_None);
        return t;
    }

private:
    gdal_file source_;
    dataset data_;
    band_roles roles_;
    element_type format_;
    support::shared_array<char> buffer_;
};

} // namespace

raster tiled_image(const gdal_file& source, const std::vector<const char*>& drivers, GDALDataset& data) {
    source.file.require(data.GetRasterCount() > 0, "it holds no band");
    GDALRasterBand& first = *data.GetRasterBand(1);
    const band_roles roles = roles_of(data);
    raster r{source.file.name(), {nullptr, format_of(first.GetRasterDataType()), {}, {}, {}}};
    source.file.require(r.array.format.is_known(), "its numbers are complex; save their amplitudes");
    if (has_signed_bytes(data)) r.array.format.kind = 'i';
    r.place = grid_of(data);
    r.array.shape = {r.place.rows, r.place.columns, roles.values.size()};
    r.array.pack(false);
    r.files = files_of(data);
    r.is_image = true;
    r.coding.clear();
    for (const int band : roles.values) {
        r.coding.push_back(coding_of(*data.GetRasterBand(band)));
        r.band_names.emplace_back(data.GetRasterBand(band)->GetDescription());
    }
    // A transparent colour comes as a mask, and also as a no-data value for each band, which other colours share.
    if (!item_of(data, "NODATA_VALUES", "").empty()) {
        for (band_coding& coding : r.coding) coding.ignored.reset();
    }
    r.classes = read_legend(data).classes;
    r.tile_size = tile_size_of(data, r.array);
    r.open_tiles = [source, drivers, roles, format = r.array.format]() -> tile_reader {
        return band_reader(source, source.open(GDAL_OF_RASTER, drivers), roles, format);
    };
    r.resample = [source, drivers, roles, from = r.place](const grid& to) {
        const dataset again = source.open(GDAL_OF_RASTER, drivers);
        stored_array a = resampled(source.file, *again, roles.values, roles.alpha, from, to);
        if (has_signed_bytes(*again)) {
            for (float& value :
                 std::span(reinterpret_cast<float*>(const_cast<char*>(a.data)), to.rows * to.columns * a.shape[2]))
                value -= value > 127 ? 256.0F : 0.0F;
        }
        return a;
    };
    r.has_mask = roles.alpha != 0 || roles.has_mask;
    return r;
}

} // namespace starling::cli
