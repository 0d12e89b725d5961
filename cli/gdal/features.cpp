#include "formats/text.hpp"
#include "gdal/burn.hpp"
#include "gdal/georeference.hpp"
#include "gdal/readers.hpp"

#include <starling/support/notes.hpp>

#include <ogrsf_frmts.h>

#include <algorithm>
#include <cmath>

namespace starling::cli {
namespace {

using geometry = std::shared_ptr<OGRGeometry>;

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

bool cover(const OGRGeometry& feature, const pixel_mapping& mapping, const grid& place,
           const std::function<void(std::size_t)>& use) {
    const geometry outline(feature.getLinearGeometry());
    if (!outline) return false;
    vertex_mapper mapper(mapping);
    outline->accept(&mapper);
    return mapper.worked && burn(*outline, place, use);
}

struct layer_shapes {
    support::mapped_file file;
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
            support::note(file.name(), ": ", shapes.size() - inside, " of ", shapes.size(),
                          " shapes lie outside the scene");
    }
};

OGRLayer& layer_named(const support::mapped_file& file, GDALDataset& data, const std::string& name) {
    std::vector<OGRLayer*> found;
    std::string listed;
    for (OGRLayer* const layer : data.GetLayers()) {
        if (layer->GetGeomType() == wkbNone) continue;
        listed += support::concat(listed.empty() ? "" : ", ", shown(layer->GetName()));
        if (name.empty() || name == layer->GetName()) found.push_back(layer);
    }
    file.require(!listed.empty(), "it holds no polygons or points");
    file.require(!found.empty(), "it holds no layer ", shown(name), ", but ", listed);
    file.require(found.size() == 1, "it holds several layers: ", listed, "; name one, as in ", file.name(), ":",
                 found[0]->GetName());
    return *found[0];
}

} // namespace

feature_layer read_features(const support::mapped_file& file, const std::string& layer_name) {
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
        support::note(file.name(), ": its coordinates cannot be degrees, so they are taken as the scene's");
        all.crs.clear();
    }
    found.rasterize = all;
    return found;
}

} // namespace starling::cli
