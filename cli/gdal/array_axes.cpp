#include "gdal/array_axes.hpp"

#include "formats/text.hpp"
#include "gdal/georeference.hpp"

#include <algorithm>
#include <cmath>

namespace starling::cli {
namespace {

bool is_among(const std::string& name, std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, lower_case(name)) > 0;
}

struct spacing {
    double edge; ///< of the first cell
    double step;
};

/// Nothing unless each coordinate is within a quarter of a cell of an even series.
std::optional<spacing> spacing_of(const GDALDimension& axis) {
    const auto centres = axis.GetIndexingVariable();
    const std::size_t size = axis.GetSize();
    if (!centres || centres->GetDimensionCount() != 1 || centres->GetTotalElementsCount() != size || size < 2)
        return {};
    std::vector<double> at(size);
    const GUInt64 start = 0;
    if (!centres->Read(&start, &size, nullptr, nullptr, GDALExtendedDataType::Create(GDT_Float64), at.data()))
        return {};
    const double unit = centres->GetScale();
    const double step = (at.back() - at[0]) / static_cast<double>(size - 1);
    for (std::size_t i = 0; i < size; ++i) {
        if (!(std::abs(at[i] - at[0] - step * static_cast<double>(i)) < std::abs(step) / 4)) return {};
    }
    return spacing{(at[0] - step / 2) * unit + centres->GetOffset(), step * unit};
}

grid grid_of(const GDALMDArray& variable, const GDALDimension& y_axis, const GDALDimension& x_axis) {
    grid place{y_axis.GetSize(), x_axis.GetSize()};
    const auto x = spacing_of(x_axis);
    const auto y = spacing_of(y_axis);
    if (!x || !y) return place;
    const std::shared_ptr<OGRSpatialReference> crs = variable.GetSpatialRef();
    double unit = 1;
    if (crs && crs->IsProjected() != 0 && x_axis.GetIndexingVariable()->GetUnit() == "km") {
        // CF gives a projection's false easting in the coordinates' unit. One with a name came as WKT, with its own.
        if (is_among(crs->GetName(), {"unnamed", "unknown"})) crs->SetLinearUnits("kilometre", 1000);
        unit = 1000 / crs->GetLinearUnits();
    }
    place.crs = wkt_of(crs.get());
    if (place.crs.empty() && (is_among(x_axis.GetName(), {"lon", "longitude"}) ||
                              x_axis.GetIndexingVariable()->GetUnit().starts_with("degree"))) {
        place.crs = SRS_WKT_WGS84_LAT_LONG;
    }
    const bool counts_pixels = place.crs.empty() && x->step == 1 && y->step == 1 && std::abs(x->edge) <= 0.5;
    if (!counts_pixels) place.transform = {unit * x->edge, unit * x->step, 0, unit * y->edge, 0, unit * y->step};
    place.shown_flipped = !counts_pixels && y->step > 0;
    return place;
}

} // namespace

std::optional<map_axes> map_axes_of(const GDALMDArray& variable) {
    const auto& axes = variable.GetDimensions();
    const auto find = [&](std::string_view type, std::initializer_list<std::string_view> names) {
        const auto found = std::ranges::find_if(
            axes, [&](const auto& axis) { return axis->GetType() == type || is_among(axis->GetName(), names); });
        return static_cast<std::size_t>(found - axes.begin());
    };
    const map_axes found{find(GDAL_DIM_TYPE_HORIZONTAL_Y,
                              {"y", "lat", "latitude", "northing", "row", "rows", "line", "lines", "downtrack"}),
                         find(GDAL_DIM_TYPE_HORIZONTAL_X, {"x", "lon", "longitude", "easting", "col", "cols", "column",
                                                           "columns", "sample", "samples", "crosstrack"})};
    if (found.y == axes.size() || found.x == axes.size() || found.x == found.y) return {};
    return found;
}

bool has_same_axes(const GDALMDArray& a, const GDALMDArray& b) {
    const auto name = [](const auto& axis) { return axis->GetFullName(); };
    return std::ranges::equal(a.GetDimensions(), b.GetDimensions(), {}, name, name);
}

bool holds_coordinates(const GDALMDArray& variable) {
    const std::string& name = variable.GetName();
    return is_among(name, {"lat", "lon", "latitude", "longitude", "xc", "yc"}) || name.ends_with("_bnds") ||
           name.ends_with("_bounds");
}

void place_image(raster& r, const GDALMDArray& variable, map_axes axes, const array_origin& origin) {
    stored_array& a = r.array;
    std::vector<std::size_t> order;
    for (std::size_t axis = 0; axis < a.shape.size(); ++axis) {
        if (axis != axes.y && axis != axes.x && a.shape[axis] > 1) order.push_back(axis);
    }
    const auto& named = variable.GetDimensions();
    if (order.size() == 2 && order[1] < named.size() && is_among(named[order[1]]->GetName(), {"time", "t", "frame"}))
        std::swap(order[0], order[1]);
    const std::size_t row_axis = order.empty() ? 0 : order.size() - 1;
    order.insert(order.begin() + static_cast<std::ptrdiff_t>(row_axis), {axes.y, axes.x});
    const stored_array stored = a;
    a.shape.assign(std::max<std::size_t>(order.size(), 3), 1);
    a.steps.assign(a.shape.size(), a.format.bytes);
    for (std::size_t i = 0; i < order.size(); ++i) {
        a.shape[i] = stored.shape[order[i]];
        a.steps[i] = stored.steps[order[i]];
    }
    r.is_image = true;
    r.place = grid_of(variable, *named[axes.y], *named[axes.x]);
    const auto six = support::words(origin.transform);
    if (!r.place.is_placed() && !origin.is_gdal && six.size() == 6 && !named[axes.x]->GetIndexingVariable()) {
        std::ranges::transform(six, r.place.transform.emplace().begin(),
                               [](std::string_view word) { return support::parse_number<double>(word).value_or(0); });
        r.place.crs = wkt_of(variable.GetSpatialRef().get());
    }
    if (!origin.is_gdal || (r.place.is_placed() && !r.place.shown_flipped)) return;
    // The buffer is ours, and its rows change places in it.
    auto* const bytes = const_cast<char*>(a.data);
    const std::size_t line = stored.steps[axes.y];
    const std::size_t rows = stored.shape[axes.y];
    for (std::size_t plane = 0; plane < static_cast<std::size_t>(a.bytes()); plane += rows * line) {
        for (std::size_t row = 0; row < rows / 2; ++row)
            std::swap_ranges(bytes + plane + row * line, bytes + plane + (row + 1) * line,
                             bytes + plane + (rows - 1 - row) * line);
    }
    r.place = r.place.flipped();
}

} // namespace starling::cli
