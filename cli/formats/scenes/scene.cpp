#include "formats/scenes/scene.hpp"

#include "formats/number.hpp"
#include "formats/scenes/no_data.hpp"
#include "formats/scenes/pixel_copy.hpp"
#include "formats/scenes/zero_rule.hpp"

#include <graphml/column_origin.hpp>
#include <starling/support/memory.hpp>
#include <starling/support/notes.hpp>
#include <starling/support/require.hpp>

#include <algorithm>
#include <cmath>

namespace starling::cli {
namespace {

using Eigen::Index;
using support::require;

std::vector<bool> bands_in_ranges(std::size_t count, const std::vector<std::string>& ranges) {
    std::vector<bool> wanted(count, ranges.empty());
    for (const std::string& range : ranges) {
        const std::size_t dash = range.find('-', 1);
        const auto first = read_number<std::size_t>("--bands", range.substr(0, dash));
        const auto last =
            dash == std::string::npos ? first : read_number<std::size_t>("--bands", range.substr(dash + 1));
        require(first <= last && last < count, "--bands: ", range, " is not a range within 0-", count - 1);
        for (std::size_t band = first; band <= last; ++band) wanted[band] = true;
    }
    return wanted;
}

/// What to take from a table's column, if it has more digits than a float; otherwise 0.
double origin_of(const raster& r, std::size_t band) {
    const stored_array& a = r.array;
    if (a.format.bytes < (a.format.kind == 'f' ? 8 : 4)) return 0;
    const band_decoder decode(r.coding_of(band), a.format);
    double origin = 0;
    with_reader(a.format, [&](auto read) {
        origin = graphml::column_origin(a.shape[2], [&](std::size_t row) {
            return decode(static_cast<double>(read(a.data + row * a.steps[2] + band * a.steps[3])));
        });
    });
    return origin;
}

/// For each part, which of its bands go into which column.
struct band_plan {
    std::vector<std::vector<band_route>> routes;
    std::vector<double> origin;
    std::vector<float> blank; ///< a pixel whose stored numbers are all 0
    std::size_t asked = 0;
};

band_plan plan_bands(const scene_layout& layout, const std::vector<std::string>& ranges) {
    std::vector<std::size_t> starts; // of each part, among all bands
    std::size_t count = 0;
    for (const raster& r : layout.parts) {
        starts.push_back(layout.parts_are_bands ? count : 0);
        count = starts.back() + r.array.shape[3];
    }
    require(count <= 100'000, layout.parts[0].name, ": there are ", count, " bands; the limit is 100000");
    std::vector<bool> wanted = bands_in_ranges(count, ranges);
    band_plan plan{
        .routes = {}, .origin = {}, .blank = {}, .asked = static_cast<std::size_t>(std::ranges::count(wanted, true))};
    for (std::size_t part = 0; part < starts.size(); ++part) {
        for (std::size_t band = 0; band < layout.parts[part].array.shape[3]; ++band) {
            wanted[starts[part] + band] = wanted[starts[part] + band] && !layout.parts[part].coding_of(band).is_bad;
        }
    }
    for (std::size_t part = 0; part < starts.size(); ++part) {
        const raster& r = layout.parts[part];
        std::vector<band_route>& routes = plan.routes.emplace_back();
        std::size_t column = layout.parts_are_bands ? plan.origin.size() : 0;
        for (std::size_t band = 0; band < r.array.shape[3]; ++band) {
            if (!wanted[starts[part] + band]) continue;
            band_coding coding = r.coding_of(band);
            if (zero_must_fill_pixel(r, coding)) coding.ignored.reset();
            const double origin = layout.lengths.size() == 1 ? origin_of(r, band) : 0;
            coding.offset -= origin;
            routes.push_back({band, column, coding});
            if (column++ < plan.origin.size()) continue;
            plan.origin.push_back(origin);
            plan.blank.push_back(static_cast<float>(coding.offset));
        }
    }
    return plan;
}

} // namespace

scene read_scene(const scene_layout& layout, const std::vector<std::string>& bands, int threads) {
    const std::string& name = layout.parts[0].name;
    band_plan plan = plan_bands(layout, bands);
    const std::size_t width = plan.origin.size();
    const std::size_t points = layout.points();
    const auto require_band = [&](std::size_t count) {
        if (count == 0) throw file_error(name + ": every band is marked as bad, or lacks data in most pixels");
    };
    require_band(width);
    support::require_memory(static_cast<double>(points) * static_cast<double>(width * sizeof(float)), name);
    scene s{layout.lengths, row_matrix<float>(points, width), {}};
    support::prefer_huge_pages(s.features.data(), points * width);
    const std::size_t pixels = layout.place.rows * layout.place.columns;
    for (std::size_t part = 0; part < layout.parts.size(); ++part) {
        float* const to = s.features.data() + (layout.parts_are_bands ? 0 : part * pixels * width);
        copy_pixels(layout.parts[part], plan.routes[part], to, width, threads);
    }

    const std::vector<Index> kept = bands_with_data(s.features, static_cast<Index>(pixels), plan.blank, name);
    require_band(kept.size());
    if (kept.size() < plan.asked)
        support::note("bands left out as bad or mostly without data: ", plan.asked - kept.size());
    keep_columns(s.features, kept);
    s.origin = Eigen::Map<const Eigen::RowVectorXd>(plan.origin.data(), static_cast<Index>(width))(kept);
    std::vector<float> blank;
    blank.reserve(kept.size());
    for (const Index band : kept) blank.push_back(plan.blank[static_cast<std::size_t>(band)]);
    if (!blank_has_no_data(layout, kept.size())) blank.clear();
    mark_points_without_data(s.features, blank, threads);
    return s;
}

} // namespace starling::cli
