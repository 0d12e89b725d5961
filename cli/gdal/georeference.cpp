#include "gdal/georeference.hpp"

#include <starling/support/memory.hpp>

#include <gdal_alg.h>
#include <gdalwarper.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>

namespace starling::cli {
namespace {

OGRSpatialReference crs_from(const std::string& wkt) {
    OGRSpatialReference crs;
    crs.importFromWkt(wkt.c_str());
    crs.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    return crs;
}

bool is_on_earth(const std::string& wkt) {
    return !wkt.empty() && crs_from(wkt).IsLocal() == 0;
}

template <std::floating_point T>
stored_array blank_image(const grid& place, std::size_t bands) {
    const auto values =
        std::make_shared<std::vector<T>>(place.rows * place.columns * bands, std::numeric_limits<T>::quiet_NaN());
    stored_array a{reinterpret_cast<const char*>(values->data()),
                   element_type::of<T>(),
                   {place.rows, place.columns, bands},
                   {},
                   values};
    a.pack(false);
    return a;
}

} // namespace

std::string wkt_of(const OGRSpatialReference* crs) {
    char* text = nullptr;
    constexpr std::array<const char*, 2> options{"FORMAT=WKT2_2019", nullptr};
    if (crs != nullptr && !crs->IsEmpty()) crs->exportToWkt(&text, options.data());
    const std::unique_ptr<char, decltype(&VSIFree)> owner(text, VSIFree);
    return text != nullptr ? text : "";
}

grid grid_of(GDALDataset& data) {
    grid place{static_cast<std::size_t>(data.GetRasterYSize()), static_cast<std::size_t>(data.GetRasterXSize())};
    std::array<double, 6> t{};
    if (GDALGetGeoTransform(&data, t.data()) == CE_None && t != std::array<double, 6>{0, 1, 0, 0, 0, 1}) {
        place.transform = t;
        place.crs = wkt_of(data.GetSpatialRef());
    } else if (data.GetGCPCount() >= 3) {
        for (const GDAL_GCP& p : std::span(data.GetGCPs(), static_cast<std::size_t>(data.GetGCPCount())))
            place.control_points.push_back({p.dfGCPPixel, p.dfGCPLine, {p.dfGCPX, p.dfGCPY, p.dfGCPZ}});
        place.crs = wkt_of(data.GetGCPSpatialRef());
    }
    return place;
}

void set_grid(GDALDataset& data, const grid& place) {
    const OGRSpatialReference crs = crs_from(place.crs);
    if (auto t = place.transform) {
        GDALSetGeoTransform(&data, t->data());
        if (!place.crs.empty()) data.SetSpatialRef(&crs);
    }
    std::string nameless;
    std::vector<GDAL_GCP> points;
    points.reserve(place.control_points.size());
    for (const auto& [column, row, at] : place.control_points)
        points.push_back({nameless.data(), nameless.data(), column, row, at[0], at[1], at[2]});
    if (!points.empty()) data.SetGCPs(static_cast<int>(points.size()), points.data(), crs.IsEmpty() ? nullptr : &crs);
}

std::string extent_text(const OGREnvelope& box, const std::string& crs) {
    const auto number = [](double x) { return support::to_text(x, std::chars_format::general, 8); };
    const OGRSpatialReference system = crs_from(crs);
    return support::concat("x ", number(box.MinX), " to ", number(box.MaxX), ", y ", number(box.MinY), " to ",
                           number(box.MaxY), " in ",
                           system.GetName() != nullptr ? system.GetName() : "no stated coordinate system");
}

std::string extent_text(const grid& place) {
    OGREnvelope box;
    for (const control_point& p : place.control_points) box.Merge(p.place[0], p.place[1]);
    const auto t = place.transform.value_or(std::array<double, 6>{0, 1, 0, 0, 0, 1});
    for (unsigned corner = 0; corner < 4 && place.control_points.empty(); ++corner) {
        const auto column = static_cast<double>(corner % 2 * place.columns);
        const auto row = static_cast<double>(corner < 2 ? 0 : place.rows);
        box.Merge(t[0] + t[1] * column + t[2] * row, t[3] + t[4] * column + t[5] * row);
    }
    return extent_text(box, place.crs);
}

pixel_mapping::pixel_mapping(const support::mapped_file& file, grid from, grid to) {
    if (!is_on_earth(from.crs) || !is_on_earth(to.crs)) from.crs = to.crs = "";
    CPLStringList options;
    if (!from.is_placed()) options.SetNameValue("SRC_METHOD", "NO_GEOTRANSFORM");
    if (!to.is_placed()) options.SetNameValue("DST_METHOD", "NO_GEOTRANSFORM");
    const dataset source = from.rows > 0 ? empty_dataset(from) : nullptr;
    if (!source && !from.crs.empty()) options.SetNameValue("SRC_SRS", from.crs.c_str());
    void* const made = GDALCreateGenImgProjTransformer2(source.get(), empty_dataset(to).get(), options.List());
    file.require(made != nullptr, "its coordinates cannot be turned into the scene's: ", gdal_complaint());
    transformer_.reset(made, GDALDestroyGenImgProjTransformer);
}

bool pixel_mapping::operator()(double& column, double& row) const {
    double height = 0;
    int worked = 0;
    GDALGenImgProjTransform(transformer(), FALSE, 1, &column, &row, &height, &worked);
    return worked != 0 && std::isfinite(column) && std::isfinite(row);
}

stored_array resampled(const support::mapped_file& file, GDALDataset& data, std::vector<int> bands, int alpha,
                       const grid& from, const grid& to) {
    const element_type stored = format_of(data.GetRasterBand(bands[0])->GetRasterDataType());
    const bool fits_float = stored.bytes <= (stored.kind == 'f' ? 4 : 2);
    support::require_memory(static_cast<double>(to.rows * to.columns * bands.size()) * (fits_float ? 4 : 8),
                            file.name());
    stored_array a = fits_float ? blank_image<float>(to, bands.size()) : blank_image<double>(to, bands.size());
    const dataset target = empty_dataset(to);
    add_bands(*target, a);

    const pixel_mapping mapping(file, from, to);
    const std::shared_ptr<void> quicker(
        GDALCreateApproxTransformer(GDALGenImgProjTransform, mapping.transformer(), 1e-3),
        GDALDestroyApproxTransformer);
    std::vector<int> order(bands.size());
    std::iota(order.begin(), order.end(), 1);
    GDALWarpOptions options{}; // the operation copies them
    options.eResampleAlg = GRA_NearestNeighbour;
    options.eWorkingDataType = gdal_type_of(a.format);
    options.hSrcDS = &data;
    options.hDstDS = target.get();
    options.nBandCount = static_cast<int>(bands.size());
    options.panSrcBands = bands.data();
    options.panDstBands = order.data();
    options.nSrcAlphaBand = alpha;
    options.pfnProgress = GDALDummyProgress;
    options.pfnTransformer = GDALApproxTransform;
    options.pTransformerArg = quicker.get();
    CPLStringList settings;
    settings.SetNameValue("INIT_DEST", "nan").SetNameValue("ERROR_OUT_IF_EMPTY_SOURCE_WINDOW", "FALSE");
    options.papszWarpOptions = settings.List();
    GDALWarpOperation warp;
    if (warp.Initialize(&options) != CE_None ||
        warp.ChunkAndWarpImage(0, 0, target->GetRasterXSize(), target->GetRasterYSize()) != CE_None) {
        file.fail("it cannot be brought onto the scene's grid: ", gdal_complaint());
    }
    target->FlushCache();

    bool overlaps = false;
    with_reader(a.format, [&](auto read) {
        for (std::size_t pixel = 0; pixel < to.rows * to.columns && !overlaps; ++pixel)
            overlaps = !std::isnan(read(a.data + pixel * a.steps[1]));
    });
    file.require(overlaps, "its data do not overlap the scene: it covers ", extent_text(from), ", and the scene ",
                 extent_text(to));
    return a;
}

} // namespace starling::cli
