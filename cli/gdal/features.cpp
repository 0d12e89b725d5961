#include "formats/text.hpp"
#include "gdal/georeference.hpp"
#include "gdal/readers.hpp"

#include <starling/detail/say.hpp>

#include <gdal_alg.h>
#include <ogrsf_frmts.h>

#include <algorithm>
#include <cmath>

namespace starling::cli {
namespace {

using geometry = std::shared_ptr<OGRGeometry>;
using pixel_sink = std::function<void(std::size_t)>;

class vertex_mapper : public OGRDefaultGeometryVisitor {
public:
    explicit vertex_mapper(const pixel_mapping& mapping) : mapping_(&mapping) {}

    using OGRDefaultGeometryVisitor::visit;

    void visit(OGRPoint* point) override {
        double column = point->getX();
        double row = point->getY();
        worked = (*mapping_)(column, row) && std::abs(column) < 1e9 && std::abs(row) < 1e9 && worked;
        point->setX(column);
        point->setY(row);
    }

    bool worked = true;

private:
    const pixel_mapping* mapping_;
};

/// Burns a shape, in units of pixels, into a window around it. Returns whether it covers a pixel.
bool burn(OGRGeometry& outline, const grid& place, const pixel_sink& use) {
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
    for (std::size_t i = 0; i < covered.size(); ++i) {
        if (covered[i] != 0) use((top + i / part.columns) * place.columns + left + i % part.columns);
    }
    return std::ranges::count(covered, 0) < std::ssize(covered);
}

bool cover(const OGRGeometry& feature, const pixel_mapping& mapping, const grid& place, const pixel_sink& use) {
    const geometry outline(feature.getLinearGeometry());
    if (!outline) return false;
    vertex_mapper mapper(mapping);
    outline->accept(&mapper);
    if (!mapper.worked) return false;
    if (burn(*outline, place, use)) return true;
    const geometry middle(OGRGeometry::FromHandle(OGR_G_PointOnSurface(OGRGeometry::ToHandle(outline.get()))));
    return middle && !middle->IsEmpty() && burn(*middle, place, use);
}

struct layer_shapes {
    detail::mapped_file file;
    std::vector<geometry> shapes; ///< null for a feature without one
    OGREnvelope box;
    std::string crs;

    void operator()(const grid& place, const std::function<void(std::size_t, std::size_t)>& use) const {
        file.require(place.is_placed() || crs.empty(), "the scene has no georeferencing, so nothing says where these ",
                     "shapes lie on it; give the labels as an image or a list of rows and columns");
        const pixel_mapping mapping(file, {.crs = crs}, place);
        std::size_t inside = 0;
        for (std::size_t i = 0; i < shapes.size(); ++i)
            inside +=
                shapes[i] && cover(*shapes[i], mapping, place, [&](std::size_t pixel) { use(i, pixel); }) ? 1U : 0U;
        file.require(inside > 0, "its shapes do not overlap the scene: they cover ", extent_text(box, crs),
                     ", and the scene ", extent_text(place));
        if (inside < shapes.size())
            detail::note(file.name(), ": ", shapes.size() - inside, " of ", shapes.size(),
                         " shapes lie outside the scene");
    }
};

OGRLayer& layer_named(const detail::mapped_file& file, GDALDataset& data, const std::string& name) {
    std::vector<OGRLayer*> found;
    std::string listed;
    for (OGRLayer* const layer : data.GetLayers()) {
        if (layer->GetGeomType() == wkbNone) continue;
        listed += detail::concat(listed.empty() ? "" : ", ", shown(layer->GetName()));
        if (name.empty() || name == layer->GetName()) found.push_back(layer);
    }
    file.require(!listed.empty(), "it holds no polygons or points");
    file.require(!found.empty(), "it holds no layer ", shown(name), ", but ", listed);
    file.require(found.size() == 1, "it holds several layers: ", listed, "; name one, as in ", file.name(), ":",
                 found[0]->GetName());
    return *found[0];
}

} // namespace

feature_layer read_features(const detail::mapped_file& file, const std::string& layer_name) {
    const gdal_file source = gdal_file_for(file);
    const dataset data = source.open(GDAL_OF_VECTOR, {"GeoJSON", "ESRI Shapefile", "GPKG"});
    OGRLayer& layer = layer_named(file, *data, layer_name);
    feature_layer found{.files = files_of(*data), .attributes = {}, .values = {}, .rasterize = {}};
    const int fields = layer.GetLayerDefn()->GetFieldCount();
    for (int i = 0; i < fields; ++i) found.attributes.emplace_back(layer.GetLayerDefn()->GetFieldDefn(i)->GetNameRef());
    layer_shapes all{file, {}, {}, wkt_of(layer.GetSpatialRef())};
    CPLErrorReset();
    for (const auto& feature : layer) {
        std::vector<std::string>& row = found.values.emplace_back();
        for (int i = 0; i < fields; ++i) row.emplace_back(trimmed(feature->GetFieldAsString(i)));
        geometry& outline = all.shapes.emplace_back(feature->StealGeometry());
        if (outline && outline->IsEmpty() != 0) outline.reset();
        OGREnvelope box;
        if (outline) outline->getEnvelope(&box);
        all.box.Merge(box);
    }
    source.check(CPLGetLastErrorType() < CE_Failure);
    file.require(all.box.IsInit() != 0, "it holds no polygons or points");
    // GeoJSON is in degrees unless it says otherwise, which writers of projected coordinates often do not.
    const bool degrees = layer.GetSpatialRef() != nullptr && layer.GetSpatialRef()->IsGeographic() != 0;
    if (degrees && std::max({-all.box.MinX / 4, all.box.MaxX / 4, -all.box.MinY, all.box.MaxY}) > 90.5) {
        detail::note(file.name(), ": its coordinates cannot be degrees, so they are taken as the scene's");
        all.crs.clear();
    }
    found.rasterize = all;
    return found;
}

} // namespace starling::cli
