#include "gdal/burn.hpp"

#include "gdal/dataset.hpp"

#include <gdal_alg.h>
#include <ogr_api.h>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace starling::cli {
namespace {

using pixel_sink = std::function<void(std::size_t)>;

/// Works in a window around the piece, whose size is its cost. Returns whether it covers a pixel.
bool burn_piece(OGRGeometry& outline, const grid& place, const pixel_sink& use) {
    OGREnvelope box;
    outline.getEnvelope(&box);
    const auto clamped = [](double at, std::size_t size) {
        return static_cast<std::size_t>(std::clamp(std::floor(at), 0.0, static_cast<double>(size)));
    };
    const std::size_t top = clamped(box.MinY, place.rows);
    const std::size_t left = clamped(box.MinX, place.columns);
    const grid part{clamped(box.MaxY + 1, place.rows) - top,
                    clamped(box.MaxX + 1, place.columns) - left,
                    {{static_cast<double>(left), 1, 0, static_cast<double>(top), 0, 1}}};
    if (part.rows == 0 || part.columns == 0) return false;
    std::vector<char> covered(part.rows * part.columns, 1);
    if (wkbFlatten(outline.getGeometryType()) != wkbPoint) {
        std::ranges::fill(covered, 0);
        const dataset canvas = empty_dataset(part);
        add_bands(*canvas, {covered.data(), {'u', 1}, {part.rows, part.columns, 1}, {part.columns, 1, 1}, {}});
        // Pixel coordinates are moved to the window's corner.
        const auto shift = [](void* corner, int, int count, double* x, double* y, double*, int* worked) {
            const auto& t = *static_cast<std::array<double, 6>*>(corner);
            for (int i = 0; i < count; ++i) std::tie(x[i], y[i], worked[i]) = std::tuple(x[i] - t[0], y[i] - t[3], 1);
            return 1;
        };
        std::array<double, 6> corner = part.transform.value_or(std::array<double, 6>{});
        int band = 1;
        double value = 1;
        OGRGeometryH handle = OGRGeometry::ToHandle(&outline);
        if (GDALRasterizeGeometries(canvas.get(), 1, &band, 1, &handle, shift, &corner, &value, nullptr, nullptr,
                                    nullptr) != CE_None) {
            throw file_error(gdal_complaint());
        }
    }
    const std::string_view all(covered.data(), covered.size());
    for (std::size_t i = all.find('\1'); i != std::string_view::npos; i = all.find('\1', i + 1))
        use((top + i / part.columns) * place.columns + left + i % part.columns);
    return all.find('\1') != std::string_view::npos;
}

/// In short pieces, since a long diagonal has a large window.
bool burn_line(OGRLineString& line, const grid& place, const pixel_sink& use) {
    if (line.get_Length() < 1e6) line.segmentize(32);
    bool covers = false;
    for (int first = 0; first + 1 < line.getNumPoints(); first += 4) {
        OGRLineString piece;
        piece.addSubLineString(&line, first, std::min(first + 4, line.getNumPoints() - 1));
        covers = burn_piece(piece, place, use) || covers;
    }
    return covers;
}

bool burn_part(OGRGeometry& part, const grid& place, const pixel_sink& use) {
    if (part.IsEmpty() != 0) return false;
    if (wkbFlatten(part.getGeometryType()) == wkbLineString) return burn_line(*part.toLineString(), place, use);
    if (burn_piece(part, place, use)) return true;
    const std::unique_ptr<OGRGeometry> middle(
        OGRGeometry::FromHandle(OGR_G_PointOnSurface(OGRGeometry::ToHandle(&part))));
    return middle && middle->IsEmpty() == 0 && burn_piece(*middle, place, use);
}

} // namespace

bool burn(OGRGeometry& whole, const grid& place, const pixel_sink& use) {
    bool covers = false;
    for (std::vector<OGRGeometry*> left{&whole}; !left.empty();) {
        OGRGeometry& next = *left.back();
        left.pop_back();
        if (OGR_GT_IsSubClassOf(next.getGeometryType(), wkbGeometryCollection) != 0) {
            for (OGRGeometry* const part : *next.toGeometryCollection()) left.push_back(part);
        } else {
            covers = burn_part(next, place, use) || covers;
        }
    }
    return covers;
}

} // namespace starling::cli
